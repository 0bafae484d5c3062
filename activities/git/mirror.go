package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type mirror struct{ repository, board string }

// Mirror makes the user's baton/<board> follow the hub's, and touches nothing else of theirs.
// If it must leave their branch alone, skipped says why.
func (r *Repo) Mirror(ctx context.Context, c Checkout, board string) (skipped string, err error) {
	defer wrap(&err, "update "+Branch(board)+" in "+c.Root)
	held, err := takeLock(ctx, r.path("mirror.flock"))
	if err != nil {
		return "", err
	}
	defer held.release()
	tip, err := r.Tip(ctx, board)
	if err != nil {
		return "", err
	}
	if !exists(filepath.Join(c.CommonDir, "HEAD")) {
		return fmt.Sprintf("the repository is no longer at %s; if it has moved, run `baton set %s --repo DIR`", c.Root, board), nil
	}
	theirs, skipped, err := r.theirBranch(ctx, c, board, tip)
	if err != nil || skipped != "" || theirs == tip {
		return skipped, err
	}
	if err := r.send(ctx, c, held, tip, theirs); err != nil {
		return "", err
	}
	clearStaleLock(filepath.Join(c.CommonDir, branchRefs, board+".lock"))
	err = own(c.CommonDir, "update-ref", "--no-deref", "-m", "baton", branchRefs+board, tip, theirs).
		holding(held).run(ctx)
	if err == nil {
		r.mirrored.Store(mirror{c.CommonDir, board}, tip)
	}
	return "", err
}

// theirBranch returns where the user's copy is, if they have one, and any reason not to move it to tip.
func (r *Repo) theirBranch(ctx context.Context, c Checkout, board, tip string) (theirs, skipped string, err error) {
	out, err := own(c.CommonDir, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)",
		branchRefs+board).line(ctx)
	f := strings.SplitN(out, " ", 3)
	switch {
	case err != nil:
		return "", "", err
	case out == "":
		return "", blockedName(ctx, c), nil
	case f[0] != branchRefs+board:
		return "", fmt.Sprintf("your branch %s is in the way: rename it", strings.TrimPrefix(f[0], "refs/heads/")), nil
	case f[1] == tip:
		return tip, "", nil
	case f[2] != "":
		return f[1], fmt.Sprintf("you have %s checked out in %s", Branch(board), f[2]), nil
	}
	if last, _ := r.mirrored.Load(mirror{c.CommonDir, board}); last != f[1] {
		// The hub not knowing their commit is an error here, and means the same as no.
		if behind, _ := r.IsAncestor(ctx, f[1], tip); !behind {
			return f[1], fmt.Sprintf("your %s has commits that the board does not", Branch(board)), ctx.Err()
		}
	}
	return f[1], "", nil
}

func blockedName(ctx context.Context, c Checkout) string {
	if own(c.CommonDir, "show-ref", "--verify", "--quiet", strings.TrimSuffix(branchRefs, "/")).run(ctx) == nil {
		return "your branch named baton is in the way: rename it with `git branch -m baton NAME`"
	}
	return ""
}

// send copies a commit's objects to the user's repository, which is known to have has, if that is set.
// Then one small pack is enough, at a third of the processes that a fetch takes.
func (r *Repo) send(ctx context.Context, c Checkout, held *lock, commit, has string) error {
	if has == "" {
		return fetchInto(c.CommonDir, "--", r.dir, commit).holding(held).run(ctx)
	}
	var pack bytes.Buffer
	err := r.git("pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--threads=1").input(commit+"\n^"+has+"\n").to(ctx, &pack)
	if err != nil {
		return err
	}
	unpack := own(c.CommonDir, "-c", "core.fsyncMethod="+fsyncMethod(pack.Len()>>12), "unpack-objects", "-q").holding(held)
	unpack.stdin = &pack
	return unpack.run(ctx)
}

// fsyncMethod picks how to make about that many objects durable: one flush for all has a fixed cost.
func fsyncMethod(objects int) string {
	if objects > 16 {
		return "batch"
	}
	return "fsync"
}

// clearStaleLock removes the lock file that a killed git left on Baton's own branch.
// A live git holds one for an instant, so one that outlasts a second is stale.
func clearStaleLock(path string) {
	before, err := os.Stat(path)
	if err != nil {
		return
	}
	time.Sleep(min(time.Second, time.Until(before.ModTime().Add(time.Second))))
	if after, err := os.Stat(path); err == nil && after.ModTime().Equal(before.ModTime()) {
		_ = os.Remove(path) // if it stays, git reports it
	}
}
