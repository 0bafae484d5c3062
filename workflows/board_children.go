package workflows

import (
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// reconcileEvery is how soon a board notices that a workflow from an earlier run is gone.
const reconcileEvery = time.Minute

func (b *boardRun) taskID(n board.Node) string { return contract.TaskID(b.Board, n.ID, n.Attempt) }

// dispatch starts, resumes and stops tasks, and waits until each has heard.
func (b *boardRun) dispatch(ctx workflow.Context, start, resume []board.Node) {
	var sent []workflow.Future
	for _, n := range start {
		sent = append(sent, b.startChild(ctx, b.taskID(n), contract.TaskWorkflow, contract.TaskInput{Board: b.Board, Task: n.ID, Attempt: n.Attempt}))
	}
	for _, n := range resume {
		sent = append(sent, signal(ctx, b.taskID(n), contract.GoSignal, nil))
	}
	for _, n := range b.toStop {
		sent = append(sent, signal(ctx, b.taskID(n), contract.StopSignal, nil))
	}
	b.toStop = nil
	if !settle(ctx, sent) {
		b.doubt = true
	}
}

// startChild starts a workflow that outlives this run of the board, and returns the future of its start.
func (b *boardRun) startChild(ctx workflow.Context, id, kind string, in any) workflow.Future {
	child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
	}), kind, in)
	workflow.Go(ctx, func(ctx workflow.Context) {
		if child.Get(ctx, nil) != nil {
			b.doubt = true
		}
	})
	return child.GetChildWorkflowExecution()
}

// startQueue starts the merge queue, and has any task that was in an earlier one join it.
func (b *boardRun) startQueue(ctx workflow.Context) {
	sent := []workflow.Future{b.startChild(ctx, contract.QueueID(b.Board), contract.QueueWorkflow, contract.QueueInput{Board: b.Board})}
	settle(ctx, sent)
	for _, n := range b.Schedule.Live() {
		sent = append(sent, signal(ctx, b.taskID(n), contract.ResendSignal, nil))
	}
	settle(ctx, sent)
}

// adopt repeats to the tasks of a terminated workflow what it may not have lived to tell them.
func (b *boardRun) adopt(ctx workflow.Context) {
	var active []board.Node
	for _, n := range b.Schedule.Live() {
		if n.Stopping != "" {
			b.toStop = append(b.toStop, n)
		} else if n.Active() {
			active = append(active, n)
		}
	}
	b.dispatch(ctx, nil, active)
}

// watch raises a doubt now and then, for as long as tasks are under way.
func (b *boardRun) watch(ctx workflow.Context) {
	if b.watching || !slices.ContainsFunc(b.Schedule.Nodes, board.Node.Active) {
		return
	}
	b.watching = true
	workflow.Go(ctx, func(ctx workflow.Context) {
		b.doubt = workflow.Sleep(ctx, reconcileEvery) == nil || b.doubt
		b.watching = false
	})
}

// reconcile hears the tasks and, if in doubt, replaces the workflows that ended without a word.
func (b *boardRun) reconcile(ctx workflow.Context) error {
	if !b.doubt {
		b.hear(ctx)
		return nil
	}
	b.doubt = false
	live, ids := b.Schedule.Live(), []string{contract.QueueID(b.Board)}
	for _, n := range live {
		ids = append(ids, b.taskID(n))
	}
	var closed []string
	if err := onHub(ctx, contract.FindClosed, ids, &closed); err != nil {
		return err
	}
	b.hear(ctx) // a task that ended in good order sent its last update before it closed
	for _, n := range live {
		if slices.Contains(closed, b.taskID(n)) {
			b.Schedule.Lose(n.ID, n.Attempt)
		}
	}
	if slices.Contains(closed, ids[0]) {
		b.startQueue(ctx)
	}
	return nil
}
