package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// generated are folders that count as ignored in any repository that tracks nothing in them.
var generated = []string{"node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}

var patternSign = regexp.MustCompile(`[\\*?\[ ]`)

func excludes(excluded, tracked []string) string {
	lines := []string{strings.Join(generated, "/\n") + "/"}
	literal := func(p string) string { return strings.ReplaceAll(patternSign.ReplaceAllString(p, `\$0`), "\n", "?") }
	for _, p := range tracked {
		lines = append(lines, "!/"+literal(p)+"/")
	}
	for _, p := range excluded {
		lines = append(lines, "/"+literal(p))
	}
	return strings.Join(lines, "\n") + "\n"
}

// survey is how the files differ from the index.
type survey struct {
	changed []string // modified or new
	gone    []string // deleted, or replaced by something that is not a file
	added   []string // in the index already, but not in HEAD
	ignored []string // a folder ends in a slash
	nested  []string // repositories, which git does not enter
	leftOut []string // names that git refuses to store
	retried bool     // an attempt that failed may have changed the index
	odd     bool     // something was found that the next lease should not inherit
}

// surveyAll looks again for as long as it finds folders that git must be told to enter.
func (t workTree) surveyAll(ctx context.Context, excluded []string) (survey, error) {
	var tracked, entered []string
	for {
		if err := ensureFile(filepath.Join(t.gitDir, "info", "exclude"), excludes(excluded, tracked)); err != nil {
			return survey{}, err
		}
		found, err := t.survey(ctx)
		if err != nil {
			return found, err
		}
		known := len(tracked) + len(entered)
		tracked = addAll(tracked, trackedGenerated(found.ignored))
		entered = addAll(entered, found.nested)
		if len(tracked)+len(entered) == known {
			found.leftOut, found.odd = found.nested, len(entered) > 0
			return found, nil
		}
		if err := t.enter(ctx, found.nested); err != nil {
			return found, err
		}
	}
}

func addAll(set, more []string) []string {
	set = append(set, more...)
	slices.Sort(set)
	return slices.Compact(set)
}

// trackedGenerated finds the generated folders that the repository tracks: git names an ignored
// path inside a folder that is itself ignored only if something there is tracked.
func trackedGenerated(ignored []string) (folders []string) {
	for _, p := range ignored {
		for dir := path.Dir(strings.TrimSuffix(p, "/")); dir != "."; dir = path.Dir(dir) {
			if slices.Contains(generated, path.Base(dir)) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

// enter makes git treat nested repositories as plain folders, which it does for any folder that has
// an entry in the index. The entry names no file, so staging removes it again.
func (t workTree) enter(ctx context.Context, nested []string) error {
	var paths []string
	for _, dir := range nested {
		paths = append(paths, dir+".baton-placeholder")
	}
	return t.placehold(ctx, paths)
}

// placehold puts paths in the index as empty files.
func (t workTree) placehold(ctx context.Context, paths []string) error {
	empty, err := t.repo.writeObject("blob", nil)
	if err != nil || len(paths) == 0 {
		return err
	}
	var entries []entry
	for _, p := range paths {
		entries = append(entries, entry{path: p, mode: fileMode, id: empty})
	}
	return t.git("update-index", "-z", "--index-info").input(indexInfo(entries)).run(ctx)
}

func (t workTree) survey(ctx context.Context) (found survey, err error) {
	status := t.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	status.stderr = new(bytes.Buffer)
	slow := time.AfterFunc(time.Second, func() { removePipes(t.dir) })
	defer slow.Stop()
	lines, err := status.fields(ctx)
	if err != nil || bytes.Contains(status.stderr.Bytes(), []byte("Permission denied")) || bytes.Contains(status.stderr.Bytes(), []byte("could not open")) {
		return found, cmp.Or(err, fmt.Errorf("some files cannot be read: %s", bytes.TrimSpace(status.stderr.Bytes())))
	}
	for _, line := range lines {
		found.note(line[0], line[1], line[3:], t.dir)
	}
	return found, nil
}

func (s *survey) differs() bool { return s.retried || len(s.changed)+len(s.gone) > 0 }

func (s *survey) note(staged, state byte, name, dir string) {
	if staged == 'A' {
		s.added = append(s.added, name)
	}
	switch {
	case state == ' ':
	case state == '!':
		s.ignored = append(s.ignored, name)
	case strings.HasSuffix(name, "/"):
		s.nested = append(s.nested, name)
	case state == 'D' || state != '?' && !storable(filepath.Join(dir, name)):
		s.gone = append(s.gone, name)
	default:
		s.changed = append(s.changed, name)
	}
}

func storable(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Mode().IsRegular() || info.Mode()&os.ModeSymlink != 0
}
