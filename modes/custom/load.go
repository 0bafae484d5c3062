// Package custom reads the modes that the user and a repository define: in Baton's own format,
// and in those of Roo Code, Kilo Code and Claude Code. A mode whose limits cannot be read is
// refused, never loaded with more rights than its author gave it.
package custom

import (
	"cmp"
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
		l.user(userDir)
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

func (l *loader) user(dir string) {
	l.add(l.markdown(userFolder(dir), "modes", func(name, text string) (modes.Mode, error) {
		m, err := modes.Parse(name, text, modes.Builtin())
		return m, cmp.Or(err, checkReplacement(m))
	}))
}

// checkReplacement lets the user replace a built-in mode, but only on purpose, and only with one
// that can do its job on a board.
func checkReplacement(m modes.Mode) error {
	builtin, _ := modes.Builtin().Get(m.Name)
	if builtin.Name != "" && builtin.Name != m.Name {
		return fmt.Errorf("%s is an alias of %s: use that name to replace the built-in mode, or pick another", m.Name, builtin.Name)
	}
	for _, tool := range []string{modes.DelegateTasks, modes.SubmitReview, modes.Handoff} {
		if builtin.Name != "" && builtin.Grants(tool) && !m.Grants(tool) {
			return fmt.Errorf("it replaces the built-in %s but lacks %s: use `base: %[1]s`, or pick another name", m.Name, tool)
		}
	}
	return nil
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
		l.markdown(repo, ".baton/modes", func(name, text string) (modes.Mode, error) { return modes.Parse(name, text, taken) }),
		l.roo(repo, ".roomodes"),
		l.roo(repo, ".kilocodemodes"),
		l.markdown(repo, ".claude/agents", parseAgent),
	)
	for i, m := range found {
		found[i] = confine(m, taken)
	}
	l.add(found)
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
func (l *loader) add(found []modes.Mode) {
	sources := map[string]string{}
	for _, m := range found {
		name := modes.Canonical(m.Name)
		if source, repeated := sources[name]; repeated {
			l.refuse(m.Source, fmt.Errorf("mode %s is already defined in %s, and that one is used: rename one of them", m.Name, source))
			continue
		}
		sources[name] = m.Source
		l.loaded = append(l.loaded, m)
	}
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
