package hub

import (
	"context"
	"fmt"
	"strings"

	"baton/board"
	"baton/modes"
)

const boardBudget = 96 << 10

// briefLead shows the orchestrator the board as it stands.
func (h *Hub) briefLead(ctx context.Context, p *page, e errand) error {
	var custom strings.Builder
	for _, m := range e.board.Rules.Modes {
		if !m.Grants(modes.DelegateTasks) {
			fmt.Fprintf(&custom, "- %s: %s\n", m.Name, board.Headline(m.Description, 160))
		}
	}
	p.section("More modes that you may give a task", custom.String())
	v, err := h.Board(ctx, e.board.ID)
	if err != nil {
		return err
	}
	all, err := h.Store.Stages(ctx, e.board.ID)
	if err != nil {
		return err
	}
	specs, err := h.Store.Specs(ctx, e.board.ID)
	if err != nil {
		return err
	}
	stages, briefs := map[string][]board.Stage{}, map[string]board.Spec{}
	for _, s := range all {
		stages[s.Task] = append(stages[s.Task], s)
	}
	for _, s := range specs {
		briefs[s.ID] = s
	}
	var past, open, done strings.Builder
	for _, card := range v.Orchestrator {
		if card.ID != e.spec.ID {
			past.WriteString(history(stages[card.ID]))
		}
	}
	each := max(300, min(handoffBudget, boardBudget/max(1, len(v.Tasks))))
	for _, card := range v.Tasks {
		if card.State == board.Done {
			fmt.Fprintf(&done, "## %s: %s\n%s\n", card.ID, card.Title, board.Clip(history(stages[card.ID]), each))
		} else {
			open.WriteString(unfinished(card, briefs[card.ID], stages[card.ID], each))
		}
	}
	p.section("What you said before", past.String())
	p.section("Tasks that are done (read_handoff gives any in full)", board.Clip(done.String(), boardBudget))
	p.section("Tasks that are not", board.Clip(open.String(), boardBudget))
	if !e.board.Tip.Red {
		return nil
	}
	runs, err := h.trialAt(ctx, e.board, e.repo, e.board.Tip.Commit)
	p.section("The board's check fails, and the board cannot end until it passes", outputs(runs))
	return err
}

func unfinished(card board.Card, spec board.Spec, stages []board.Stage, budget int) string {
	text := fmt.Sprintf("## %s: %s\nMode %s; %s (%s); needs %v; touches %v\n%s\n", card.ID, card.Title, card.Mode, card.State, card.Reason, card.Needs, spec.Touches, board.Clip(spec.Brief, budget))
	if card.State == board.Failed {
		last := latest(stages, func(board.Stage) bool { return true })
		text += board.Clip(history(stages)+outputs(last.Runs), handoffBudget)
	}
	return text + "\n"
}
