package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Landing is work to put on a branch.
type Landing struct {
	Head, Message string
	Author        Identity
	// AlsoParent is set when bringing in the user's commits. Head may then be their commit,
	// and the result is a merge.
	AlsoParent string
	// When dates the commit; zero means now. With it set, merging again gives the same commit.
	When time.Time
}

// Merged is the outcome of Merge. With conflicts, nothing else is set.
type Merged struct {
	Commit, Tree string
	Conflicts    []string
	Empty        bool // it changes nothing: Commit is the commit that it was merged onto
}

// Merge makes one commit on top of onto that holds the landing's changes. It moves no ref.
func (r *Repo) Merge(ctx context.Context, onto string, l Landing) (merged Merged, err error) {
	defer wrap(&err, "merge")
	before, err := r.Tree(ctx, onto)
	if err != nil {
		return Merged{}, err
	}
	m, err := r.mergeTree(ctx, onto, l.Head)
	if err != nil || len(m.conflicts) > 0 {
		return Merged{Conflicts: m.paths()}, err
	}
	parents := []string{onto}
	if l.AlsoParent != "" {
		if has, err := r.IsAncestor(ctx, l.AlsoParent, onto); err != nil {
			return Merged{}, err
		} else if !has {
			parents = append(parents, l.AlsoParent)
		}
	}
	if m.tree == before && len(parents) == 1 {
		return Merged{Commit: onto, Tree: before, Empty: true}, nil
	}
	if l.When.IsZero() {
		l.When = time.Now()
	}
	id, err := r.writeCommit(newCommit{tree: m.tree, parents: parents, message: l.Message, author: l.Author, when: l.When})
	return Merged{Commit: id, Tree: m.tree}, err
}

// mergeResult is a merged tree. Where text conflicts, its files hold markers.
type mergeResult struct {
	tree      string
	conflicts []conflict
}

// conflict is one path that did not merge. A side that lacks the file is the zero entry.
type conflict struct {
	path         string
	ours, theirs entry
	messages     []string
}

func (m mergeResult) paths() (paths []string) {
	for _, c := range m.conflicts {
		paths = append(paths, c.path)
	}
	return paths
}

func (r *Repo) mergeTree(ctx context.Context, ours, theirs string) (mergeResult, error) {
	info, err := r.commit(ctx, theirs)
	if err != nil || ours == theirs || slices.Contains(info.parents, ours) {
		return mergeResult{tree: info.tree}, err
	}
	// A guess that a whole folder was renamed would move another task's new files, or conflict with no file to mend.
	out, err := r.git("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z",
		"--allow-unrelated-histories", ours, theirs).fields(ctx)
	if len(out) == 0 || err != nil && !exitedWith(err, 1) {
		return mergeResult{}, err
	}
	m := mergeResult{tree: out[0], conflicts: parseConflicts(out[1:])}
	if err != nil && len(m.conflicts) == 0 {
		return m, fmt.Errorf("a conflict in no one file: %q", out[1:])
	}
	return m, nil
}

// parseConflicts reads "mode id stage\tpath" records and, after an empty field, git's messages.
func parseConflicts(fields []string) (conflicts []conflict) {
	for ; len(fields) > 0 && fields[0] != ""; fields = fields[1:] {
		about, path, _ := strings.Cut(fields[0], "\t")
		if len(conflicts) == 0 || conflicts[len(conflicts)-1].path != path {
			conflicts = append(conflicts, conflict{path: path})
		}
		switch f, c := strings.Fields(about), &conflicts[len(conflicts)-1]; f[2] {
		case "2":
			c.ours = entry{path: path, mode: f[0], id: f[1]}
		case "3":
			c.theirs = entry{path: path, mode: f[0], id: f[1]}
		}
	}
	for _, field := range fields {
		if !strings.HasPrefix(field, "CONFLICT (") || !strings.Contains(field, "): ") {
			continue
		}
		for i := range conflicts {
			if strings.Contains(field, " "+conflicts[i].path) {
				conflicts[i].messages = append(conflicts[i].messages, strings.TrimSpace(field))
			}
		}
	}
	return conflicts
}

// entry is a file in a tree or an index. With no id it stands for the file's absence.
type entry struct{ path, mode, id string }

// indexInfo is the input of `update-index -z --index-info`. Removals go first, to make room.
func indexInfo(entries []entry) string {
	var removals, additions strings.Builder
	for _, e := range entries {
		if e.id == "" || e.id == noObject {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", noObject, e.path)
		} else {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", e.mode, e.id, e.path)
		}
	}
	return removals.String() + additions.String()
}

// editTree returns a tree with some entries replaced.
func (r *Repo) editTree(ctx context.Context, tree string, entries []entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	tmp, err := os.MkdirTemp(r.path("tmp"), "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(tmp)
	index := "GIT_INDEX_FILE=" + filepath.Join(tmp, "index")
	if err := r.git("read-tree", tree).with(index).run(ctx); err != nil {
		return "", err
	}
	if err := r.git("update-index", "-z", "--index-info").with(index).input(indexInfo(entries)).run(ctx); err != nil {
		return "", err
	}
	return r.git("write-tree").with(index).line(ctx)
}

// workOn returns the head that holds tree on top of base.
func (r *Repo) workOn(ctx context.Context, base, tree string) (string, error) {
	if before, err := r.Tree(ctx, base); err != nil || before == tree {
		return base, err
	}
	return r.writeCommit(newCommit{tree: tree, parents: []string{base}, message: "Work in progress"})
}
