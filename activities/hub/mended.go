package hub

import (
	"context"

	"baton/board"
)

// retryTroubled has every task that the machine failed try again. One full disk stops many, and
// whoever resumes the board has mended it for all.
func (h *Hub) retryTroubled(ctx context.Context, b board.Board) error {
	asks, err := h.Store.OpenAsks(ctx, b.ID)
	for _, ask := range asks {
		if ask.Kind != board.AskTrouble {
			continue
		}
		err := h.answer(ctx, b, board.Command{Action: board.ActApprove, Task: ask.Task, Ask: ask.ID})
		if err != nil && board.CodeOf(err) != board.Conflict { // someone else has seen to it
			return err
		}
	}
	return err
}
