package hub

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"baton/activities/git"
	"baton/activities/stage"
	"baton/board"
)

// Append stores a journal entry.
func (h *Hub) Append(ctx context.Context, c board.Claim, e board.Entry) error {
	err := h.Store.Append(ctx, c, e)
	if err == nil {
		h.Show(c.StageID, stage.Sight{})
	}
	return err
}

// Admit says whether a worker may call its model, and what it must hear first.
func (h *Hub) Admit(ctx context.Context, c board.Claim) (a stage.Admission, err error) {
	if err := h.Store.Holds(ctx, c); err != nil {
		return a, err
	}
	b, err := h.Store.Board(ctx, c.Board)
	if err != nil {
		return a, err
	}
	a.Limits = b.Limits
	if a.Yield, err = h.yield(ctx, b, true); err != nil {
		return a, err
	}
	if a.Messages, err = h.Store.Inbox(ctx, c.Board, c.Task); err != nil {
		return a, err
	}
	a.Grants, err = h.Store.Grants(ctx, c.Board)
	return a, err
}

// Ask stores what a stage wants from a person, and returns the answer once there is one.
func (h *Hub) Ask(ctx context.Context, ask board.Ask) (*board.Answer, error) {
	return h.Store.Ask(ctx, ask)
}

// Trouble stores why a board is about to pause.
func (h *Hub) Trouble(ctx context.Context, id, trouble string) error {
	return h.Store.SetTrouble(ctx, id, trouble)
}

// Finish adds to a result what the hub sees for itself, and stores it.
func (h *Hub) Finish(ctx context.Context, c board.Claim, r board.Result) (board.Outcome, error) {
	switch s, err := h.Store.Stage(ctx, c.StageID); {
	case err != nil:
		return board.Outcome{}, err
	case s.Kind == board.StageConfirm && r.Outcome.Kind != board.Stopped:
		return board.Outcome{}, board.Errorf(board.Invalid, "only a person can end stage %s", c.StageID)
	case s.Kind != board.StageWork && r.Outcome.Kind == board.Passed:
		if err := h.heed(ctx, c.StageID, &r); err != nil {
			return board.Outcome{}, err
		}
	}
	return h.finish(ctx, c, r)
}

// heed sends a task back to work if the user has said something that no worker has heard.
func (h *Hub) heed(ctx context.Context, id board.StageID, r *board.Result) error {
	unread, err := h.Store.Inbox(ctx, id.Board, id.Task)
	if err != nil || len(unread) == 0 {
		return err
	}
	b, err := h.Store.Board(ctx, id.Board)
	record, unknown := h.Store.Record(ctx, id.Board, id.Task)
	if b.Kind == board.KindBoard && record.Mode != "" {
		r.Outcome.Kind, r.Reason = board.Rejected, "The user has sent a message since the last handoff."
	}
	return errors.Join(err, unknown)
}

func (h *Hub) finish(ctx context.Context, c board.Claim, r board.Result) (board.Outcome, error) {
	slog.InfoContext(ctx, "stage ended", "stage", c.String(), "outcome", r.Outcome.Kind)
	record, err := h.Store.Record(ctx, c.Board, c.Task)
	if err != nil {
		return board.Outcome{}, err
	}
	card := record.Flags
	if r.Outcome.Work != (board.Work{}) {
		if err := h.observe(ctx, c.StageID, &r); err != nil {
			return board.Outcome{}, err
		}
		card = nil
	}
	for _, flag := range r.Flags {
		if !slices.Contains(card, flag) {
			card = append(card, flag)
		}
	}
	defer h.feed.send(board.Event{Board: c.Board, Task: c.Task})
	return r.Outcome, h.Store.FinishStage(ctx, c, r, card)
}

// observe notes the files that a task's work changes, and what among them needs a second look.
func (h *Hub) observe(ctx context.Context, id board.StageID, r *board.Result) error {
	work := r.Outcome.Work
	if work.Empty() {
		return nil
	}
	b, repo, err := h.load(ctx, id.Board)
	if err != nil {
		return err
	}
	spec, err := h.Store.Spec(ctx, id.Board, id.Task)
	if err != nil {
		return err
	}
	diff, err := repo.Diff(ctx, work.Base, work.Head, stage.PatchLimit)
	if err != nil {
		return err
	}
	for _, c := range diff.Changes {
		r.Files = append(r.Files, c.Path)
	}
	r.Flags = append(r.Flags, board.Flags(spec.Task, b.Rules.Check, changes(diff.Changes), diff.Patch)...)
	keys, err := repo.PrivateKeys(ctx, git.Work(work))
	for _, path := range keys {
		r.Flags = append(r.Flags, board.SecretFlag(path))
	}
	r.Outcome.Sensitive = slices.ContainsFunc(r.Flags, board.Flag.Sensitive)
	return err
}
