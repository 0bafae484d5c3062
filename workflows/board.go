package workflows

import (
	"math"
	"slices"

	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// Board gives slots to a board's tasks until all have ended, and takes its user's orders.
func Board(ctx workflow.Context, in contract.BoardInput) error {
	b := &boardRun{
		BoardInput: in,
		updates:    workflow.GetSignalChannel(ctx, contract.UpdateSignal),
		reconciles: workflow.GetSignalChannel(ctx, contract.ReconcileSignal),
		amending:   workflow.NewMutex(ctx),
	}
	return b.run(ctx)
}

type boardRun struct {
	contract.BoardInput
	updates, reconciles workflow.ReceiveChannel
	amending            workflow.Mutex // nothing starts while the tasks are being changed

	published board.Status
	orders    int          // taken so far
	served    int          // of those, how many the store shows
	toStop    []board.Node // live tasks that have not been told yet
	doubt     bool         // some workflow of the board may be gone
	watching  bool         // the timer that raises doubt is running
}

func (b *boardRun) run(ctx workflow.Context) error {
	if err := b.open(ctx); err != nil || b.Schedule.State.Final() {
		return err
	}
	for {
		if err := b.step(ctx); err != nil {
			return err
		}
		if b.Schedule.Closing != "" && len(b.Schedule.Live()) == 0 {
			return b.close(ctx)
		}
		if err := b.rollOver(ctx); err != nil {
			return err
		}
		b.watch(ctx)
		if err := b.awaitNews(ctx); err != nil {
			return err
		}
	}
}

// open takes orders from the very start: Temporal rejects one that finds no handler.
func (b *boardRun) open(ctx workflow.Context) error {
	if err := b.amending.Lock(ctx); err != nil {
		return err
	}
	defer b.amending.Unlock()
	err := workflow.SetUpdateHandlerWithOptions(ctx, contract.SteerUpdate, b.obey, workflow.UpdateHandlerOptions{Validator: b.validate})
	if err == nil && b.Schedule == nil {
		err = b.load(ctx)
	}
	if err == nil {
		b.published, b.doubt = b.Schedule.Status, len(b.Schedule.Live()) > 0
	}
	return err
}

// load goes on from the store. A board that ended just as a hub asked after it stays as it ended.
func (b *boardRun) load(ctx workflow.Context) error {
	if err := local(ctx, contract.LoadBoard, b.Board, &b.BoardInput); err != nil {
		return err
	}
	if b.Schedule.State.Final() {
		b.Schedule.Closing = b.Schedule.State
		return nil
	}
	b.startQueue(ctx)
	b.adopt(ctx)
	return nil
}

// rollOver returns the error that continues the board as new, once that is due and nothing is
// left unheard. It starts no task meanwhile, or a busy board would always have more to hear.
func (b *boardRun) rollOver(ctx workflow.Context) error {
	if !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
		return nil
	}
	if err := b.amending.Lock(ctx); err != nil {
		return err
	}
	defer b.amending.Unlock()
	for b.updates.Len() > 0 {
		b.hear(ctx)
		if err := b.publish(ctx, false); err != nil {
			return err
		}
	}
	if b.hasNews() || !workflow.AllHandlersFinished(ctx) {
		return nil
	}
	b.Run++
	return workflow.NewContinueAsNewError(ctx, contract.BoardWorkflow, b.BoardInput)
}

func (b *boardRun) hasNews() bool {
	return b.updates.Len() > 0 || b.reconciles.Len() > 0 || b.orders > b.served || b.doubt
}

// awaitNews also returns when it is time to roll over.
func (b *boardRun) awaitNews(ctx workflow.Context) error {
	return workflow.Await(ctx, func() bool {
		return b.hasNews() || workflow.GetInfo(ctx).GetContinueAsNewSuggested() && workflow.AllHandlersFinished(ctx)
	})
}

// step takes in what has happened, decides what runs next, publishes that, and sets it going.
func (b *boardRun) step(ctx workflow.Context) error {
	if err := b.amending.Lock(ctx); err != nil {
		return err
	}
	defer b.amending.Unlock()
	everything := false
	for b.reconciles.ReceiveAsync(nil) {
		everything, b.doubt = true, true
	}
	if err := b.reconcile(ctx); err != nil {
		return err
	}
	orders := b.orders
	start, resume, err := b.decide(ctx)
	if err != nil {
		return err
	}
	if err := b.publish(ctx, everything); err != nil {
		return err
	}
	b.served = orders
	b.dispatch(ctx, start, resume)
	return nil
}

// hear takes in the tasks' updates. The orchestrator's task is done only once its tasks are on the board.
func (b *boardRun) hear(ctx workflow.Context) {
	for {
		var u board.Update
		if !b.updates.ReceiveAsync(&u) {
			return
		}
		if board.Leads(u.Task) && u.State == board.Done && b.Schedule.Closing == "" && b.amend(ctx, contract.AmendInput{Lead: u.Task}) != nil {
			u.State = board.Failed
		}
		b.Schedule.Hear(u)
	}
}

func (b *boardRun) decide(ctx workflow.Context) (start, resume []board.Node, err error) {
	s := b.Schedule
	if start, resume = s.Next(); s.Idle() {
		var red bool
		if err := local(ctx, contract.IsRed, b.Board, &red); err != nil {
			return nil, nil, err
		}
		s.Conclude(red)
		start, resume = s.Next()
	}
	s.Settle()
	return start, resume, nil
}

func (b *boardRun) publish(ctx workflow.Context, everything bool) error {
	rows := contract.BoardRows{Board: b.Board, Version: version(ctx, b.Run), Status: b.Schedule.Status, Nodes: b.Schedule.Changes()}
	if everything {
		rows.Nodes, rows.Again = slices.Clone(b.Schedule.Nodes), true
	}
	if len(rows.Nodes) == 0 && rows.Status == b.published {
		return nil
	}
	b.published = rows.Status
	return local(ctx, contract.PublishBoard, rows, nil)
}

func (b *boardRun) close(ctx workflow.Context) error {
	b.served = math.MaxInt // every later order is refused, and has nothing to wait for
	stopped := signal(ctx, contract.QueueID(b.Board), contract.StopSignal, nil)
	if err := onHub(ctx, contract.CloseBoard, b.Board, nil); err != nil {
		return err
	}
	_ = stopped.Get(ctx, nil) // a queue that is already gone is as good
	b.Schedule.State = b.Schedule.Closing
	if err := b.publish(ctx, false); err != nil {
		return err
	}
	return workflow.Await(ctx, func() bool { return workflow.AllHandlersFinished(ctx) })
}
