package workflows

import (
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

func (b *boardRun) validate(o board.Order) error {
	if b.Schedule == nil { // still loading: take asks again
		return nil
	}
	return refusal(b.Schedule.Allows(o))
}

// obey carries out a person's order, and returns once the store shows it.
func (b *boardRun) obey(ctx workflow.Context, o board.Order) error {
	if err := b.take(ctx, o); err != nil {
		return err
	}
	b.orders++
	mine := b.orders
	return workflow.Await(ctx, func() bool { return b.served >= mine })
}

func (b *boardRun) take(ctx workflow.Context, o board.Order) error {
	if err := b.amending.Lock(ctx); err != nil {
		return err
	}
	defer b.amending.Unlock()
	if err := b.validate(o); err != nil { // again: the board may have moved while this waited
		return err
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
