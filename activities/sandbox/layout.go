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
	hidden := rulesFor(hide, append([]string{s.dir}, p.Hidden...)...)
	workspace := write
	if p.ReadOnly {
		workspace = read
	}
	own := slices.Concat(rulesFor(write, p.Write...), rulesFor(write, p.Caches, temp), rulesFor(workspace, p.Workspace), rulesFor(read, p.Read...))
	// Were .git a link, a command could have aimed it at anything.
	git := filepath.Join(p.Workspace, ".git")
	if info, err := os.Lstat(git); err == nil && info.Mode()&os.ModeSymlink == 0 {
		own = append(own, rulesFor(read, git)...)
	}
	general := slices.Concat(s.host.tools().rules, s.host.toolRules(program), rulesFor(read, s.host.readable(p.Config)...))
	decided := slices.Concat(hidden, own)
	general = slices.DeleteFunc(general, func(g rule) bool {
		return slices.ContainsFunc(decided, func(d rule) bool { return within(g.path, d.path) || d.access == write && within(g.named, d.named) })
	})
	return newLayout(slices.Concat(general, decided), temp)
}

// readable returns the paths that the user's configuration adds.
func (h *host) readable(c Config) (paths []string) {
	for _, path := range c.Read {
		paths = append(paths, filepath.Clean(expandHome(path, h.home)))
	}
	return paths
}
