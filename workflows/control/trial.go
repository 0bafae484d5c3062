package control

import (
	"context"
	"crypto/rand"
	"fmt"

	"go.temporal.io/sdk/client"

	"baton/activities/contract"
	"baton/board"
)

// Try returns once a runner has tested a commit.
func (c Client) Try(ctx context.Context, candidate board.Candidate) error {
	options := client.StartWorkflowOptions{ID: "trial/" + candidate.Board + "/" + rand.Text(), TaskQueue: contract.HubQueue}
	run, err := c.Temporal.ExecuteWorkflow(ctx, options, contract.TrialWorkflow, candidate)
	if err == nil {
		err = run.Get(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("run the check on a runner: %w", err)
	}
	return nil
}
