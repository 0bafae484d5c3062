package control

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"baton/activities/contract"
)

// Revive starts a board's workflow again if it ended before its time.
func (c Client) Revive(ctx context.Context, id string) error {
	described, err := c.Temporal.DescribeWorkflowExecution(ctx, contract.BoardID(id), "")
	if _, never := errors.AsType[*serviceerror.NotFound](err); never {
		return nil
	}
	switch described.GetWorkflowExecutionInfo().GetStatus() {
	case enums.WORKFLOW_EXECUTION_STATUS_TERMINATED, enums.WORKFLOW_EXECUTION_STATUS_FAILED, enums.WORKFLOW_EXECUTION_STATUS_CANCELED:
		return c.Reconcile(ctx, id)
	}
	return err
}
