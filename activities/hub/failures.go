package hub

import (
	"context"
	"fmt"
	"strings"
	"time"

	"baton/board"
	"baton/modes"
)

const recentFailures, failureBudget = 5, 4 << 10

// assignFailures gives a worker that has diagnostics what has lately gone wrong in its project.
func (h *Hub) assignFailures(ctx context.Context, e *errand) error {
	if !e.Gate.Offers(modes.Diagnostics) {
		return nil
	}
	stages, err := h.Store.Failures(ctx, e.board.Project, recentFailures)
	for _, s := range stages {
		var text strings.Builder
		fmt.Fprintf(&text, "%s, board %s, task %s, %s stage: %s. %s\n", s.Ended.UTC().Format(time.DateTime+" MST"), s.Board, s.Task, s.Kind, s.Result.Outcome.Kind.Words(), s.Result.Reason)
		for _, flag := range s.Result.Flags {
			if flag.Kind == board.FlagHost {
				fmt.Fprintln(&text, flag.Text)
			}
		}
		e.Failures = append(e.Failures, board.Clip(strings.TrimSpace(text.String()+outputs(s.Result.Runs)), failureBudget))
	}
	return err
}
