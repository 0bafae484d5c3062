package hub

import (
	"context"
	"slices"

	"baton/activities/git"
	"baton/activities/stage"
	"baton/board"
	"baton/board/store"
)

// owed lists the checks that a candidate has yet to pass: its tasks' own, then the board's.
func (h *Hub) owed(ctx context.Context, b board.Board, repo *git.Repo, c board.Candidate) (checks []stage.Check, err error) {
	red := b.Tip.Red
	for _, m := range c.Merged {
		spec, err := h.Store.Spec(ctx, b.ID, m.Task)
		if err != nil {
			return nil, err
		}
		if own := (stage.Check{Command: spec.Check}); own.Command != "" && !slices.Contains(checks, own) {
			checks = append(checks, own)
		}
		red = red || m.Red
	}
	if !slices.Contains(checks, stage.Check{Command: b.Rules.Check}) {
		checks = append(checks, boardCheck(b, red)...)
	}
	if len(checks) == 0 || c.To == c.From {
		return nil, nil
	}
	runs, err := h.trialAt(ctx, b, repo, c.To)
	return slices.DeleteFunc(checks, func(check stage.Check) bool { return passesOn(runs, check.Command) }), err
}

// trialAt is what the queue's checks said of a commit's tree.
func (h *Hub) trialAt(ctx context.Context, b board.Board, repo *git.Repo, commit string) ([]board.Run, error) {
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	return h.Store.Trial(ctx, b.ID, tree)
}

func passesOn(runs []board.Run, command string) bool {
	return slices.ContainsFunc(runs, func(r board.Run) bool { return r.Command == command && r.OK() })
}

func failsOn(runs []board.Run, command string) bool {
	return slices.ContainsFunc(runs, func(r board.Run) bool { return r.Command == command && !r.OK() })
}

// BeginTrial waits until the hub is working on the board, and says how to test a candidate.
func (h *Hub) BeginTrial(ctx context.Context, c board.Candidate) (t stage.Trial, err error) {
	if l, lent := h.loans.find(c.Board, c.To); lent && c.From == "" {
		return l.trial, nil
	}
	if err := h.awaitDuty(ctx, c.Board); err != nil {
		return t, err
	}
	b, repo, err := h.load(ctx, c.Board)
	if err != nil {
		return t, err
	}
	checks, err := h.owed(ctx, b, repo, c)
	t = stage.Trial{Site: site(b, checks), Purpose: "queue", Commit: c.To, Patient: len(c.Merged) == 1}
	if err == nil {
		t.Grants, err = h.Store.Grants(ctx, b.ID)
	}
	return t, err
}

// FinishTrial remembers what the checks said of a tree, beside those that it had already passed.
func (h *Hub) FinishTrial(ctx context.Context, t stage.Trial, runs []board.Run) error {
	if l, lent := h.loans.find(t.Board, t.Commit); lent && l.trial.Purpose == t.Purpose {
		select {
		case l.runs <- runs:
		default: // it has them already
		}
		return nil
	}
	b, repo, err := h.load(ctx, t.Board)
	if err != nil {
		return err
	}
	tree, err := repo.Tree(ctx, t.Commit)
	if err != nil {
		return err
	}
	earlier, err := h.Store.Trial(ctx, b.ID, tree)
	if err != nil {
		return err
	}
	runs = slices.Concat(slices.DeleteFunc(earlier, func(r board.Run) bool { return !r.OK() }), runs)
	for i := range runs {
		if runs[i].OK() {
			runs[i].Output = board.Clip(runs[i].Output, 2000)
		}
	}
	return h.Store.PutTrial(ctx, store.Trial{Board: b.ID, Tree: tree, Runs: runs})
}
