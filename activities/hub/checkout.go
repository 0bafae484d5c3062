package hub

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"baton/activities/git"
	"baton/board"
)

// sync adds a task that merges the user's new commits, so that they are tested, and their
// conflicts mended, like any other change.
func (h *Hub) sync(ctx context.Context, b board.Board) error {
	_, repo, err := h.load(ctx, b.ID)
	if err != nil {
		return err
	}
	c, err := h.checkout(ctx, b)
	if err != nil {
		return err
	}
	if err := repo.Import(ctx, c, c.Head); err != nil {
		return refused(err)
	}
	if has, err := repo.IsAncestor(ctx, c.Head, b.Tip.Commit); err != nil {
		return err
	} else if has {
		return board.Errorf(board.Conflict, "board %s already has every commit of your branch", b.ID)
	}
	base, err := repo.MergeBase(ctx, c.Head, b.Tip.Commit)
	if err != nil {
		return refused(err)
	}
	spec := board.Spec{Merge: c.Head, Given: &board.Outcome{Kind: board.Passed, Work: board.Work{Base: base, Head: c.Head}}, Task: board.Task{
		ID: fmt.Sprintf("sync-%.7s", c.Head), Mode: board.DefaultMode, Title: strings.TrimSpace("Bring in the new commits of " + c.Branch),
		Brief: "The user has committed to their own branch since the board began. Merge that with what the board has landed, keeping both."}}
	order := board.Order{Action: board.ActAdd, Tasks: []string{spec.ID}}
	if order.Amendment, err = h.Store.ProposeAmendment(ctx, b.ID, []board.Spec{spec}); err != nil {
		return err
	}
	return h.Control.Steer(ctx, b.ID, order)
}

// checkout inspects the user's repository.
func (h *Hub) checkout(ctx context.Context, b board.Board) (git.Checkout, error) {
	if b.Kind == board.KindReview {
		return git.Checkout{}, onlyReview(b)
	}
	c, err := git.Inspect(ctx, b.Repo)
	if board.CodeOf(refused(err)) != "" {
		return c, board.Errorf(board.Conflict, "%s. If the repository has moved, run `baton set %s --repo DIR`", refused(err), b.ID)
	}
	return c, err
}

// relocate follows the user's repository to where it has moved.
func (h *Hub) relocate(ctx context.Context, b board.Board, dir string) error {
	c, err := git.Inspect(ctx, dir)
	if err != nil {
		return refused(err)
	}
	if _, err := c.ResolveRange(ctx, b.Base+".."+b.Base); err != nil && b.Base != git.EmptyCommit {
		return board.Errorf(board.Invalid, "the repository at %s lacks commit %.7s, which board %s started from", c.Root, b.Base, b.ID)
	}
	if err := h.Store.SetRepo(ctx, b.ID, c.Root, c.CommonDir); err != nil {
		return err
	}
	h.mirror(ctx, b.ID)
	return nil
}

// folder is where Open puts a board's or a task's work. No task's id starts with an underscore and ends there.
func (h *Hub) folder(id, task string) string {
	if task == "" {
		task = "_"
	}
	return filepath.Join(h.Dir, "open", id, task)
}

// Open puts a task's work, or with no task the board's, in a folder of its own.
func (h *Hub) Open(ctx context.Context, id, task string) (string, error) {
	b, repo, err := h.load(ctx, id)
	if err != nil {
		return "", err
	}
	work, err := h.workOf(ctx, b, task)
	if err != nil {
		return "", err
	}
	return h.folder(id, task), refused(repo.Export(ctx, git.Work(work), h.folder(id, task)))
}

// collect takes a task's work from the folder in which the user mended it.
func (h *Hub) collect(ctx context.Context, b board.Board, r board.Record) (*board.Outcome, error) {
	dir := h.folder(b.ID, r.ID)
	if _, err := os.Stat(dir); err != nil {
		return nil, board.Errorf(board.Conflict, "there is no mended copy; `baton open %s %s` makes the folder to work in", b.ID, r.ID)
	}
	_, repo, err := h.load(ctx, b.ID)
	if err != nil {
		return nil, err
	}
	work, err := repo.Collect(ctx, dir, b.Tip.Commit, b.ID, r.ID)
	if err != nil {
		return nil, refused(err)
	}
	if left, err := h.unresolved(ctx, repo, board.StageID{Board: b.ID, Task: r.ID}, work.Head); err != nil {
		return nil, err
	} else if len(left) > 0 {
		return nil, board.Errorf(board.Invalid, "%s in %s still holds a merge conflict; resolve it, then retry", strings.Join(left, ", "), dir)
	}
	result := board.Result{Outcome: board.Outcome{Kind: board.Passed, Work: board.Work(work)}}
	return &result.Outcome, h.observe(ctx, board.StageID{Board: b.ID, Task: r.ID}, &result)
}
