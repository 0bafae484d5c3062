package hub

import (
	"context"
	"fmt"
	"strings"

	"baton/board"
)

// confirm is the stage in which the user says yes to a task's change, or to the orchestrator's tasks.
func (h *Hub) confirm(ctx context.Context, e *errand) error {
	ask, proposed, err := h.confirmation(ctx, *e)
	if err != nil {
		return err
	}
	answer, err := h.Ask(ctx, ask)
	if err != nil || answer == nil {
		e.Outcome = &board.Outcome{Kind: board.Asked}
		return err
	}
	result := board.Result{Outcome: board.Outcome{Kind: board.Passed}, Delegation: proposed}
	switch {
	case !answer.Yes && answer.Text == "":
		result = board.Result{Outcome: board.Outcome{Kind: board.GaveUp}, Reason: "you turned it down"}
	case !answer.Yes:
		result = board.Result{Outcome: board.Outcome{Kind: board.Rejected}, Reason: answer.Text}
	case answer.Tasks != nil:
		result.Delegation = &board.Delegation{Tasks: answer.Tasks}
	}
	outcome, err := h.finish(ctx, e.Claim, result)
	e.Outcome = &outcome
	return err
}

func (h *Hub) confirmation(ctx context.Context, e errand) (board.Ask, *board.Delegation, error) {
	ask := board.Ask{StageID: e.Claim.StageID, Key: "confirm", Kind: board.AskDiff, Text: "Review this change before it lands."}
	if e.spec.ID == board.PlanTask {
		work, err := h.lastResult(ctx, e.board.ID, e.spec.ID)
		if err != nil {
			return ask, nil, err
		}
		ask.Kind, ask.Text = board.AskPlan, "The orchestrator found nothing to do. Go on?"
		if work.Handoff != nil {
			ask.Detail = work.Handoff.Summary
		}
		if work.Delegation != nil {
			ask.Tasks, ask.Text = work.Delegation.Tasks, fmt.Sprintf("Start these %d tasks?", len(work.Delegation.Tasks))
		}
		return ask, work.Delegation, nil
	}
	record, err := h.Store.Record(ctx, e.board.ID, e.spec.ID)
	var flags []string
	for _, flag := range record.Flags {
		if flags = append(flags, "It "+flag.Text+"."); flag.Sensitive() {
			ask.Text = "This change " + flag.Text + ". Land it?"
		}
	}
	ask.Detail = strings.Join(flags, "\n")
	return ask, nil, err
}

// lastResult is the result of a task's latest stage that has ended.
func (h *Hub) lastResult(ctx context.Context, id, task string) (board.Result, error) {
	stages, err := h.Store.Stages(ctx, id, task)
	return latest(stages, func(board.Stage) bool { return true }), err
}
