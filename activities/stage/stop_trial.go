package stage

import (
	"context"
	"errors"
	"strings"
)

// StopTest ends the checks that a board's merge queue is running. With none it does nothing.
// Their workspace goes with the next trial, or with the board.
func (r *Runner) StopTest(ctx context.Context, boardID string) error {
	purpose := boardID + "//queue/"
	_, done := r.turns.take(ctx, purpose)
	defer done()
	groups, err := r.Sandbox.Groups()
	for _, group := range groups {
		if strings.HasPrefix(group, purpose) {
			err = errors.Join(err, r.Sandbox.Release(group))
		}
	}
	return err
}
