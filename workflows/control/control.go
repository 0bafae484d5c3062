// Package control is the typed client through which a hub reaches its workflows.
package control

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"baton/activities/contract"
	"baton/board"
)

// Client starts and steers boards.
type Client struct{ Temporal client.Client }

// Start starts the workflow of a board that has just been stored.
func (c Client) Start(ctx context.Context, id string) error {
	options := boardOptions(id)
	options.WorkflowIDConflictPolicy = enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING // left by a removed board of the same name
	if _, err := c.Temporal.ExecuteWorkflow(ctx, options, contract.BoardWorkflow, contract.BoardInput{Board: id}); err != nil {
		return fmt.Errorf("start board %s: %w", id, err)
	}
	return nil
}

// Reconcile has an open board publish all its rows and look for lost tasks. If its workflow
// was never started, or was terminated, a new one goes on from what the store holds.
func (c Client) Reconcile(ctx context.Context, id string) error {
	_, err := c.Temporal.SignalWithStartWorkflow(ctx, contract.BoardID(id), contract.ReconcileSignal, nil,
		boardOptions(id), contract.BoardWorkflow, contract.BoardInput{Board: id})
	if err != nil {
		return fmt.Errorf("reconcile board %s: %w", id, err)
	}
	return nil
}

func boardOptions(id string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{ID: contract.BoardID(id), TaskQueue: contract.HubQueue}
}

// Steer gives a board an order, and returns once the store shows its effect.
func (c Client) Steer(ctx context.Context, id string, order board.Order) error {
	handle, err := c.Temporal.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: contract.BoardID(id), UpdateName: contract.SteerUpdate, Args: []any{order},
		WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = handle.Get(ctx, nil)
	}
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return board.Errorf(board.Conflict, "board %s has ended, or its workflow was terminated; if it is still open, resume it", id)
	}
	return refusal(err)
}

// refusal finds a board's refusal in what Temporal made of it.
func refusal(err error) error {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if failure, ok := errors.AsType[*temporal.ApplicationError](cause); ok {
			switch code := board.Code(failure.Type()); code {
			case board.Invalid, board.NotFound, board.Conflict:
				return &board.Error{Code: code, Message: failure.Message()}
			}
		}
	}
	return err
}
