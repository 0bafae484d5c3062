package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// validate keeps a refused order out of the history. While the schedule is behind what its
// giver may have seen in the store, as after a crash, it leaves the decision to take.
func (b *boardRun) validate(o board.Order) error {
	if b.Schedule == nil || b.updates.Len() > 0 {
		return nil
	}
	return refusal(b.Schedule.Allows(o))
}

// obey carries out a person's order, and returns once the store shows it.
func (b *boardRun) obey(ctx workflow.Context, o board.Order) error {
	refused := b.take(ctx, o)
	b.orders++ // even if it was refused: the board must act on what take heard
	mine := b.orders
	return cmp.Or(workflow.Await(ctx, func() bool { return b.served >= mine }), refused)
}

func (b *boardRun) take(ctx workflow.Context, o board.Order) error {
	if err := b.amending.Lock(ctx); err != nil {
		return err
	}
	defer b.amending.Unlock()
	b.hear(ctx)
	if err := b.Schedule.Allows(o); err != nil {
		return refusal(err)
	}
	if o.Amendment != 0 {
		return b.amend(ctx, contract.AmendInput{Amendment: o.Amendment})
	}
	b.toStop = append(b.toStop, b.Schedule.Obey(o)...)
	return nil
}

// amend has the hub store a change to the tasks, then schedules by it.
func (b *boardRun) amend(ctx workflow.Context, in contract.AmendInput) error {
	var amendment board.Amendment
	in.Board = b.Board
	if err := onHub(ctx, contract.Amend, in, &amendment); err != nil {
		return err
	}
	b.Schedule.Amend(amendment)
	return nil
}
