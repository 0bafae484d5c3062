package recall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/board"
	"baton/modes"
)

// mapKey is all that a map depends on.
type mapKey struct {
	commit, patterns string
	size             int
}

// repoMap is the map of the commit that the board began on, so that it is drawn once for all of its tasks.
func (a *assembly) repoMap(ctx context.Context) []piece {
	p := newPiece(board.FromMap, fmt.Sprintf("Its files at %.7s", a.Base), "shows the way around", "")
	if p.LeftOut = a.barred(modes.ListFiles); p.LeftOut != "" {
		return []piece{p}
	}
	key := mapKey{commit: a.Base, size: min(2500, a.budget/10)}
	for _, m := range a.Gate.Modes {
		if len(m.Read) > 0 {
			key.patterns += fmt.Sprintf("%q", m.Read)
		}
	}
	text, err := a.drawMap(ctx, key)
	if p.text = text; err != nil {
		p.LeftOut = err.Error()
	} else if text == "" {
		return nil
	}
	return []piece{p}
}

// drawMap draws nothing for a repository of one file.
func (a *assembly) drawMap(ctx context.Context, key mapKey) (string, error) {
	a.drawing.Lock()
	defer a.drawing.Unlock()
	if text, drawn := a.maps[key]; drawn {
		return text, nil
	}
	t, err := a.trees.at(ctx, key.commit)
	if err != nil {
		return "", err
	}
	if a.maps == nil || len(a.maps) > 100 {
		a.maps = map[mapKey]string{}
	}
	files := slices.Collect(maps.Keys(t.files))
	if key.patterns != "" {
		files = slices.DeleteFunc(files, func(file string) bool { return !a.Gate.MayRead(file) })
	}
	if a.maps[key] = ""; len(files) > 1 {
		a.maps[key] = outline(files, "", key.size)
	}
	return a.maps[key], nil
}

// folder is a node of the tree of files.
type folder struct {
	path    string // ends in a slash, unless it is the root
	files   []string
	folders map[string]*folder
	total   int
}

func (f *folder) add(file string) {
	f.total++
	name, rest, nested := strings.Cut(file, "/")
	if !nested {
		f.files = append(f.files, name)
		return
	}
	if f.folders == nil {
		f.folders = map[string]*folder{}
	}
	if f.folders[name] == nil {
		f.folders[name] = &folder{path: f.path + name + "/"}
	}
	f.folders[name].add(rest)
}

// end skips the folders that hold nothing but one other, as in src/main/java.
func (f *folder) end() *folder {
	if len(f.files) == 0 && len(f.folders) == 1 {
		for _, only := range f.folders {
			return only.end()
		}
	}
	return f
}

// line lists a folder in about size bytes: its folders with their counts of files, then its files.
func (f *folder) line(size int) (line string, shown []*folder) {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		sub := f.folders[name].end()
		entries, shown = append(entries, fmt.Sprintf("%s(%d)", sub.path[len(f.path):], sub.total)), append(shown, sub)
	}
	slices.Sort(f.files)
	entries = append(entries, f.files...)
	line = cmp.Or(f.path, "./") + ":"
	for i, entry := range entries {
		if len(line)+len(entry) > size {
			return fmt.Sprintf("%s and %d more\n", line, len(entries)-i), shown[:min(i, len(shown))]
		}
		line += " " + entry
	}
	return line + "\n", shown
}

var backwaters = setOf("node_modules vendor third_party testdata fixtures")

// outline lists folders, a line each, the shallowest and fullest first, until size bytes are used.
func outline(files []string, under string, size int) string {
	root := &folder{path: under}
	for _, file := range files {
		root.add(file[len(under):])
	}
	var lines []string
	for level, width := []*folder{root}, size/2; len(level) > 0; width = max(size/8, 120) {
		slices.SortStableFunc(level, func(a, b *folder) int { return cmp.Compare(b.total, a.total) })
		var next []*folder
		for _, f := range level {
			if f != root && slices.ContainsFunc(strings.Split(f.path[len(under):], "/"), func(name string) bool { return backwaters[name] }) {
				continue
			}
			if line, shown := f.line(width); len(line) <= size {
				lines, next, size = append(lines, line), append(next, shown...), size-len(line)
			}
		}
		level = next
	}
	slices.Sort(lines[min(1, len(lines)):])
	return strings.ToValidUTF8(strings.Join(lines, ""), "\uFFFD")
}
