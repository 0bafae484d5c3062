package modes

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"baton/modes/guard"
)

// Call is what the gate needs to know of a tool call.
type Call struct {
	Tool string
	// Reads and Writes are slash paths from the workspace's root, with links already resolved.
	// A move writes both of its paths.
	Reads, Writes []string
	Command       string
	// Subject is what else the call acts on, such as a host. It only narrows the approval's Key.
	Subject string
}

// Verdict is the gate's answer.
type Verdict string

// The verdicts.
const (
	Allow   Verdict = "allow"
	AskUser Verdict = "ask"
	Deny    Verdict = "deny"
)

// Decision is a verdict and what goes with it.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Reason tells the model why a call is denied and what it may do instead, or the person why
	// they are asked.
	Reason string `json:"reason,omitempty"`
	// Key, set with AskUser, is what an approval for the rest of the board remembers: this tool
	// on these files, or this exact command.
	Key string `json:"key,omitempty"`
}

// Decide answers for one call. Every reason to deny comes before any reason to ask, so an
// approval never lifts a denial.
func (g Gate) Decide(c Call) Decision {
	if why := g.withholds(c.Tool); why != "" {
		return Decision{Verdict: Deny, Reason: why + " " + g.instead()}
	}
	if why := g.forbiddenFile(c); why != "" {
		return Decision{Verdict: Deny, Reason: why}
	}
	if c.Tool == Browser && c.Command != "" { // it starts the app's server
		if d := g.Decide(Call{Tool: RunCommand, Command: c.Command}); d.Verdict != Allow {
			return d
		}
	}
	if c.Tool == RunCommand {
		if d := g.decideCommand(c); d.Verdict != Allow {
			return d
		}
	}
	if g.Permissions.For(c.Tool) == Ask {
		return c.ask("Your settings ask before each use of " + c.Tool + ".")
	}
	return Decision{Verdict: Allow}
}

func (g Gate) instead() string {
	next := "If the request needs more, tell the user."
	if g.OnBoard {
		next = "If the task needs more, say so when you end the stage."
	}
	return "You can use: " + strings.Join(g.Offered(), ", ") + ". " + next
}

func (g Gate) forbiddenFile(c Call) string {
	unreadable := g.unreadable
	if c.Tool == ListFiles || c.Tool == Search {
		unreadable = outside // these start from a folder, and leave out what MayRead refuses
	}
	for _, file := range c.Reads {
		if why := unreadable(file); why != "" {
			return why
		}
	}
	if len(c.Writes) > 0 && !g.Writes() {
		return "No file may be changed here. " + g.instead()
	}
	for _, file := range c.Writes {
		if why := g.uneditable(file); why != "" {
			return why
		}
	}
	return ""
}

func (g Gate) decideCommand(c Call) Decision {
	switch ruling := guard.Classify(c.Command); {
	case ruling.Class >= guard.Futile:
		return Decision{Verdict: Deny, Reason: ruling.Reason}
	case ruling.Class == guard.Risky && g.Profile.effective() != Trusted:
		return c.ask(ruling.Reason)
	case g.Unsandboxed:
		return c.ask("This machine has no sandbox, so the command would run with all of your rights.")
	}
	return Decision{Verdict: Allow}
}

func (c Call) ask(reason string) Decision {
	return Decision{Verdict: AskUser, Reason: reason, Key: c.key()}
}

// key is readable while it is short, and ends in a digest of the whole when it is not.
func (c Call) key() string {
	const readable = 200
	words := []string{c.Tool}
	for _, part := range slices.Concat([]string{strings.TrimSpace(c.Command), c.Subject}, c.Reads, c.Writes) {
		if part != "" {
			words = append(words, strconv.Quote(part))
		}
	}
	key := strings.Join(words, " ")
	if len(key) <= readable {
		return key
	}
	return fmt.Sprintf("%.*s… %x", readable, key, sha256.Sum256([]byte(key)))
}
