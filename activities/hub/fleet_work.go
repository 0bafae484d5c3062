package hub

import (
	"context"
	"io"
	"sync"

	"baton/activities/stage"
	"baton/board"
)

// SendCode writes what a runner that holds the commits in have needs in order to hold want.
func (h *Hub) SendCode(ctx context.Context, out io.Writer, projectID, want string, have []string) error {
	p, err := h.Projects.Existing(ctx, projectID)
	if err != nil {
		return err
	}
	return p.Repo.Bundle(ctx, out, want, have)
}

// TakeWork stores a snapshot that a runner has made. It moves only the task's own saved work.
func (h *Hub) TakeWork(ctx context.Context, c board.Claim, bundle io.Reader) error {
	_, repo, err := h.load(ctx, c.Board)
	if err != nil {
		return err
	}
	head, err := repo.Unbundle(ctx, bundle)
	if err != nil {
		return err
	}
	if err := h.Store.Holds(ctx, c); err != nil {
		return err
	}
	return repo.Save(ctx, c.Board, c.Task, head)
}

// loans are the hub's own trials, such as a preflight, while a runner carries them out.
type loans struct{ sync.Map } // by board and commit

type loan struct {
	trial stage.Trial
	runs  chan []board.Run
}

func (l *loans) find(id, commit string) (loan, bool) {
	found, lent := l.Load([2]string{id, commit})
	if !lent {
		return loan{}, false
	}
	return found.(loan), true
}

// try runs a trial here or, on a hub that does no work itself, on a runner.
func (h *Hub) try(ctx context.Context, t stage.Trial) ([]board.Run, error) {
	if !h.Idle {
		return h.Runner.Try(ctx, t)
	}
	if trouble := h.unstaffed(); trouble != "" {
		return nil, board.Errorf(board.Conflict, "the check cannot run: %s", trouble)
	}
	key, l := [2]string{t.Board, t.Commit}, loan{t, make(chan []board.Run, 1)}
	h.loans.Store(key, l)
	defer h.loans.Delete(key)
	if err := h.Control.Try(ctx, board.Candidate{Board: t.Board, To: t.Commit}); err != nil {
		return nil, err
	}
	select {
	case runs := <-l.runs:
		return runs, nil
	default:
		return nil, board.Errorf(board.Conflict, "the same check is running for another command; try again")
	}
}
