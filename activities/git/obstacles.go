package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Obstacle is a file of the user's that accepting a change would overwrite.
type Obstacle struct {
	Path   string
	Kind   string // modified, untracked or ignored
	Change string // the Path of the change that it stops
}

func refuseObstacles(obstacles []Obstacle) error {
	if len(obstacles) == 0 {
		return nil
	}
	var paths []string
	for _, o := range obstacles {
		paths = append(paths, o.Path)
	}
	return refuse("accepting would overwrite files of yours that are not committed (%s): commit, stash or move them, or leave them out",
		some(addAll(nil, paths)))
}

// holds reports whether a file is already staged as e, as an accept that was killed leaves it.
func (s checkoutState) holds(e entry) bool {
	d, ok := s.dirty[e.path]
	return ok && !d.unstaged && d.staged.id == e.id && (e.id == noObject || d.staged.mode == e.mode)
}

func (s checkoutState) obstacles(ctx context.Context, changes []Change) (found []Obstacle, err error) {
	going := map[string]string{}
	all, _ := entries(changes)
	for _, e := range all {
		if e.id == noObject {
			going[strings.ToLower(e.path)] = e.path
		}
	}
	for _, c := range changes {
		after, _ := entries([]Change{c})
		for _, e := range after {
			_, dirty := s.dirty[e.path]
			switch {
			case s.holds(e):
			case dirty:
				found = append(found, Obstacle{Path: e.path, Kind: "modified", Change: c.Path})
			case e.id != noObject && c.Status != "modified":
				for _, name := range s.occupying(e.path, going) {
					found = append(found, Obstacle{Path: name, Kind: "untracked", Change: c.Path})
				}
			}
		}
	}
	return found, s.markIgnored(ctx, found)
}

// occupying lists what is on disk where a new file, or one of its folders, must go.
func (s checkoutState) occupying(name string, going map[string]string) (found []string) {
	folder := nearestFolder(s.Root, name)
	next, _, _ := strings.Cut(strings.TrimPrefix(name, folder+"/"), "/")
	at := path.Join(folder, next)
	_ = filepath.WalkDir(filepath.Join(s.Root, at), func(file string, entry fs.DirEntry, err error) error {
		if entry != nil && (err != nil || !entry.IsDir()) {
			rel, _ := filepath.Rel(s.Root, file)
			if old, ok := going[strings.ToLower(rel)]; !ok || !sameFile(file, filepath.Join(s.Root, old)) {
				found = append(found, rel)
			}
		}
		return nil
	})
	return found
}

// sameFile is true of two spellings of one name, where the file system ignores case.
func sameFile(a, b string) bool {
	one, errA := os.Lstat(a)
	two, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(one, two)
}

func (s checkoutState) markIgnored(ctx context.Context, obstacles []Obstacle) error {
	var names []string
	for _, o := range obstacles {
		if o.Kind == "untracked" {
			names = append(names, "./"+o.Path)
		}
	}
	if len(names) == 0 {
		return nil
	}
	ignored, err := s.git("check-ignore", "-z", "--stdin").input(joinNUL(names)).fields(ctx)
	slices.Sort(ignored)
	for i, o := range obstacles {
		if _, is := slices.BinarySearch(ignored, "./"+o.Path); is {
			obstacles[i].Kind = "ignored"
		}
	}
	if exitedWith(err, 1) {
		return nil
	}
	return err
}
