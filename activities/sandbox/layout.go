package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type access int

const (
	hide access = iota
	read
	write
)

// rule gives access to a path and to all beneath it.
type rule struct {
	path   string // with no symbolic link in it
	named  string // as it was given
	access access
	dir    bool
}

// rulesFor returns a rule for each of the paths that exists.
func rulesFor(a access, paths ...string) (rules []rule) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			rules = append(rules, rule{resolve(path), filepath.Clean(path), a, info.IsDir()})
		}
	}
	return rules
}

// layout is the file system as a command may use it, in terms that every
// backend shares. What no rule covers is hidden.
type layout struct {
	rules []rule // parents first; each differs from the one above it
	links []rule // visible paths that were named through a symbolic link
	temp  string
}

// newLayout settles a list of rules: the deepest decides, then the last.
func newLayout(rules []rule, temp string) layout {
	l := layout{temp: temp}
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(a, b rule) int { return strings.Compare(a.path, b.path) })
	for i, r := range rules {
		overruled := i+1 < len(rules) && rules[i+1].path == r.path
		if !overruled && r.access != l.access(r.path) {
			l.rules = append(l.rules, r)
		}
	}
	for _, r := range rules {
		if r.named != r.path && l.access(r.path) != hide {
			l.links = append(l.links, r)
		}
	}
	slices.SortFunc(l.links, func(a, b rule) int { return strings.Compare(a.named, b.named) })
	return l
}

func (l layout) access(path string) access {
	for _, r := range slices.Backward(l.rules) {
		if within(path, r.path) {
			return r.access
		}
	}
	return hide
}

// layout applies a policy to this machine. Program is what the process needs in
// order to start, beyond the toolchains.
func (s *Sandbox) layout(p Policy, temp string, program []string) layout {
	decided := slices.Concat(rulesFor(hide, s.dir), rulesFor(hide, p.Hidden...), p.rules(), rulesFor(write, temp))
	general := slices.Concat(s.host.tools().rules, s.host.toolRules(program), rulesFor(read, s.host.readable(p.Config)...))
	general = slices.DeleteFunc(general, func(g rule) bool {
		return p.misled(g) || slices.ContainsFunc(decided, func(d rule) bool { return within(g.path, d.path) })
	})
	return newLayout(slices.Concat(general, decided), temp)
}

func (p Policy) rules() []rule {
	workspace := write
	if p.ReadOnly {
		workspace = read
	}
	return slices.DeleteFunc(slices.Concat(
		rulesFor(write, p.Write...), rulesFor(write, p.Caches), rulesFor(workspace, p.Workspace),
		rulesFor(read, p.Read...), rulesFor(read, filepath.Join(p.Workspace, ".git")),
	), p.misled)
}

// misled reports whether a rule was reached through a link that a command, or
// the repository, could have aimed at anything.
func (p Policy) misled(r rule) bool {
	return r.named != r.path && slices.ContainsFunc(p.untrusted(), func(dir string) bool {
		return within(r.named, dir) && r.path != filepath.Join(resolve(dir), r.named[len(dir):])
	})
}

// untrusted returns the folders whose contents a worker chooses.
func (p Policy) untrusted() (dirs []string) {
	for _, dir := range slices.Concat(p.Write, []string{p.Workspace, p.Caches}) {
		if dir != "" {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// readable returns the paths that the user's configuration adds.
func (h *host) readable(c Config) (paths []string) {
	for _, path := range c.Read {
		paths = append(paths, filepath.Clean(expandHome(path, h.home)))
	}
	return paths
}
