package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/board"
)

// briefNeeds adds the handoffs of a task's direct dependencies, and a line for each more distant one.
func (h *Hub) briefNeeds(ctx context.Context, p *page, e errand) error {
	var direct, distant strings.Builder
	queue := slices.Clone(e.spec.Needs[:min(len(e.spec.Needs), 5*maxOneLiners)])
	for i, lines, directs := 0, 0, len(queue); i < len(queue) && (i < directs || lines < maxOneLiners); i++ {
		r, err := h.Store.Record(ctx, e.board.ID, queue[i])
		if err != nil {
			return err
		}
		stages, err := h.Store.Stages(ctx, e.board.ID, r.ID)
		if err != nil {
			return err
		}
		if i < directs && direct.Len() < handoffsBudget {
			fmt.Fprintf(&direct, "## %s: %s (%s)\n%s\n", r.ID, r.Title, r.State, board.Clip(history(stages), handoffBudget))
		} else {
			lines++
			distant.WriteString(oneLiner(r, stages, 160))
		}
		for _, need := range r.Needs {
			if len(queue) < directs+maxOneLiners && !slices.Contains(queue, need) {
				queue = append(queue, need)
			}
		}
	}
	p.section("Handoffs from the tasks that this one builds on", direct.String())
	p.section("Earlier tasks (read_handoff gives any in full)", distant.String())
	return nil
}

func oneLiner(r board.Record, stages []board.Stage, width int) string {
	line := fmt.Sprintf("- %s (%s): %s", r.ID, r.State, r.Title)
	if i := slices.IndexFunc(stages, handedOff); i >= 0 {
		line += ". " + board.Headline(strings.ReplaceAll(stages[i].Result.Handoff.Summary, "\n", " "), width)
	}
	return line + "\n"
}

// ReadHandoff is all that is known of a task, for a worker.
func (h *Hub) ReadHandoff(ctx context.Context, id, task string) (string, error) {
	spec, err := h.Store.Spec(ctx, id, task)
	if err != nil {
		return "", err
	}
	stages, err := h.Store.Stages(ctx, id, task)
	var p page
	p.section("Task", describe(spec.Task))
	for _, s := range stages {
		if r := s.Result; r != nil {
			text := account(s) + outputs(r.Runs) + r.Reason
			if s.Kind == board.StageReview && r.Review != nil {
				text = findings(*r.Review)
			}
			p.section(fmt.Sprintf("Stage %d, %s: %s", s.N, s.Kind, r.Outcome.Kind.Words()), text)
		}
	}
	return p.String(), err
}
