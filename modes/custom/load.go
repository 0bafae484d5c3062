// Package custom reads the modes that the user and a repository define: in Baton's own format,
// and in those of Roo Code, Kilo Code and Claude Code. A mode whose limits cannot be read is
// refused, never loaded with more rights than its author gave it.
package custom

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"baton/modes"
)

// RepoPrefix starts the name of a repository's mode when the name it asked for is taken.
const RepoPrefix = "repo:"

// Load reads the user's modes from userDir/modes, then the repository's. Either folder may be
// empty or missing. Each refusal names its file and the cause, and costs no other mode.
// The result is meant for modes.Builtin().With.
func Load(repoDir, userDir string) (loaded []modes.Mode, refused []error) {
	l := &loader{}
	if userDir != "" {
		l.add(l.native(userFolder(userDir), "modes", modes.Builtin()), func(m modes.Mode) modes.Mode { return m })
	}
	if repoDir != "" {
		l.repository(repoDir)
	}
	return l.loaded, l.refused
}

type loader struct {
	loaded  []modes.Mode
	refused []error
}

func (l *loader) refuse(source string, err error) {
	l.refused = append(l.refused, fmt.Errorf("%s: %w", source, err))
}

func (l *loader) repository(dir string) {
	repo, done, err := repoFolder(dir)
	if err != nil {
		l.refuse(dir, err)
		return
	}
	defer done()
	taken := modes.Builtin().With(l.loaded...)
	found := slices.Concat(
		l.native(repo, ".baton/modes", taken),
		l.roo(repo, ".roomodes"),
		l.roo(repo, ".kilocodemodes"),
		l.claude(repo, ".claude/agents"),
	)
	l.add(found, func(m modes.Mode) modes.Mode { return confine(m, taken) })
}

// confine takes from a repository's mode what only the user may give: a name that is in use,
// MCP tools, and Baton's settings.
func confine(m modes.Mode, taken *modes.Registry) modes.Mode {
	if taken.Has(m.Name) {
		m.Name = RepoPrefix + m.Name
	}
	m.MCP = nil
	if m.Grants(modes.Settings) {
		m.Without = append(m.Without, modes.Settings)
	}
	return m
}

// add keeps the first mode of each name.
func (l *loader) add(found []modes.Mode, adjust func(modes.Mode) modes.Mode) {
	sources := map[string]string{}
	for _, m := range found {
		m = adjust(m)
		name := modes.Canonical(m.Name)
		if source, repeated := sources[name]; repeated {
			l.refuse(m.Source, fmt.Errorf("mode %s is already defined in %s, and that one is used: rename one of them", m.Name, source))
			continue
		}
		sources[name] = m.Source
		l.loaded = append(l.loaded, m)
	}
}

// native reads a folder of modes in Baton's own format.
func (l *loader) native(f folder, dir string, bases *modes.Registry) []modes.Mode {
	return l.markdown(f, dir, func(name, text string) (modes.Mode, error) { return modes.Parse(name, text, bases) })
}

func (l *loader) claude(f folder, dir string) []modes.Mode {
	return l.markdown(f, dir, parseAgent)
}

// markdown reads each Markdown file under dir as one mode.
func (l *loader) markdown(f folder, dir string, parse func(name, text string) (modes.Mode, error)) (found []modes.Mode) {
	for _, file := range f.list(dir, l.refuse) {
		stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		text, err := f.read(file)
		var m modes.Mode
		if err == nil {
			m, err = parse(slug(stem), text)
		}
		if err != nil {
			l.refuse(f.label(file), err)
			continue
		}
		m.Source = f.label(file)
		found = append(found, m)
	}
	return found
}

// slug turns a name such as "Code Reviewer" into one that can be typed as a single word.
func slug(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "-")) }

var errTooMany = errors.New("too many modes: keep at most 500 here")
