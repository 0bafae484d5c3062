package git

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// exportFile, in an exported folder, holds the Work that it was given.
const exportFile = ".git/baton-work.json"

func exported(dir string) (w Work, ok bool) {
	data, _ := os.ReadFile(filepath.Join(dir, exportFile))
	ok = json.Unmarshal(data, &w) == nil && checkIDs(w.Base, w.Head) == nil
	return w, ok
}

// Export makes dir an ordinary clone at w.Head, which needs nothing of the hub's. An earlier export
// of the same work is left as it is, and one of other work is moved on only if it holds no edits.
func (r *Repo) Export(ctx context.Context, w Work, dir string) (err error) {
	defer wrap(&err, "put the work in "+dir)
	if err := checkIDs(w.Base, w.Head); err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	before, ok := exported(dir)
	if !ok {
		return r.clone(ctx, w, dir)
	}
	if before == w {
		return nil
	}
	if edited(ctx, dir, before.Head, w.Head) {
		return refuse("%s holds your edits to earlier work: move or delete the folder to get the latest", dir)
	}
	return r.fill(ctx, w, dir)
}

// Edited reports whether a folder holds anything besides what Export put there.
func Edited(ctx context.Context, dir string) bool {
	before, ok := exported(dir)
	aside, err := Checkout{Root: dir}.git("for-each-ref", "--count=1", "--no-merged=HEAD").line(ctx) // a stash, or another branch
	return !ok || err != nil || aside != "" || edited(ctx, dir, before.Head)
}

func edited(ctx context.Context, dir string, heads ...string) bool {
	status, err := Checkout{Root: dir}.status(ctx, "-unormal")
	head, branch := headIn(status)
	return err != nil || hasChanges(status) || branch != exportBranch || !slices.Contains(heads, head)
}

const exportBranch = "baton"

// clone builds the folder beside its place, so that it appears whole or not at all.
func (r *Repo) clone(ctx context.Context, w Work, dir string) error {
	if others, _ := os.ReadDir(dir); len(others) > 0 || exists(dir) && !isDir(dir) {
		return refuse("%s already exists, and Baton did not make it: move it away", dir)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	staged, err := os.MkdirTemp(filepath.Dir(dir), ".baton-open-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := user(staged, "init", "--quiet", "--template=", "--object-format=sha1").run(ctx); err != nil {
		return err
	}
	if err := writeFiles(staged, map[string]string{".git/info/attributes": "* -text -filter -ident !eol !working-tree-encoding\n"}); err != nil {
		return err
	}
	if err := r.fill(ctx, w, staged); err != nil {
		return err
	}
	_ = os.Remove(dir) // an empty folder would stop the rename
	return os.Rename(staged, dir)
}

func (r *Repo) fill(ctx context.Context, w Work, dir string) error {
	gitDir := filepath.Join(dir, ".git")
	if err := fetchInto(gitDir, "--update-shallow", "--", r.dir, w.Head).run(ctx); err != nil {
		return err
	}
	checkout := own(gitDir, "checkout", "--quiet", "--no-overwrite-ignore", "-B", exportBranch, w.Head, "--").with("GIT_WORK_TREE=" + dir)
	if err := checkout.run(ctx); err != nil {
		return err
	}
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return writeDurably(filepath.Join(dir, exportFile), gitDir, data)
}

// Collect saves an exported folder's files, committed or not, as a task's work. The result is
// based on what the folder was exported from, so that nothing which has landed since looks undone;
// base stands in if the folder no longer says.
func (r *Repo) Collect(ctx context.Context, dir, base, board, task string) (w Work, err error) {
	defer wrap(&err, "collect the work in "+dir)
	if dir, err = filepath.Abs(dir); err != nil {
		return w, err
	}
	if !isDir(dir + "/.") {
		return w, refuse("%s is gone: run `baton open` again", dir)
	}
	w, ok := exported(dir)
	if !ok {
		w = Work{base, base}
	}
	tmp, err := os.MkdirTemp(r.path("tmp"), "collect-")
	if err != nil {
		return w, err
	}
	defer os.RemoveAll(tmp)
	t := workTree{repo: r, dir: dir, gitDir: tmp, usersOwn: true}
	excluded, err := t.adopt(ctx, w)
	if err != nil {
		return w, err
	}
	found, err := t.stage(ctx, excluded)
	if err != nil {
		return w, err
	}
	if w.Head, err = t.commit(ctx, w); err != nil {
		return w, err
	}
	return w, errors.Join(r.Save(ctx, board, task, w.Head), refuseNames(found.leftOut))
}

// adopt starts an index from what the user's own git tracks in the folder, and returns what it ignores.
func (t workTree) adopt(ctx context.Context, w Work) (ignored []string, err error) {
	if err := errors.Join(checkIDs(w.Head), t.create(), t.pointAt(w.Head)); err != nil {
		return nil, err
	}
	if !isDir(filepath.Join(t.dir, ".git")) {
		return nil, t.git("read-tree", w.Head).run(ctx)
	}
	tracked, err := Checkout{Root: t.dir}.Files(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.placehold(ctx, tracked); err != nil {
		return nil, err
	}
	return user(t.dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").fields(ctx)
}
