package engine

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/durationpb"
)

func hang(ctx context.Context) (int32, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

func fail(context.Context) (int32, error) { return 0, errors.New("try later") }

// awaitActivity waits until the workflow's one activity is in this state and attempt.
func awaitActivity(t *testing.T, e *Engine, id string, state enumspb.PendingActivityState, attempt int32) {
	t.Helper()
	eventually(t, func() bool {
		a := pendingActivity(t, e, id)
		return a.GetState() == state && a.GetAttempt() == attempt
	})
}

func pendingActivity(t *testing.T, e *Engine, id string) *workflowpb.PendingActivityInfo {
	state, _ := e.Client.DescribeWorkflowExecution(t.Context(), id, "")
	if len(state.GetPendingActivities()) == 0 {
		return nil
	}
	return state.PendingActivities[0]
}

func recovered(t *testing.T, dir, id string) *Engine {
	t.Helper()
	e := crash(t, dir)
	for range 2 {
		require.NoError(t, e.Recover(testContext(t), []string{id}))
	}
	work(t, e, attempt)
	return e
}

func TestRecoverStartedActivity(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := start(t, dir)
	work(t, e, hang)
	launch(t, e, "w", oneStep)
	awaitActivity(t, e, "w", enumspb.PENDING_ACTIVITY_STATE_STARTED, 1)
	assert.EqualValues(t, 2, result(t, recovered(t, dir, "w"), "w"))

	ctx := testContext(t)
	require.NoError(t, e.Client.CancelWorkflow(ctx, "w", ""))
	awaitActivity(t, e, "w", enumspb.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED, 1)
	err := recovered(t, dir, "w").Client.GetWorkflow(ctx, "w", "").Get(ctx, nil)
	assert.True(t, temporal.IsCanceledError(err), err)
}

func TestRecoverActivityInBackoff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := start(t, dir)
	work(t, e, fail)
	launch(t, e, "w", oneStep)
	awaitActivity(t, e, "w", enumspb.PENDING_ACTIVITY_STATE_SCHEDULED, 2)
	assert.EqualValues(t, 2, result(t, recovered(t, dir, "w"), "w"), "attempts keep their numbers")
}

// takeWorkflowTask acts as a worker that is about to die.
func takeWorkflowTask(t *testing.T, e *Engine, from *taskqueuepb.TaskQueue) []byte {
	t.Helper()
	task, err := e.Client.WorkflowService().PollWorkflowTaskQueue(testContext(t),
		&workflowservice.PollWorkflowTaskQueueRequest{Namespace: e.Namespace, TaskQueue: from})
	require.NoError(t, err)
	require.NotEmpty(t, task.TaskToken)
	return task.TaskToken
}

// This pins the server's internal token format.
func TestRecoverStartedWorkflowTask(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := start(t, dir)
	launch(t, e, "w", oneStep)
	takeWorkflowTask(t, e, &taskqueuepb.TaskQueue{Name: queue})
	assert.EqualValues(t, 1, result(t, recovered(t, dir, "w"), "w"))

	// A second attempt is not in the history, and must be found all the same.
	require.NoError(t, e.Recover(testContext(t), []string{"w"}))
	takeWorkflowTask(t, e, &taskqueuepb.TaskQueue{Name: queue})
	assert.EqualValues(t, 1, result(t, recovered(t, dir, "w"), "w"))
}

func TestRecoverTaskInStickyQueue(t *testing.T) {
	t.Parallel()
	ctx, dir := testContext(t), t.TempDir()
	e := start(t, dir)
	service := e.Client.WorkflowService()
	sticky := &taskqueuepb.TaskQueue{Name: "dead worker", Kind: enumspb.TASK_QUEUE_KIND_STICKY, NormalName: queue}
	stick := func(token []byte) {
		_, err := service.RespondWorkflowTaskCompleted(ctx, &workflowservice.RespondWorkflowTaskCompletedRequest{
			Namespace: e.Namespace, TaskToken: token,
			StickyAttributes: &taskqueuepb.StickyExecutionAttributes{WorkerTaskQueue: sticky, ScheduleToStartTimeout: durationpb.New(never)},
		})
		require.NoError(t, err)
	}
	launch(t, e, "w", signalled)
	stick(takeWorkflowTask(t, e, &taskqueuepb.TaskQueue{Name: queue}))

	// The queue takes tasks only while it has had a poller lately.
	polling, hangUp := context.WithCancel(ctx)
	go func() {
		_, _ = service.PollWorkflowTaskQueue(polling, &workflowservice.PollWorkflowTaskQueueRequest{Namespace: e.Namespace, TaskQueue: sticky, Identity: "dead"})
	}()
	eventually(t, func() bool {
		state, _ := service.DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{Namespace: e.Namespace, TaskQueue: sticky})
		return len(state.GetPollers()) > 0
	})
	hangUp()
	require.NoError(t, e.Client.SignalWorkflow(ctx, "w", "", "go", 5))
	eventually(t, func() bool { // history has handed the task over and forgotten it
		var left int
		return e.server.db.QueryRow("SELECT count(*) FROM transfer_tasks").Scan(&left) == nil && left == 0
	})
	assert.EqualValues(t, 5, result(t, recovered(t, dir, "w"), "w"))
}
