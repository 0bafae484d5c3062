package hub

import (
	"context"

	"baton/board"
)

// delegate adds an outside agent's tasks. What the user loosened for their own tasks is not lent to it.
func (h *Hub) delegate(ctx context.Context, b board.Board, tasks []board.Task) error {
	config, err := h.Configure(b.Repo)
	if err != nil {
		return invalid(err)
	}
	planning, err := h.Store.Record(ctx, b.ID, board.PlanTask)
	if err != nil && board.CodeOf(err) != board.NotFound {
		return err
	}
	grants, unread := h.Store.Grants(ctx, b.ID)
	switch looser := b.Rules.Beyond(config.Rules); {
	case unread != nil:
		return unread
	case len(grants) > 0 || config.Unfiltered != "":
		return board.Errorf(board.Conflict, "the user has allowed board %s more than their config does, so only they can add to it; start another board", b.ID)
	case looser != "":
		return board.Errorf(board.Conflict, "board %s runs with %s, so only the user can add to it; start another board", b.ID, looser)
	case b.Tip.Red:
		return board.Errorf(board.Conflict, "board %s is red, and its check gates nothing, so only the user can add to it", b.ID)
	case err == nil && !planning.State.Final():
		return board.Errorf(board.Conflict, "board %s is still being planned; add to it once the user has approved its tasks", b.ID)
	}
	return h.amend(ctx, b, board.ActAdd, board.Specs(tasks))
}
