package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/activities/stage"
	"baton/board"
)

// briefReview gives a reviewer the evidence: checks, flags, any earlier findings, and the diff.
func (h *Hub) briefReview(ctx context.Context, p *page, e errand, earlier []board.Stage) error {
	work := e.Stage.Work
	checks := latest(earlier, func(s board.Stage) bool { return s.Kind == board.StageCheck }).Runs
	if len(checks) == 0 {
		p.section("Checks", "No check ran: nothing has tested this change.")
	}
	p.section("Checks", outputs(checks))
	if slices.ContainsFunc(checks, func(r board.Run) bool { return r.Advisory }) {
		before, err := h.trialAt(ctx, e.board, e.repo, work.Base)
		if err != nil {
			return err
		}
		before = slices.DeleteFunc(before, func(r board.Run) bool { return r.Command != e.board.Rules.Check })
		p.section("The board's check before this change", "The check does not gate this task, so you do: compare the two, and hold any new failure that the task does not call for.\n\n"+outputs(before))
	}
	var flags strings.Builder
	for _, flag := range latest(earlier, func(s board.Stage) bool { return s.Kind == board.StageWork }).Flags {
		fmt.Fprintf(&flags, "- %s\n", flag.Text)
	}
	p.section("Flagged by Baton: judge whether the task calls for each", flags.String())
	if err := h.briefSecondReview(ctx, p, e, earlier); err != nil {
		return err
	}
	if work.Empty() {
		p.section("The diff", "There is none: the worker claims that no change is needed. Test that claim against the code.")
		return nil
	}
	patch, err := shown(ctx, e, work.Base, work.Head)
	p.section("The diff (your workspace holds the result)", patch)
	return err
}

func (h *Hub) briefSecondReview(ctx context.Context, p *page, e errand, earlier []board.Stage) error {
	for _, s := range slices.Backward(earlier) {
		if s.Kind != board.StageReview || s.Result.Review == nil {
			continue
		}
		p.section("The last review", "See that each finding is mended or rightly answered, and that nothing has broken since.\n\n"+board.Clip(findings(*s.Result.Review), handoffsBudget))
		if s.Work.Base != e.Stage.Work.Base {
			p.section("Changed since that review", "The work has been merged with other tasks'. Look at where they meet.")
			return nil
		}
		patch, err := shown(ctx, e, s.Work.Head, e.Stage.Work.Head)
		p.section("Changed since that review", patch)
		return err
	}
	return nil
}

// shown is a patch within the budget. One that is cut lists all its files.
func shown(ctx context.Context, e errand, from, to string) (string, error) {
	diff, err := e.repo.Diff(ctx, from, to, stage.PatchLimit)
	switch {
	case len(diff.Changes) == 0:
		return "Nothing.", err
	case len(diff.Patch) <= patchBudget:
		return board.Fenced(diff.Patch), err
	}
	var files strings.Builder
	for _, c := range diff.Changes {
		fmt.Fprintf(&files, "- %s %s (+%d -%d)\n", c.Status, c.Path, c.Added, c.Deleted)
	}
	return board.Fenced(strings.ToValidUTF8(diff.Patch[:patchBudget], "")) + "The diff is cut here. Read the rest of these files yourself:\n" + board.Clip(files.String(), outputBudget), err
}
