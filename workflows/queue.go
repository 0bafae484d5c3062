package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// MergeQueue is the only thing that moves a board's branch. It merges a batch of tasks, tests
// the result, and lands it or looks for the culprit.
func MergeQueue(ctx workflow.Context, in contract.QueueInput) error {
	q := &queueRun{
		QueueInput: in,
		requests:   workflow.GetSignalChannel(ctx, contract.TicketSignal),
		stops:      workflow.GetSignalChannel(ctx, contract.StopSignal),
	}
	return q.run(ctx)
}

type queueRun struct {
	contract.QueueInput
	requests, stops workflow.ReceiveChannel
	sent            []workflow.Future // verdicts on their way
	testing         []board.Ticket    // the batch whose checks are running
	cancelTest      workflow.CancelFunc
}

func (q *queueRun) run(ctx workflow.Context) error {
	for {
		if err := workflow.Await(ctx, func() bool { return len(q.Queue.Tickets)+q.requests.Len()+q.stops.Len() > 0 }); err != nil {
			return err
		}
		if q.stops.ReceiveAsync(nil) {
			return nil
		}
		if q.receive(ctx); len(q.Queue.Tickets) > 0 {
			if err := q.land(ctx); err != nil {
				return err
			}
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return q.rollOver(ctx)
		}
	}
}

func (q *queueRun) rollOver(ctx workflow.Context) error {
	for q.receive(ctx); len(q.sent) > 0; q.receive(ctx) {
		settle(ctx, q.sent)
		q.sent = nil
	}
	if q.stops.ReceiveAsync(nil) {
		return nil
	}
	return workflow.NewContinueAsNewError(ctx, contract.QueueWorkflow, q.QueueInput)
}

// receive takes in the tickets that have come and gone. A ticket that is no longer in line
// has had its verdict, and the task heeds the first.
func (q *queueRun) receive(ctx workflow.Context) {
	for {
		var r contract.Request
		if !q.requests.ReceiveAsync(&r) {
			return
		}
		if !r.Withdraw {
			q.Queue.Add(r.Ticket)
			continue
		}
		q.Queue.Remove(r.Task)
		if slices.ContainsFunc(q.testing, q.withdrawn) {
			q.abandon(ctx)
		}
		settle(ctx, q.sent)
		q.sent = nil
		q.reply(ctx, r.Ticket, board.Outcome{Kind: board.Stopped})
	}
}

// abandon gives up the test that is under way, and ends its commands.
func (q *queueRun) abandon(ctx workflow.Context) {
	q.cancelTest()
	q.testing = nil
	_ = onHub(ctx, contract.StopTest, q.Board, nil) // the next test ends them too
}

// land tries the next batch.
func (q *queueRun) land(ctx workflow.Context) error {
	var c board.Candidate
	batch := q.Queue.Batch()
	if err := local(ctx, contract.Merge, contract.QueueInput{Board: q.Board, Queue: board.Queue{Tickets: batch}}, &c); err != nil {
		return q.ask(ctx, batch, err)
	}
	for _, t := range c.Conflicted {
		q.Queue.Remove(t.Task)
		q.reply(ctx, t, board.Outcome{Kind: board.Conflicted})
	}
	if len(c.Merged) == 0 {
		return nil
	}
	switch passed, whole, err := q.test(ctx, c); {
	case !whole:
		return nil
	case err != nil:
		return q.ask(ctx, c.Tickets(), err)
	case passed:
		return q.advance(ctx, c)
	case q.Queue.Fail(c.Tickets()):
		return q.turnAway(ctx, contract.Fate{Tickets: c.Tickets(), Outcome: board.MergeFailed, Commit: c.To})
	}
	return nil
}

// test runs the checks on a candidate. It gives up, with whole false, if one of its tasks withdraws.
func (q *queueRun) test(ctx workflow.Context, c board.Candidate) (passed, whole bool, err error) {
	if !c.Test {
		return true, true, nil
	}
	testCtx, cancel := workflow.WithCancel(ctx)
	running := start(testCtx, contract.StageQueue, contract.TestMerge, c)
	q.testing, q.cancelTest = c.Tickets(), cancel
	defer func() { q.testing = nil }()
	for !running.IsReady() {
		if err := workflow.Await(ctx, func() bool { return running.IsReady() || q.requests.Len() > 0 }); err != nil {
			return false, true, err
		}
		if q.receive(ctx); slices.ContainsFunc(c.Tickets(), q.withdrawn) {
			cancel()
			return false, false, nil
		}
	}
	err = running.Get(ctx, &passed)
	return passed, true, err
}

// withdrawn also holds of a ticket whose workflow was replaced: its verdict would reach nobody.
func (q *queueRun) withdrawn(t board.Ticket) bool {
	return !slices.ContainsFunc(q.Queue.Tickets, func(other board.Ticket) bool { return other.Task == t.Task && other.Attempt == t.Attempt })
}

func (q *queueRun) advance(ctx workflow.Context, c board.Candidate) error {
	if err := onHub(ctx, contract.Advance, c, nil); err != nil {
		return q.ask(ctx, c.Tickets(), err)
	}
	q.Queue.Pass(c.Tickets())
	for _, m := range c.Merged {
		q.reply(ctx, m.Ticket, board.Outcome{Kind: board.Passed, Commit: m.Commit})
	}
	return nil
}

// ask has a person look at tickets that the machine could not land.
func (q *queueRun) ask(ctx workflow.Context, tickets []board.Ticket, err error) error {
	fate := contract.Fate{Tickets: tickets, Outcome: board.Asked, Trouble: err.Error()}
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		fate.Trouble = cause.Message()
	}
	return q.turnAway(ctx, fate)
}

// turnAway sends tickets back to their tasks, with the evidence stored first.
func (q *queueRun) turnAway(ctx workflow.Context, fate contract.Fate) error {
	fate.Board = q.Board
	if err := onHub(ctx, contract.RecordFate, fate, nil); err != nil {
		return err
	}
	for _, t := range fate.Tickets {
		q.Queue.Remove(t.Task)
		q.reply(ctx, t, board.Outcome{Kind: fate.Outcome})
	}
	return nil
}

func (q *queueRun) reply(ctx workflow.Context, t board.Ticket, outcome board.Outcome) {
	q.sent = append(q.sent, signal(ctx, contract.TaskID(q.Board, t.Task, t.Attempt), contract.VerdictSignal, contract.Verdict{N: t.N, Outcome: outcome}))
}
