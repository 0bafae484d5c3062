package host

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"baton/board"
	"baton/workflows/control"
)

// reviveEvery is how soon a hub notices that a board's workflow was terminated.
const reviveEvery = 5 * time.Second

// revive keeps a workflow behind every open board, as each board does for its tasks and its queue.
func (p *process) revive(ctx context.Context, workflows control.Client) (stop func() error) {
	return inBackground(ctx, func(ctx context.Context) {
		for tick := time.Tick(reviveEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			boards, err := p.Store.OpenBoards(ctx)
			for _, b := range boards {
				if b.Kind != board.KindChat {
					err = errors.Join(err, workflows.Revive(ctx, b.ID))
				} else if b.State == board.Running {
					err = errors.Join(err, workflows.ReviveChat(ctx, b.ID))
				}
			}
			if err != nil && ctx.Err() == nil {
				slog.Warn("look for terminated boards", "error", err)
			}
		}
	})
}
