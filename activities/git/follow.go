package git

import (
	"context"
	"slices"
)

// Now returns the commit that the user has checked out. It costs the same in a repository of any size.
func (c Checkout) Now(ctx context.Context) (string, error) {
	if err := c.refuseMoved(); err != nil {
		return "", err
	}
	head, err := c.git("rev-parse", "--verify", "--quiet", "HEAD^{commit}").line(ctx)
	if exitedWith(err, 1) {
		return EmptyCommit, nil
	}
	return head, err
}

// Follow moves the work on a board's branch onto the user's commit, less whatever they have
// accepted. Conflicts are left in the files, as Rebase leaves them. It moves no ref.
func (r *Repo) Follow(ctx context.Context, c Checkout, board string, w Work, onto string) (moved Work, conflicts []string, err error) {
	defer wrap(&err, "follow your branch")
	if err := r.Import(ctx, c, onto); err != nil || w.Head == w.Base {
		return Work{Base: onto, Head: onto}, nil, err
	}
	base := w.Base
	switch accepted, err := r.acceptBase(ctx, c, AcceptPlan{Board: board, Onto: onto, Tip: w.Head}); {
	case ctx.Err() != nil:
		return w, nil, ctx.Err()
	case err == nil && (accepted.parted == w.Head || accepted.commit != accepted.parted):
		base = accepted.commit
	}
	sides := []string{onto, w.Head} // as commits on top of base, so that nothing else of their histories counts
	for i := range sides {
		if sides[i], err = r.squash(ctx, base, sides[i]); err != nil {
			return w, nil, err
		}
	}
	merged, conflicts, err := r.Rebase(ctx, Work{Base: base, Head: sides[1]}, sides[0])
	if err != nil {
		return w, nil, err
	}
	head, err := r.squash(ctx, onto, merged.Head)
	return Work{Base: onto, Head: head}, conflicts, err
}

// squash returns the head that holds a commit's files on top of base.
func (r *Repo) squash(ctx context.Context, base, commit string) (string, error) {
	tree, err := r.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	return r.workOn(ctx, base, tree)
}

// Only returns to with just those of its changes since from that keep allows, and the paths that it left out.
func (r *Repo) Only(ctx context.Context, from, to string, keep func(path string) bool) (head string, kept, dropped []string, err error) {
	changes, err := r.Changes(ctx, from, to)
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		drop := slices.ContainsFunc(c.paths(), func(path string) bool { return !keep(path) })
		if drop {
			dropped = append(dropped, c.Path)
		} else {
			kept = append(kept, c.Path)
		}
		return drop
	})
	if err != nil || len(dropped) == 0 {
		return to, kept, nil, err
	}
	tree, err := r.apply(ctx, from, changes)
	if err == nil {
		head, err = r.workOn(ctx, from, tree)
	}
	return head, kept, dropped, err
}

// Rewrite makes a board's branch one commit that holds the landing's files on top of base, or base
// itself if they are the same. It is for a branch with one writer, and no copy in the user's repository.
func (r *Repo) Rewrite(ctx context.Context, board, base string, l Landing) (tip string, err error) {
	defer wrap(&err, "move "+Branch(board))
	if err := CheckBoard(board); err != nil {
		return "", err
	}
	if l.Head, err = r.squash(ctx, base, l.Head); err != nil {
		return "", err
	}
	merged, err := r.Merge(ctx, base, l)
	if err != nil {
		return "", err
	}
	return merged.Commit, r.writeRef(branchRefs+board, merged.Commit)
}
