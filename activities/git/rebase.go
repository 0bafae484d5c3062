package git

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A conflict that markers cannot show gets a note beside the file, and keeps the version that lost.
const (
	noteSuffix  = ".baton-conflict"
	otherSuffix = ".baton-incoming"
)

var marker = regexp.MustCompile(`(?m)^(<{7,8}|>{7,8}) \S`)

// Rebase moves work onto another commit, and returns the paths that conflict. Text is left with
// markers: the branch's side first, then the work's. For any other conflict (a binary file, a link,
// a file deleted on one side), PATH.baton-conflict explains it, and PATH.baton-incoming holds the
// work's version if both sides have one.
func (r *Repo) Rebase(ctx context.Context, w Work, onto string) (moved Work, conflicts []string, err error) {
	defer wrap(&err, "rebase")
	if err := checkIDs(onto); err != nil || w.Base == onto && w.Head == onto {
		return w, nil, err
	}
	m, err := r.mergeTree(ctx, onto, w.Head)
	if err != nil {
		return Work{}, nil, err
	}
	notes, err := r.conflictNotes(ctx, m, strings.NewReplacer(onto, "the branch", w.Head, "this task"))
	if err != nil {
		return Work{}, nil, err
	}
	tree, err := r.editTree(ctx, m.tree, notes)
	if err != nil {
		return Work{}, nil, err
	}
	head, err := r.workOn(ctx, onto, tree)
	return Work{Base: onto, Head: head}, m.paths(), err
}

func (r *Repo) conflictNotes(ctx context.Context, m mergeResult, sides *strings.Replacer) (notes []entry, err error) {
	marked, err := r.Unresolved(ctx, m.tree, m.paths())
	if err != nil {
		return nil, err
	}
	for _, c := range m.conflicts {
		if slices.Contains(marked, c.path) {
			continue
		}
		text := fmt.Sprintf("%q did not merge, and conflict markers cannot show why.\n\n%s\n\n", c.path, sides.Replace(strings.Join(c.messages, "\n")))
		if c.ours.id != "" && c.theirs.id != "" {
			notes = append(notes, entry{path: c.path + otherSuffix, mode: c.theirs.mode, id: c.theirs.id})
			text += fmt.Sprintf("The file holds the branch's version. This task's is in %q, which must not stay.\n", c.path+otherSuffix)
		}
		id, err := r.writeObject("blob", []byte(text+"Decide what should remain, then delete this note.\n"))
		if err != nil {
			return nil, err
		}
		notes = append(notes, entry{path: c.path + noteSuffix, mode: fileMode, id: id})
	}
	return notes, nil
}

// Unresolved returns those of Rebase's conflicts that head has not settled: the file still holds
// markers, or what Rebase left beside it is still there.
func (r *Repo) Unresolved(ctx context.Context, head string, paths []string) (left []string, err error) {
	defer wrap(&err, "look for conflict markers")
	if len(paths) == 0 {
		return nil, nil
	}
	blobs, err := r.List(ctx, head)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, b := range blobs {
		files[b.Path] = b.ID
	}
	var ids []string
	for _, p := range paths {
		if id, ok := files[p]; ok {
			ids = append(ids, id)
		}
	}
	marked := map[string]bool{}
	err = r.ReadBlobs(ctx, ids, func(id string, data []byte) error {
		marked[id] = marker.Match(data)
		return nil
	})
	for _, p := range paths {
		if marked[files[p]] || files[p+noteSuffix] != "" || files[p+otherSuffix] != "" {
			left = append(left, p)
		}
	}
	return left, err
}
