package workflows

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
	"baton/workflows/control"
)

// run is one run of a workflow, with stand-ins for all that it reaches.
type run struct {
	*testsuite.TestWorkflowEnvironment
	sent []sent
}

type sent struct {
	to, name string
	arg      any
}

var silence = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

func newRun() *run {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(silence)
	r := &run{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment()}
	r.SetDetachedChildWait(false).SetTestTimeout(time.Minute)
	return r
}

func (r *run) execute(flow, in any) {
	r.OnSignalExternalWorkflow(mock.Anything, mock.Anything, mock.Anything, mock.Anything, mock.Anything).Return(func(_, to, _, name string, arg any) error {
		r.sent = append(r.sent, sent{to, name, arg})
		return nil
	})
	r.ExecuteWorkflow(flow, in)
}

func stub[In, Out any](r *run, name string, op func(In) Out) {
	r.RegisterActivityWithOptions(func(_ context.Context, in In) (Out, error) { return op(in), nil }, activity.RegisterOptions{Name: name})
}

// carried is the input with which the run continued as new.
func carried[In any](t *testing.T, r *run) (in In) {
	t.Helper()
	next, continued := errors.AsType[*workflow.ContinueAsNewError](r.GetWorkflowError())
	require.True(t, continued, "the run ended with %v", r.GetWorkflowError())
	require.NoError(t, control.Converter().FromPayloads(next.Input, &in))
	return in
}

func TestATaskGoesOnFromItsNextStage(t *testing.T) {
	t.Parallel()
	var stages []board.StageKind
	var versions []board.Version
	another := func() *run {
		r := newRun()
		stub(r, contract.PublishTask, func(row contract.TaskRow) bool { versions = append(versions, row.Version); return true })
		stub(r, contract.RunStage, func(in contract.StageInput) board.Outcome {
			stages = append(stages, in.Kind)
			return board.Outcome{Kind: board.Passed}
		})
		return r
	}
	first := another()
	stub(first, contract.LoadTask, func(in contract.TaskInput) contract.TaskInput {
		in.Run, in.Route = 1, board.Route{Mode: "coder", Check: true, Review: true}
		in.Progress = in.Route.Start(board.Progress{}, nil)
		return in
	})
	first.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) { first.SetContinueAsNewSuggested(true) })
	first.execute(Task, contract.TaskInput{Board: "x", Task: "a", Attempt: 1})
	assert.Empty(t, first.sent)

	second, last := another(), len(versions)-1
	second.execute(Task, carried[contract.TaskInput](t, first))
	require.NoError(t, second.GetWorkflowError())
	assert.Equal(t, []board.StageKind{board.StageWork, board.StageCheck, board.StageReview}, stages)
	assert.Greater(t, versions[last+1], versions[last])
	assert.Equal(t, []sent{{"board/x", contract.UpdateSignal, board.Update{Task: "a", Attempt: 1, State: board.Done}}}, second.sent)
}

func TestTheQueueKeepsTicketsThatCameDuringItsLastBatch(t *testing.T) {
	t.Parallel()
	another := func() *run {
		r := newRun()
		stub(r, contract.Advance, func(board.Candidate) bool { return true })
		stub(r, contract.Merge, func(in contract.QueueInput) (c board.Candidate) {
			for _, ticket := range in.Queue.Tickets {
				c.Merged = append(c.Merged, board.Merged{Ticket: ticket, Commit: "of " + ticket.Task})
			}
			return c
		})
		r.SetContinueAsNewSuggested(true)
		return r
	}
	ticket := func(task string) board.Ticket { return board.Ticket{Task: task, Attempt: 1, N: 2} }
	landed := func(task string) []sent {
		return []sent{{contract.TaskID("x", task, 1), contract.VerdictSignal, contract.Verdict{N: 2, Outcome: board.Outcome{Kind: board.Passed, Commit: "of " + task}}}}
	}
	first := another()
	first.SetOnActivityStartedListener(func(*activity.Info, context.Context, converter.EncodedValues) {
		first.SignalWorkflow(contract.TicketSignal, contract.Request{Ticket: ticket("b")})
	})
	first.execute(MergeQueue, contract.QueueInput{Board: "x", Queue: board.Queue{Tickets: []board.Ticket{ticket("a")}}})
	assert.Equal(t, landed("a"), first.sent)

	second := another()
	second.execute(MergeQueue, carried[contract.QueueInput](t, first))
	assert.Equal(t, landed("b"), second.sent)
	assert.Empty(t, carried[contract.QueueInput](t, second).Queue.Tickets)
}

// boardRig is a board whose tasks each report that they are done as soon as they have started.
type boardRig struct {
	*run
	started []string
	rows    []contract.BoardRows
}

