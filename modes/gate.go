package modes

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Gate decides every tool call of one stage or chat turn. The zero Gate allows nothing.
type Gate struct {
	// Modes must all allow a call: a repair has its own mode and the task's, a sub-agent its own
	// and its parent's. The first is the one acting.
	Modes       []Mode      `json:"modes"`
	Profile     Profile     `json:"profile,omitempty"`
	Permissions Permissions `json:"permissions,omitempty"`
	// MCP holds, by mode name, the server/tool patterns that the user's config adds.
	MCP      map[string][]string `json:"mcp,omitempty"`
	OnBoard  bool                `json:"on_board,omitempty"`
	SubAgent bool                `json:"sub_agent,omitempty"`
	// Unsandboxed makes every command ask, in any profile.
	Unsandboxed bool `json:"unsandboxed,omitempty"`
}

// Offers reports whether the model is told of a tool. MCP tools are named server/tool.
func (g Gate) Offers(tool string) bool { return g.withholds(tool) == "" }

// Offered names the built-in tools on offer, in matrix order.
func (g Gate) Offered() []string {
	return slices.DeleteFunc(AllTools(), func(name string) bool { return !g.Offers(name) })
}

// withholds says why a tool is not on offer, or nothing if it is.
func (g Gate) withholds(name string) string {
	t, known := describe(name)
	if !known || len(g.Modes) == 0 {
		return fmt.Sprintf("There is no tool named %.80q.", name)
	}
	if why := g.outOfPlace(t); why != "" {
		return why
	}
	if m, found := g.modeWithout(t); found {
		return fmt.Sprintf("%s mode does not have %s.", m.Name, name)
	}
	if t.is(acts) && g.Profile.effective() == Restricted {
		return fmt.Sprintf("The restricted profile allows only tools that read, and %s is not one.", name)
	}
	if g.Permissions.For(name) == Off {
		return fmt.Sprintf("The user has turned %s off.", name)
	}
	return ""
}

func (g Gate) outOfPlace(t tool) string {
	switch {
	case t.is(boardOnly) && !g.OnBoard:
		return t.name + " works only on a board."
	case t.name == SpawnSubAgent && g.OnBoard:
		return "A worker on a board cannot start a sub-agent."
	case t.is(spawns) && g.SubAgent:
		return "A sub-agent cannot start more workers."
	}
	return ""
}

func (g Gate) modeWithout(t tool) (Mode, bool) {
	bound := g.Modes
	if t.is(ownMode) {
		bound = bound[:1]
	}
	for _, m := range bound {
		granted := m.Grants(t.name) || t.group == GroupMCP && g.grantsMCP(m, t.name)
		if !granted {
			return m, true
		}
	}
	return Mode{}, false
}

func (g Gate) grantsMCP(m Mode, name string) bool {
	matches := func(pattern string) bool { return matchMCP(pattern, name) }
	for mode, patterns := range g.MCP {
		if Canonical(mode) == m.Name && slices.ContainsFunc(patterns, matches) {
			return true
		}
	}
	return m.Has(GroupMCP) && slices.ContainsFunc(m.MCP, matches)
}

// Writes reports whether the worker has any way to change workspace files.
func (g Gate) Writes() bool { return slices.ContainsFunc(GroupEdit.Tools(), g.Offers) }

// ShellWrites reports whether the sandbox may let commands change the workspace.
func (g Gate) ShellWrites() bool {
	readOnly := func(m Mode) bool { return !m.ShellWrites() }
	return g.Offers(RunCommand) && g.Writes() && !slices.ContainsFunc(g.Modes, readOnly)
}

// MayRead reports whether the worker may see a file. Tools that walk folders ask for each file.
func (g Gate) MayRead(file string) bool { return g.unreadable(file) == "" }

// MayEdit reports whether the worker may create, change or delete a file. A stage's diff is held
// to it as well as the file tools.
func (g Gate) MayEdit(file string) bool { return g.Writes() && g.uneditable(file) == "" }

func (g Gate) unreadable(file string) string {
	if why := outside(file); why != "" {
		return why
	}
	if len(g.Modes) == 0 {
		return "No mode is set."
	}
	return g.unmatched(file, "read", func(m Mode) Patterns { return m.Read })
}

// uneditable also covers files that may not be read: an edit or a move would give them away.
func (g Gate) uneditable(file string) string {
	if why := g.unreadable(file); why != "" {
		return why
	}
	if slices.ContainsFunc(strings.Split(path.Clean(file), "/"), isGitDir) {
		return "Nothing under .git may be written. Change the files themselves: Baton makes the commits."
	}
	return g.unmatched(file, "change", func(m Mode) Patterns { return m.Edit })
}

func (g Gate) unmatched(file, verb string, of func(Mode) Patterns) string {
	for _, m := range g.Modes {
		if !of(m).Match(path.Clean(file)) {
			return fmt.Sprintf("%s mode may not %s %q, only files that match: %s. If the work needs that file, say so.",
				m.Name, verb, file, strings.Join(of(m), ", "))
		}
	}
	return ""
}

func outside(file string) string {
	if clean := path.Clean(file); path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") {
		return fmt.Sprintf("%q is outside the workspace. Give a path from the workspace's root.", file)
	}
	return ""
}

// isGitDir ignores letter case and invisible characters, as some macOS disks do.
func isGitDir(name string) bool {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return strings.EqualFold(visible, ".git")
}
