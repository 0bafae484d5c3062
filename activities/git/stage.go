package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// workTree is a folder of untrusted files with a git directory of Baton's own, kept elsewhere.
type workTree struct {
	repo        *Repo
	dir, gitDir string
	held        *lock
	usersOwn    bool // a person chose what is tracked, ignored or not
}

func (t workTree) git(args ...string) command {
	c := own(t.gitDir, args...).with("GIT_WORK_TREE="+t.dir, "GIT_OBJECT_DIRECTORY="+t.repo.path("objects")).holding(t.held)
	c.dir = t.dir
	return c
}

func (t workTree) create() error {
	ignoresCase := exists(t.repo.path("CONFIG"))
	return writeFiles(t.gitDir, map[string]string{
		"refs/":                   "",
		"config":                  fmt.Sprintf("[core]\n\tbare = false\n\tignoreCase = %t\n[index]\n\tversion = 2\n", ignoresCase),
		"info/attributes":         attributes,
		"info/exclude":            excludes(nil, nil),
		"objects/info/alternates": t.repo.path("objects") + "\n",
		"HEAD":                    "ref: refs/heads/none\n",
	})
}

// pointAt sets HEAD, and tells the git directory where a shallow history ends.
func (t workTree) pointAt(base string) error {
	shallow, err := os.ReadFile(t.repo.path("shallow"))
	if err == nil {
		err = ensureFile(filepath.Join(t.gitDir, "shallow"), string(shallow))
	}
	return errors.Join(ignoreMissing(err), ensureFile(filepath.Join(t.gitDir, "HEAD"), base+"\n"),
		ensureFile(filepath.Join(t.gitDir, "info", "exclude"), excludes(nil, nil)))
}

// commit returns the head for what the index holds.
func (t workTree) commit(ctx context.Context, w Work) (string, error) {
	tree, err := t.git("write-tree").line(ctx)
	if err != nil {
		return "", err
	}
	if given, err := t.repo.Tree(ctx, w.Head); err != nil || given == tree {
		return w.Head, err
	}
	return t.repo.workOn(ctx, w.Base, tree)
}

// stage makes the index hold every unignored file. It tries again after mending permissions.
func (t workTree) stage(ctx context.Context, excluded []string) (survey, error) {
	found, err := t.stageOnce(ctx, excluded)
	if err != nil && ctx.Err() == nil {
		openUp(t.dir)
		found, err = t.stageOnce(ctx, excluded)
		found.odd, found.retried = true, true
	}
	return found, err
}

func (t workTree) stageOnce(ctx context.Context, excluded []string) (survey, error) {
	found, err := t.surveyAll(ctx, excluded)
	if err != nil {
		return found, err
	}
	if err := t.unstage(ctx, found.gone); err != nil || len(found.changed) == 0 {
		return found, err
	}
	update := t.git("-c", "core.fsyncMethod="+fsyncMethod(len(found.changed)), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	update.stderr = new(bytes.Buffer)
	if err := update.input(joinNUL(found.changed)).run(ctx); err != nil {
		return found, err
	}
	for _, skipped := range strings.Split("\n"+update.stderr.String(), "\nIgnoring path ")[1:] {
		found.leftOut, found.odd = append(found.leftOut, strings.TrimSuffix(skipped, "\n")), true
	}
	return found, t.dropNewlyIgnored(ctx, &found)
}

func (t workTree) unstage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return t.git("update-index", "--force-remove", "-z", "--stdin").input(joinNUL(paths)).run(ctx)
}

// dropNewlyIgnored takes back what an earlier snapshot added and a changed .gitignore now covers.
func (t workTree) dropNewlyIgnored(ctx context.Context, found *survey) error {
	if t.usersOwn || len(found.added) == 0 || !slices.ContainsFunc(found.changed, func(p string) bool { return path.Base(p) == ".gitignore" }) {
		return nil
	}
	ignored, err := t.git("ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore").fields(ctx)
	ignored = slices.DeleteFunc(ignored, func(p string) bool { _, isNew := slices.BinarySearch(found.added, p); return !isNew })
	if err != nil || len(ignored) == 0 {
		return err
	}
	found.ignored = append(found.ignored, ignored...)
	return t.unstage(ctx, ignored)
}

func refuseNames(leftOut []string) error {
	if len(leftOut) == 0 {
		return nil
	}
	return refuse("git cannot store %s, because the name is reserved: rename or delete it", some(leftOut))
}
