// Package acp runs outside agents, such as Claude Code, over the Agent Client Protocol.
//
// An agent never sees the workspace. It runs in an empty folder with its own tools off, and is
// given Baton's over MCP. So it can stand in for a model: a [Session] is an llm.Model whose
// replies are the agent's calls, and the gate, the journal and recovery are the built-in worker's.
package acp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"baton/activities/sandbox"
	"baton/board"
)

const defaultTimeout = 10 * time.Minute

// Config is one entry under `agents:` in the user's config.
type Config struct {
	// Like names the known agent that this one is, if its own name does not.
	Like    string        `yaml:"like"`
	Command []string      `yaml:"command"`
	Model   string        `yaml:"model"`   // as the agent names it
	Modes   []string      `yaml:"modes"`   // that it works in, whichever agent the board has
	Env     []string      `yaml:"env"`     // NAME or NAME=value
	Hosts   []string      `yaml:"hosts"`   // that it may reach
	Files   []string      `yaml:"files"`   // under ~/, that it may read and write
	Timeout time.Duration `yaml:"timeout"` // of a silence
}

// Agents is the `agents:` section, by name.
type Agents map[string]Config

// Agent is an agent as it will be run on this machine.
type Agent struct {
	Name string
	kind
	model   string
	timeout time.Duration
	home    string            // the user's
	values  map[string]string // of its variables
}

// Check says what is wrong with one entry.
func (as Agents) Check(name string) error {
	c := as[name]
	_, isKnown := known[cmp.Or(c.Like, name)]
	switch {
	case name == board.BuiltinAgent && (c.Like+c.Model != "" || c.Timeout != 0 || len(slices.Concat(c.Command, c.Env, c.Hosts, c.Files)) > 0):
		return fmt.Errorf("%s is Baton's own worker; give it only modes", name)
	case name == board.BuiltinAgent:
		return nil
	case c.Like != "" && !isKnown:
		return fmt.Errorf("agent %s is like %q, which is unknown; use one of %s", name, c.Like, strings.Join(Agents{}.Names(), ", "))
	case !isKnown && len(c.Command) == 0:
		return fmt.Errorf("agent %s has no command; add one that speaks ACP, as in `command: [%[1]s, acp]`", name)
	case !isKnown && c.Model != "":
		return fmt.Errorf("agent %s is not one whose model Baton can choose; name the model in its command or env", name)
	case len(c.Command) > 0 && strings.Contains(c.Command[0], "/") && !filepath.IsAbs(c.Command[0]):
		return fmt.Errorf("the command of agent %s is a relative path; write a full path, or a name that is on PATH", name)
	case c.Timeout < 0:
		return fmt.Errorf("the timeout of agent %s is negative; write one such as 10m", name)
	case slices.ContainsFunc(c.Env, badVariable):
		return fmt.Errorf("the env of agent %s has an entry that is not a variable; write NAME or NAME=value", name)
	case slices.ContainsFunc(c.Files, outsideHome):
		return fmt.Errorf("the files of agent %s must lie within your home folder; start each with ~/", name)
	}
	if err := (sandbox.Config{Hosts: c.Hosts}).Validate(); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "sandbox.hosts:", "agent "+name+":"))
	}
	return nil
}

func badVariable(entry string) bool {
	valid, _ := regexp.MatchString(`^[A-Za-z_]\w*(=|$)`, entry)
	return !valid
}

func outsideHome(file string) bool {
	rest, inHome := strings.CutPrefix(file, "~/")
	return !inHome || !filepath.IsLocal(rest) || filepath.Clean(rest) == "."
}

// Names lists the known agents and the user's, in order.
func (as Agents) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(as))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == board.BuiltinAgent })
}

// Installed lists the agents whose programs are on this machine.
func (as Agents) Installed(getenv func(string) string) []string {
	return slices.DeleteFunc(as.Names(), func(name string) bool {
		_, err := as.Find(name, getenv)
		return err != nil
	})
}

// Find returns an agent that is installed. Its error says what to do about one that is not.
func (as Agents) Find(name string, getenv func(string) string) (Agent, error) {
	if !slices.Contains(as.Names(), name) {
		return Agent{}, fmt.Errorf("there is no agent %q; use one of %s, or add it under agents in config.yaml", name, strings.Join(as.Names(), ", "))
	}
	c := as[name]
	a := Agent{Name: name, kind: known[cmp.Or(c.Like, name)], model: c.Model, timeout: cmp.Or(c.Timeout, defaultTimeout), home: getenv("HOME")}
	if len(c.Command) > 0 {
		a.command, a.install = c.Command, ""
	}
	program, err := exec.LookPath(a.command[0])
	if err != nil {
		return a, fmt.Errorf("agent %s is not installed, as %s was not found; %s", name, a.command[0], cmp.Or(a.install, "install it, or mend its command in config.yaml"))
	}
	a.command = slices.Concat([]string{program}, a.command[1:])
	a.values = values(slices.Concat(a.variables, c.Env), getenv)
	a.hosts, a.files = slices.Concat(a.hosts, c.Hosts, endpoints(a.values)), slices.Concat(a.files, c.Files)
	return a, nil
}

func values(entries []string, getenv func(string) string) map[string]string {
	set := map[string]string{}
	for _, entry := range entries {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value = getenv(name)
		}
		if set[name] = value; value == "" {
			delete(set, name)
		}
	}
	return set
}

// endpoints are the gateways that an agent's variables send it to.
func endpoints(values map[string]string) (hosts []string) {
	for name, value := range values {
		if u, err := url.Parse(value); err == nil && strings.HasSuffix(name, "_BASE_URL") && u.Hostname() != "" {
			hosts = append(hosts, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80"}[u.Scheme], "443")))
		}
	}
	return hosts
}

// redact keeps an agent's keys out of what it says.
func (a Agent) redact(text string) string {
	for name, value := range a.values {
		if len(value) >= 8 && slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"}, func(word string) bool { return strings.Contains(name, word) }) {
			text = strings.ReplaceAll(text, value, "[redacted]")
		}
	}
	return text
}
