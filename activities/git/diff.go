package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Change is one file that differs between two commits.
type Change struct {
	Path, OldPath  string // OldPath is set for a rename
	Status         string // added, modified, deleted or renamed
	Added, Deleted int
	Binary         bool
	Size           int64 // afterwards

	oldID, oldMode, id, mode string
}

// Diff is what changed between two commits.
type Diff struct {
	Changes []Change // always complete
	Patch   string
	Cut     bool // Patch stops early, at the end of a line
}

// cachedPatch is how much of a patch is remembered, for the review that follows the work.
const cachedPatch = 128 << 10

// Diff compares two commits, with at most limit bytes of patch, or all of it if limit is 0.
// Only content decides what is binary: no .gitattributes can hide a text file's lines.
func (r *Repo) Diff(ctx context.Context, from, to string, limit int) (d Diff, err error) {
	defer wrap(&err, "compare commits")
	if err := checkIDs(from, to); err != nil || from == to {
		return Diff{}, err
	}
	d, ok := r.diffs.get(Work{from, to})
	if !ok || d.Cut && (limit <= 0 || limit > cachedPatch) {
		read := limit
		if limit > 0 {
			read = max(limit, cachedPatch)
		}
		if d, err = r.diff(ctx, from, to, read); err != nil {
			return Diff{}, err
		}
		r.diffs.put(Work{from, to}, d.within(cachedPatch))
	}
	return d.within(limit), nil
}

// within returns a copy whose patch is no longer than limit.
func (d Diff) within(limit int) Diff {
	d.Changes = slices.Clone(d.Changes)
	if limit > 0 && len(d.Patch) > limit {
		d.Patch, d.Cut = strings.Clone(d.Patch[:limit]), true
	}
	if d.Cut {
		d.Patch = wholeLines(d.Patch)
	}
	return d
}

// Changes lists the files that differ between two commits.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	d, err := r.Diff(ctx, from, to, 1)
	return d.Changes, err
}

// Patch is Diff's patch, for some paths only if any are given.
func (r *Repo) Patch(ctx context.Context, from, to string, limit int, paths ...string) (text string, cut bool, err error) {
	if len(paths) == 0 {
		d, err := r.Diff(ctx, from, to, limit)
		return d.Patch, d.Cut, err
	}
	if err := checkIDs(from, to); err != nil {
		return "", false, err
	}
	text, cut, err = r.diffTree(append([]string{"-p", from, to, "--"}, paths...)...).capped(ctx, limit)
	if cut {
		text = wholeLines(text)
	}
	return text, cut, err
}

func (r *Repo) diffTree(args ...string) command {
	return r.git(append([]string{"diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv"}, args...)...).literal()
}

func (r *Repo) diff(ctx context.Context, from, to string, limit int) (d Diff, err error) {
	err = r.diffTree("-z", "--raw", "--numstat", "-p", from, to).stream(ctx, func(out *bufio.Reader) (err error) {
		if d.Changes, err = readChanges(out); err != nil {
			return err
		}
		d.Patch, d.Cut, err = readCapped(out, limit)
		return err
	})
	if err != nil {
		return d, err
	}
	return d, r.measure(ctx, d.Changes)
}

// readChanges reads every --raw record, then a --numstat record for each, then the NUL before the patch.
func readChanges(out *bufio.Reader) (changes []Change, err error) {
	next := func() (field string) {
		if err == nil {
			field, err = out.ReadString(0)
		}
		return strings.TrimSuffix(field, "\x00")
	}
	field := next()
	if field == "" && errors.Is(err, io.EOF) {
		return nil, nil
	}
	for ; err == nil && strings.HasPrefix(field, ":"); field = next() {
		changes = append(changes, parseRaw(strings.Fields(field), next))
	}
	for i := range changes {
		c := &changes[i]
		added, rest, _ := strings.Cut(field, "\t")
		deleted, _, _ := strings.Cut(rest, "\t")
		c.Added, _ = strconv.Atoi(added)
		c.Deleted, _ = strconv.Atoi(deleted)
		c.Binary = added == "-"
		if c.OldPath != "" {
			_, _ = next(), next()
		}
		field = next()
	}
	return changes, err
}

func parseRaw(f []string, next func() string) Change {
	c := Change{oldMode: f[0][1:], mode: f[1], oldID: f[2], id: f[3], Path: next(), Status: "modified"}
	switch f[4][0] {
	case 'A':
		c.Status = "added"
	case 'D':
		c.Status = "deleted"
	case 'R':
		c.Status, c.OldPath, c.Path = "renamed", c.Path, next()
	}
	return c
}

func (c Change) hasBlob() bool { return c.id != noObject && c.mode != submoduleMode }

// paths are the one or two names that a change touches.
func (c Change) paths() []string {
	if c.OldPath != "" {
		return []string{c.OldPath, c.Path}
	}
	return []string{c.Path}
}

func (r *Repo) measure(ctx context.Context, changes []Change) error {
	var ids []string
	for _, c := range changes {
		if c.hasBlob() {
			ids = append(ids, c.id)
		}
	}
	sizes := map[string]int64{}
	err := r.readObjects(ctx, ids, true, func(o object) error {
		sizes[o.id] = o.size
		return nil
	})
	for i := range changes {
		changes[i].Size = sizes[changes[i].id]
	}
	return err
}
