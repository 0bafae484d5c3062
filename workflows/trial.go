package workflows

import (
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// Trial has a runner test a commit for a hub that does no work itself. The result goes to the hub.
func Trial(ctx workflow.Context, c board.Candidate) error {
	return start(ctx, contract.StageQueue, contract.TestMerge, c).Get(ctx, nil)
}
