package control

import (
	"context"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"baton/activities/contract"
)

// Nudge has a chat look at its turns, and starts its workflow if it has none.
func (c Client) Nudge(ctx context.Context, id string) error {
	options := client.StartWorkflowOptions{ID: contract.ChatID(id), TaskQueue: contract.HubQueue}
	if _, err := c.Temporal.SignalWithStartWorkflow(ctx, options.ID, contract.NudgeSignal, nil, options, contract.ChatWorkflow, id); err != nil {
		return fmt.Errorf("wake chat %s: %w", id, err)
	}
	return nil
}

// ReviveChat starts a chat's workflow unless it is running. It adds nothing to the history of one that is.
func (c Client) ReviveChat(ctx context.Context, id string) error {
	options := client.StartWorkflowOptions{ID: contract.ChatID(id), TaskQueue: contract.HubQueue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	if _, err := c.Temporal.ExecuteWorkflow(ctx, options, contract.ChatWorkflow, id); err != nil {
		return fmt.Errorf("revive chat %s: %w", id, err)
	}
	return nil
}