func newBoardRig() *boardRig {
	r := &boardRig{run: newRun()}
	stub(r.run, contract.PublishBoard, func(rows contract.BoardRows) bool { r.rows = append(r.rows, rows); return true })
	stub(r.run, contract.FindClosed, func([]string) []string { return nil })
	stub(r.run, contract.IsRed, func(string) bool { return false })
	stub(r.run, contract.CloseBoard, func(string) bool { return true })
	r.RegisterWorkflowWithOptions(func(workflow.Context, contract.TaskInput) error { return nil }, workflow.RegisterOptions{Name: contract.TaskWorkflow})
	r.SetOnChildWorkflowStartedListener(func(_ *workflow.Info, _ workflow.Context, args converter.EncodedValues) {
		var in contract.TaskInput
		if args.Get(&in) == nil {
			r.started = append(r.started, in.Task)
		}
	})
	r.SetOnLocalActivityStartedListener(func(info *activity.Info, _ context.Context, args []any) {
		rows, _ := args[0].(contract.BoardRows)
		for _, n := range rows.Nodes {
			if n.State == board.Running {
				r.SignalWorkflow(contract.UpdateSignal, board.Update{Task: n.ID, Attempt: n.Attempt, State: board.Done})
			}
		}
	})
	return r
}

func schedule(state board.State, nodes ...board.Node) *board.Schedule {
	return &board.Schedule{Status: board.Status{State: state, Limits: board.Limits{Parallel: 1}}, Nodes: nodes}
}

func TestABoardThatAlwaysHasNewsRollsOver(t *testing.T) {
	t.Parallel()
	first := newBoardRig()
	first.SetContinueAsNewSuggested(true)
	first.execute(Board, contract.BoardInput{Board: "x", Run: 1, Schedule: schedule(board.Running, board.Nodes([]board.Task{{ID: "a"}, {ID: "b"}, {ID: "c"}})...)})
	in := carried[contract.BoardInput](t, first.run)
	assert.Equal(t, []string{"a"}, first.started)
	last := first.rows[len(first.rows)-1]
	assert.Equal(t, []board.Node{{ID: "a", State: board.Done, Attempt: 1}}, last.Nodes, "what it heard last is in the store")

	second := newBoardRig()
	second.execute(Board, in)
	require.NoError(t, second.GetWorkflowError())
	assert.Equal(t, []string{"b", "c"}, second.started)
	assert.Greater(t, second.rows[0].Version, last.Version)
	assert.Equal(t, board.Done, second.rows[len(second.rows)-1].Status.State)
}

// order gives the board an order, and returns where its answer will be.
func (r *boardRig) order(o board.Order) *error {
	answer := new(errors.New("no answer"))
	r.UpdateWorkflow(contract.SteerUpdate, "", &testsuite.TestUpdateCallback{
		OnReject: func(err error) { *answer = err }, OnAccept: func() {}, OnComplete: func(_ any, err error) { *answer = err },
	}, o)
	return answer
}

func TestABoardAnswersAnOrderBeforeItRollsOver(t *testing.T) {
	t.Parallel()
	r := newBoardRig()
	var answer *error
	r.RegisterDelayedCallback(func() {
		r.SetContinueAsNewSuggested(true)
		answer = r.order(board.Order{Action: board.ActPause})
	}, time.Hour)
	r.execute(Board, contract.BoardInput{Board: "x", Run: 1, Schedule: schedule(board.NeedsYou, board.Node{ID: "a", State: board.Failed})})
	assert.Equal(t, board.Paused, carried[contract.BoardInput](t, r.run).Schedule.State)
	assert.NoError(t, *answer)
}

// After a crash the store can show a failure that the board has yet to hear again.
func TestABoardHearsItsTasksBeforeItJudgesAnOrder(t *testing.T) {
	t.Parallel()
	r := newBoardRig()
	var answer *error
	r.RegisterDelayedCallback(func() {
		r.SignalWorkflowSkippingWorkflowTask(contract.UpdateSignal, board.Update{Task: "a", Attempt: 1, State: board.Failed})
		answer = r.order(board.Order{Action: board.ActRetry, Tasks: []string{"a"}})
	}, time.Second)
	r.execute(Board, contract.BoardInput{Board: "x", Run: 1, Schedule: schedule(board.Running, board.Node{ID: "a", State: board.Running, Attempt: 1, Live: true})})
	assert.NoError(t, *answer)
	assert.Equal(t, []string{"a"}, r.started)
}

func TestABoardThatHasEndedIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	r := newBoardRig()
	stub(r.run, contract.LoadBoard, func(id string) contract.BoardInput {
		return contract.BoardInput{Board: id, Run: 2, Schedule: schedule(board.Cancelled, board.Node{ID: "a", State: board.Cancelled})}
	})
	r.execute(Board, contract.BoardInput{Board: "x"})
	require.NoError(t, r.GetWorkflowError())
	assert.Empty(t, r.rows)
}
