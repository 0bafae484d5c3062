package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/board"
)

// The budgets, in bytes, of the parts of a brief. What they leave out, read_handoff gives.
const (
	goalBudget     = 16 << 10
	handoffBudget  = 6 << 10  // for one
	handoffsBudget = 24 << 10 // for those of a task's needs, and again for its own earlier ones
	outputBudget   = 12 << 10
	patchBudget    = 80 << 10
	maxOneLiners   = 40
)

// page is a brief in the making.
type page struct{ strings.Builder }

func (p *page) section(title, body string) {
	if body = strings.TrimSpace(body); body != "" {
		fmt.Fprintf(p, "# %s\n\n%s\n\n", title, body)
	}
}

// brief is a worker's first message: all that crosses from other stages to this one.
func (h *Hub) brief(ctx context.Context, e errand) (string, error) {
	if e.board.Kind == board.KindChat {
		return h.briefTurn(ctx, e)
	}
	var p page
	var earlier []board.Stage
	if e.Stage.N > 1 {
		stages, err := h.Store.Stages(ctx, e.board.ID, e.spec.ID)
		if err != nil {
			return "", err
		}
		earlier = slices.DeleteFunc(stages, func(s board.Stage) bool { return s.Result == nil || s.N >= e.Stage.N })
	}
	p.section("The board's goal", board.Clip(e.board.Goal, goalBudget))
	p.section(map[bool]string{false: "Your task", true: "The task under review"}[e.Stage.Kind == board.StageReview], describe(e.spec.Task)+facts(e))
	var err error
	if board.Leads(e.spec.ID) {
		err = h.briefLead(ctx, &p, e)
	} else {
		err = h.briefNeeds(ctx, &p, e)
	}
	if err != nil {
		return "", err
	}
	p.section("Handoffs from this task's earlier stages", history(earlier))
	if e.Stage.Kind == board.StageReview {
		err = h.briefReview(ctx, &p, e, earlier)
	} else if len(earlier) > 0 {
		err = h.briefRepair(ctx, &p, e, earlier)
	}
	return strings.TrimSpace(p.String()), err
}

func describe(t board.Task) string {
	text := fmt.Sprintf("%s: %s\n", t.ID, t.Label())
	if t.Brief != "" && t.Brief != t.Label() {
		text += "\n" + t.Brief + "\n"
	} else if len(t.Title) > len(t.Label()) {
		text += "\n" + t.Title + "\n"
	}
	return text
}

// facts are the rules that the task is held to.
func facts(e errand) string {
	var lines []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			lines = append(lines, "- "+fmt.Sprintf(format, args...))
		}
	}
	t, rules := e.spec, e.board.Rules
	add(len(rules.Context) > 0, "Read first: %s", strings.Join(rules.Context, ", "))
	add(len(t.Touches) > 0, "Expected to change only: %s. Other tasks are working elsewhere.", strings.Join(t.Touches, ", "))
	add(t.Check != "", "The task's check, which must pass: `%s`", t.Check)
	add(rules.Check != "", "The board's check: `%s`", rules.Check)
	add(t.Red, "This task writes a test first: the board's check is meant to fail after it, and only for that reason.")
	add(e.board.Tip.Red && !t.Red, "The board's check already fails. Mend what belongs to this task, and break nothing more.")
	return "\n" + strings.Join(lines, "\n")
}

// latest is the result of the last stage that has ended and matches.
func latest(stages []board.Stage, match func(board.Stage) bool) board.Result {
	for _, s := range slices.Backward(stages) {
		if s.Result != nil && match(s) {
			return *s.Result
		}
	}
	return board.Result{}
}

// history is the handoffs among stages, oldest first, within the budget.
func history(stages []board.Stage) string {
	var parts []string
	for _, s := range stages {
		if text := account(s); text != "" {
			parts = append(parts, board.Clip(text, handoffBudget))
		}
	}
	return board.Clip(strings.Join(parts, "\n"), handoffsBudget)
}

// account is what a work stage's worker said, with what Baton saw. It is "" for other stages.
func account(s board.Stage) string {
	r := s.Result
	if r == nil || s.Kind != board.StageWork || r.Handoff == nil && r.Review == nil && len(r.Files) == 0 {
		return ""
	}
	var out strings.Builder
	list := func(label string, items ...string) {
		if len(items) > 0 && items[0] != "" {
			fmt.Fprintf(&out, "%s: %s\n", label, strings.Join(items, "; "))
		}
	}
	if h := r.Handoff; h != nil {
		fmt.Fprintf(&out, "From the %s (%s): %s\n", s.Mode, h.Outcome, h.Summary)
		list("Findings", h.Findings...)
		list("Artifacts", h.Artifacts...)
		list("Focus next on", h.NextFocus)
		list("Open questions", h.OpenQuestions...)
	}
	if r.Review != nil {
		fmt.Fprintf(&out, "From the %s: %s", s.Mode, findings(*r.Review))
	}
	list("The user added to the brief", r.Told...)
	list("Files changed", r.Files[:min(len(r.Files), 40)]...)
	return out.String()
}

func findings(r board.Review) string {
	parts := []string{fmt.Sprintf("%s\nVerdict: %s\n", r.Summary, r.Verdict())}
	for i, f := range r.Findings {
		parts = append(parts, f.Numbered(i+1))
	}
	return strings.Join(parts, "")
}

func outputs(runs []board.Run) (text string) {
	for _, run := range runs {
		budget := outputBudget
		if run.OK() {
			budget = 1500
		}
		if text += run.String() + ".\n"; strings.TrimSpace(run.Output) != "" {
			text += board.Fenced(board.Clip(run.Output, budget))
		}
	}
	return text
}
