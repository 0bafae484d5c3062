package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Accept commits what was prepared on the user's branch, with their identity, hooks and signing,
// and returns the commit. Their other staged and unstaged work stays as it is. If the commit fails,
// everything is put back. Finding it already made succeeds.
func (r *Repo) Accept(ctx context.Context, c Checkout, p Prepared, message string) (commit string, err error) {
	defer wrap(&err, "accept "+Branch(p.Board))
	held, err := takeLock(ctx, r.path("accept.flock"))
	if err != nil {
		return "", err
	}
	defer held.release()
	changes, err := r.Changes(ctx, p.Onto, p.Commit)
	if err != nil {
		return "", err
	}
	if err := errors.Join(checkIDs(p.Tip, p.Tree), c.refuseMoved()); err != nil {
		return "", err
	}
	if err := fetchInto(c.CommonDir, "--", r.dir, p.Commit, p.Tip).run(ctx); err != nil {
		return "", err
	}
	a := acceptance{prepared: p}
	if a.checkoutState, err = c.state(ctx); err != nil {
		return "", err
	}
	if a.head != p.Onto || a.branch != p.Branch {
		return a.alreadyMade(ctx)
	}
	if err := a.look(ctx, changes); err != nil {
		return "", err
	}
	return a.run(ctx, message)
}

// acceptance is one run of Accept.
type acceptance struct {
	checkoutState
	prepared Prepared
	before   []entry // the index entries that it replaces
	files    backup
	hooks    []string
}

// unhooked is for the steps around the commit, during which a worker's hook may be in place.
func (a *acceptance) unhooked(args ...string) command {
	return a.git(append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
}

func (a *acceptance) alreadyMade(ctx context.Context) (string, error) {
	p := a.prepared
	out, _ := a.git("rev-list", "--max-count=1", "--no-commit-header", "--format=%H %T %P", "HEAD", "--").line(ctx)
	if f := append(strings.Fields(out), EmptyCommit); len(f) >= 3 && a.branch == p.Branch && f[1] == p.Tree && f[2] == p.Onto {
		return f[0], nil
	}
	return "", fmt.Errorf("%w: %w", ErrMoved, refuse("you reviewed against %s at %.8s; accept again", p.Branch, p.Onto))
}

// look refuses if anything has come into the way since the plan, and notes what is about to change.
func (a *acceptance) look(ctx context.Context, changes []Change) (err error) {
	obstacles, err := a.obstacles(ctx, changes)
	if err != nil || len(obstacles) > 0 {
		return errors.Join(err, refuseObstacles(obstacles))
	}
	if a.hooks, err = a.hookPaths(ctx); err != nil {
		return err
	}
	_, before := entries(changes)
	a.before = slices.DeleteFunc(before, func(e entry) bool { _, staged := a.dirty[e.path]; return staged })
	var paths []string
	for _, e := range a.before {
		paths = append(paths, e.path)
	}
	a.files, err = backUp(a.Root, paths)
	return err
}

// run can be cancelled only during the commit: a checkout or an undo that stopped halfway would leave a mess.
func (a *acceptance) run(ctx context.Context, message string) (string, error) {
	steady := context.WithoutCancel(ctx)
	if err := a.unhooked("update-index", "-q", "--refresh").run(steady); err != nil && !exitedWith(err, 1) {
		return "", err
	}
	if err := a.unhooked("read-tree", "--dry-run", "-m", "-u", a.prepared.Onto, a.prepared.Tree).run(steady); err != nil {
		return "", refuse("your files cannot be updated, and nothing has changed. Put this right and accept again:\n%v", err)
	}
	defer a.endMerge()
	err := a.unhooked("read-tree", "-m", "-u", "--no-recurse-submodules", a.prepared.Onto, a.prepared.Tree).run(steady)
	if err == nil {
		err = a.commit(ctx, message)
	}
	if err != nil {
		return a.undo(steady, err)
	}
	// A hook may have changed what was committed. If that clashes with staged work, the staged work stays.
	_ = a.unhooked("read-tree", "-m", "-i", a.prepared.Tree, "HEAD").run(steady)
	return a.git("rev-parse", "HEAD").line(steady)
}

// commit uses an index of its own, so that the user's staged work stays out of it.
func (a *acceptance) commit(ctx context.Context, message string) (err error) {
	p, index := a.prepared, filepath.Join(a.gitDir, "baton-index")
	_ = os.Remove(index + ".lock") // left by a kill, if it is there
	defer os.Remove(index)
	if err := a.unhooked("read-tree", "--reset", "--index-output="+index, p.Tree).run(ctx); err != nil {
		return err
	}
	restoreHooks, err := a.keepOldHooks()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restoreHooks()) }()
	if message, err = a.beginMerge(message); err != nil {
		return err
	}
	if head, _ := a.git("rev-parse", "--verify", "--quiet", "HEAD").line(ctx); head != p.Onto && (head != "" || p.Onto != EmptyCommit) {
		return ErrMoved
	}
	return a.git("-c", "core.fsync=committed", "commit", "--quiet", "--cleanup=whitespace", "--file=-").
		with("GIT_INDEX_FILE=" + index).input(message).run(ctx)
}

// beginMerge gives the commit its second parent or, for a partial accept, its trailer.
func (a *acceptance) beginMerge(message string) (string, error) {
	a.endMerge()
	p := a.prepared
	if p.Record != "" {
		return strings.TrimSpace(message) + "\n\n" + acceptTrailer + ": " + p.Record + "\n", nil
	}
	if err := writeFiles(a.gitDir, map[string]string{acceptMarker: p.Tip + "\n", "MERGE_MODE": "no-ff"}); err != nil {
		return "", err
	}
	return message, writeDurably(filepath.Join(a.gitDir, "MERGE_HEAD"), a.gitDir, []byte(p.Tip+"\n"))
}

// endMerge is safe because state has refused any merge that is not Baton's.
func (a *acceptance) endMerge() {
	for _, name := range []string{"MERGE_HEAD", "MERGE_MODE", acceptMarker} {
		_ = os.Remove(filepath.Join(a.gitDir, name))
	}
}

func (a *acceptance) undo(ctx context.Context, cause error) (string, error) {
	if commit, err := a.alreadyMade(ctx); err == nil { // stopped after the commit, in a post-commit hook
		return commit, nil
	}
	err := errors.Join(a.files.restore(), a.unhooked("update-index", "-z", "--index-info").input(indexInfo(a.before)).run(ctx))
	_ = a.unhooked("update-index", "-q", "--refresh").run(ctx) // only spares the next command some work
	if failure, ok := errors.AsType[*Error](cause); ok && err == nil {
		return "", refuse("the commit failed, and your checkout is as it was. Put this right and accept again:\n%s", failure.Error())
	}
	return "", errors.Join(cause, err)
}
