// Package workflows sequences a board's work on Temporal. The rules are in package board, and
// all I/O is in activities.
//
// Open workflows are replayed by later builds. A change to the commands that one issues, or to
// their order, needs workflow.GetVersion.
package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// Register adds every workflow to a worker or a replayer.
func Register(r interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}) {
	r.RegisterWorkflowWithOptions(Board, workflow.RegisterOptions{Name: contract.BoardWorkflow})
	r.RegisterWorkflowWithOptions(Task, workflow.RegisterOptions{Name: contract.TaskWorkflow})
	r.RegisterWorkflowWithOptions(Chat, workflow.RegisterOptions{Name: contract.ChatWorkflow})
	r.RegisterWorkflowWithOptions(MergeQueue, workflow.RegisterOptions{Name: contract.QueueWorkflow})
	r.RegisterWorkflowWithOptions(Trial, workflow.RegisterOptions{Name: contract.TrialWorkflow})
}

// untilItWorks retries for ever. An activity fails only while the machine is broken; a
// refusal is marked as not worth retrying.
var untilItWorks = &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 10 * time.Second}

const noLimit = 365 * 24 * time.Hour

// local runs a quick activity inside the workflow task. A crash can undo its result but not its effect.
func local(ctx workflow.Context, name string, in, out any) error {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: 10 * time.Minute, RetryPolicy: untilItWorks})
	return workflow.ExecuteLocalActivity(ctx, name, in).Get(ctx, out)
}

// onHub runs an activity whose input is in the history before it has any effect.
func onHub(ctx workflow.Context, name string, in, out any) error {
	return start(ctx, contract.HubQueue, name, in).Get(ctx, out)
}

// start begins an activity that may take any time, as long as it shows signs of life.
func start(ctx workflow.Context, queue, name string, in any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           queue,
		StartToCloseTimeout: noLimit,
		HeartbeatTimeout:    contract.HeartbeatTimeout,
		RetryPolicy:         untilItWorks,
	}), name, in)
}

// offer is start for a queue that one runner polls: it fails soon, and once, if that runner is full or gone.
func offer(ctx workflow.Context, queue, name string, in any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              queue,
		ScheduleToStartTimeout: 2 * time.Second,
		StartToCloseTimeout:    noLimit,
		HeartbeatTimeout:       contract.HeartbeatTimeout,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	}), name, in)
}

// version orders a row that is published now after all that this workflow published before,
// including rows from a workflow task that a crash undid.
func version(ctx workflow.Context, run int) board.Version {
	return board.NewVersion(run, workflow.GetInfo(ctx).GetCurrentHistoryLength())
}

// signal sends to the present run of another workflow.
func signal(ctx workflow.Context, id, name string, arg any) workflow.Future {
	return workflow.SignalExternalWorkflow(ctx, id, "", name, arg)
}

// settle waits for every future, and reports whether all succeeded.
func settle(ctx workflow.Context, futures []workflow.Future) (ok bool) {
	ok = true
	for _, f := range futures {
		ok = f.Get(ctx, nil) == nil && ok
	}
	return ok
}

// refusal turns a board's refusal into an error whose code survives the trip to the client.
func refusal(err error) error {
	if refused, ok := errors.AsType[*board.Error](err); ok {
		return temporal.NewNonRetryableApplicationError(refused.Message, string(refused.Code), nil)
	}
	return err
}
