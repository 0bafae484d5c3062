package workflows

import (
	"go.temporal.io/sdk/workflow"

	"baton/activities/contract"
	"baton/board"
)

// Chat takes a chat's turns one by one, and ends when none can move. A chat that waits for its
// person therefore has no workflow: their next message or answer starts one.
func Chat(ctx workflow.Context, id string) error {
	c := &chatRun{id: id, nudges: workflow.GetSignalChannel(ctx, contract.NudgeSignal)}
	return c.run(ctx)
}

type chatRun struct {
	id     string
	nudges workflow.ReceiveChannel
}

func (c *chatRun) run(ctx workflow.Context) error {
	for !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
		turn, err := c.next(ctx)
		if err == nil && turn.N > 0 {
			err = c.take(ctx, turn)
		}
		if err != nil || turn.N == 0 && c.nudges.Len() == 0 {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, contract.ChatWorkflow, c.id) // it reads first, so no nudge is lost
}

func (c *chatRun) next(ctx workflow.Context) (turn contract.Turn, err error) {
	for c.nudges.ReceiveAsync(nil) {
	}
	err = local(ctx, contract.NextTurn, c.id, &turn)
	return turn, err
}

func (c *chatRun) take(ctx workflow.Context, turn contract.Turn) error {
	outcome, err := c.work(ctx, turn)
	if err == nil && outcome.Kind == "" {
		err = onHub(ctx, contract.StopStage, turn.StageInput, &outcome)
	}
	if err != nil {
		return err
	}
	return local(ctx, contract.EndTurn, contract.TurnEnd{Turn: turn, Outcome: outcome}, nil)
}

// work runs the turn's stage until it ends or has to wait. It has no outcome if the person stops it first.
func (c *chatRun) work(ctx workflow.Context, turn contract.Turn) (outcome board.Outcome, err error) {
	if turn.Stop {
		return outcome, nil
	}
	stageCtx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	running := start(stageCtx, contract.StageQueue, contract.RunStage, turn.StageInput)
	for err == nil && !turn.Stop {
		if err := workflow.Await(ctx, func() bool { return running.IsReady() || c.nudges.Len() > 0 }); err != nil {
			return outcome, err
		}
		if running.IsReady() {
			err = running.Get(ctx, &outcome)
			return outcome, err
		}
		turn, err = c.next(ctx)
	}
	return outcome, err
}
