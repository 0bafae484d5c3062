package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/board"
)

// briefRepair says why a task has come back to work, with the evidence.
func (h *Hub) briefRepair(ctx context.Context, p *page, e errand, earlier []board.Stage) error {
	last := *earlier[len(earlier)-1].Result
	const inPlace = "The task's work so far is in your workspace, and `git diff HEAD` shows it. "
	switch e.Stage.Cause {
	case board.CheckFailed:
		p.section("Your job now: the check failed", inPlace+"Find the cause and mend it.\n\n"+outputs(last.Runs))
	case board.MergeFailed:
		p.section("Your job now: the check failed after merging", inPlace+
			"It passed alone, but fails together with what has landed since, which your workspace now holds too. Make both work.\n\n"+outputs(last.Runs))
	case board.Held, board.HeldForBug:
		p.section("Your job now: the review's findings", inPlace+"Mend each finding, or show why it is wrong.\n\n"+board.Clip(findings(*last.Review), handoffsBudget))
	case board.Rejected:
		if board.Leads(e.spec.ID) {
			p.section("The user turned your tasks down", "None is on the board. Delegate the whole plan again, with this in mind:\n\n"+last.Reason+"\n\nYou proposed:\n"+proposal(earlier))
		} else {
			p.section("Your job now: the user asks for changes", inPlace+"\n\n"+last.Reason)
		}
	case board.Retried:
		text := inPlace + "Take another approach if the last one was the trouble. It ended with: " + last.Reason + "\n\n" + outputs(last.Runs)
		if last.Review != nil {
			text += board.Clip(findings(*last.Review), handoffsBudget)
		}
		p.section("Your job now: the last attempt failed", text)
	case board.Conflicted:
		if len(e.Stage.Conflicts) == 0 {
			p.section("Your job now", inPlace+"It had a merge conflict, which has gone since. Make sure that it still works, and hand off.")
		}
	}
	return h.briefConflict(ctx, p, e)
}

func proposal(earlier []board.Stage) (text string) {
	if d := latest(earlier, func(s board.Stage) bool { return s.Result.Delegation != nil }).Delegation; d != nil {
		for _, t := range d.Tasks {
			text += fmt.Sprintf("\n%sNeeds: %v\n", describe(t), t.Needs)
		}
	}
	return board.Clip(text, handoffsBudget)
}

// briefConflict names the files in conflict, with the handoffs of the tasks on the other side.
func (h *Hub) briefConflict(ctx context.Context, p *page, e errand) error {
	files := e.Stage.Conflicts
	if len(files) == 0 {
		return nil
	}
	p.section("Your job now: a merge conflict", "The task's work has been moved onto what has landed since, and conflicts in: "+strings.Join(files, ", ")+
		".\nEach holds both sides between markers: first what has landed, then this task's. Where there is a FILE.baton-conflict, read it."+
		" Keep what both sides meant, remove every marker, and test the result.")
	landed, err := h.Store.LastLanded(ctx, e.board.ID, 4*maxOneLiners)
	if err != nil || len(landed) == 0 {
		return err
	}
	stages, err := h.Store.Stages(ctx, e.board.ID, landed...)
	var others strings.Builder
	for _, task := range landed {
		own := slices.DeleteFunc(slices.Clone(stages), func(s board.Stage) bool { return s.Task != task })
		changed := latest(own, func(s board.Stage) bool { return s.Kind == board.StageWork }).Files
		if others.Len() < handoffsBudget && slices.ContainsFunc(changed, func(file string) bool { return slices.Contains(files, file) }) {
			fmt.Fprintf(&others, "## %s\n%s\n", task, board.Clip(history(own), handoffBudget))
		}
	}
	p.section("The other side: landed tasks that changed those files, latest first", others.String())
	return err
}
