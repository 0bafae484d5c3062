package modes

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed builtin/*.md
var builtinFiles embed.FS

// Registry is a set of modes with distinct names. It never changes once made.
type Registry struct {
	modes []Mode
}

var builtin = sync.OnceValue(func() *Registry {
	r := &Registry{}
	for _, name := range []string{
		"orchestrator", "architect", "coder", "debugger", "reviewer",
		"general", "build", "plan", "debug", "ask", "onboarding",
	} {
		r.modes = append(r.modes, mustReadBuiltin(name, r))
	}
	return r
})

func mustReadBuiltin(name string, earlier *Registry) Mode {
	text, err := builtinFiles.ReadFile("builtin/" + name + ".md")
	if err != nil {
		panic(err)
	}
	m, err := Parse(name, string(text), earlier)
	if err != nil {
		panic(fmt.Errorf("built-in mode %s: %w", name, err))
	}
	m.Source = SourceBuiltin
	return m
}

// Builtin holds the modes that ship with Baton: the five for boards, then the six for chats.
func Builtin() *Registry { return builtin() }

// With returns a registry that also holds the custom modes. One that has the name or an alias of
// a mode already there takes its place: package custom lets only the user's own modes do that.
func (r *Registry) With(custom ...Mode) *Registry {
	next := &Registry{modes: slices.Clone(r.modes)}
	for _, m := range custom {
		if i := next.index(m.Name); i >= 0 {
			m.Name = next.modes[i].Name
			next.modes[i] = m
		} else {
			next.modes = append(next.modes, m)
		}
	}
	return next
}

// Get finds a mode by its name or an alias, in any letter case.
func (r *Registry) Get(name string) (Mode, error) {
	if i := r.index(name); i >= 0 {
		return r.modes[i].clone(), nil
	}
	return Mode{}, fmt.Errorf("unknown mode %q: use one of %s", name, strings.Join(r.Names(), ", "))
}

// Has reports whether Get would find name.
func (r *Registry) Has(name string) bool { return r.index(name) >= 0 }

// All lists the modes: the built-in ones, then the custom ones in the order they were added.
func (r *Registry) All() []Mode {
	all := make([]Mode, len(r.modes))
	for i, m := range r.modes {
		all[i] = m.clone()
	}
	return all
}

// Names lists the names of All.
func (r *Registry) Names() []string {
	names := make([]string, len(r.modes))
	for i, m := range r.modes {
		names[i] = m.Name
	}
	return names
}

func (r *Registry) index(name string) int {
	name = Canonical(name)
	return slices.IndexFunc(r.modes, func(m Mode) bool { return Canonical(m.Name) == name })
}

// Canonical is the name that an alias, or a name in another letter case, stands for.
func Canonical(name string) string {
	switch name = fold(name); name {
	case "orchestrate":
		return "orchestrator"
	case "review":
		return "reviewer"
	case "chat":
		return "general"
	case "agent":
		return "build"
	case "code":
		return "coder"
	}
	return name
}

// clone keeps a caller's edits out of the registry that everyone shares.
func (m Mode) clone() Mode {
	m.Groups, m.MCP = slices.Clone(m.Groups), slices.Clone(m.MCP)
	m.Extra, m.Without = slices.Clone(m.Extra), slices.Clone(m.Without)
	m.Read, m.Edit = slices.Clone(m.Read), slices.Clone(m.Edit)
	return m
}
