package board

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ReviewTask is the one task of a review. A review is a board whose base and tip are the two ends of its range.
const ReviewTask = "review"

// ReviewRequest asks for a review of commits that are already in the user's repository.
type ReviewRequest struct {
	ID    string `json:"id,omitempty"` // made from the range's last commit if empty
	Repo  string `json:"repo"`         // an absolute path in the user's checkout
	Range string `json:"range"`        // such as main..topic, or one commit
	// Goal is what the change is meant to do, or what to look at hardest.
	Goal   string `json:"goal,omitempty"`
	Model  string `json:"model,omitempty"`
	Limits Limits `json:"limits,omitzero"`
}

// ReviewView is a review as it stands. It has a verdict only once its reviewer has finished.
type ReviewView struct {
	Verdict Verdict `json:"verdict"`
	Review
	Work
	Board Summary `json:"board"`
}

// ReviewRoute takes a review's range straight to its reviewer, and no further.
func ReviewRoute(b Board) (Route, *Outcome) {
	return Route{Mode: "reviewer", ReadOnly: true, Review: true}, &Outcome{Kind: Passed, Work: Work{Base: b.Base, Head: b.Tip.Commit}}
}

// Ranked is the review with its gravest findings first, and their paths as git writes them.
func (r Review) Ranked() Review {
	r.Findings = append([]Finding{}, r.Findings...)
	for i, f := range r.Findings {
		if r.Findings[i].Line = max(f.Line, 0); f.File != "" {
			r.Findings[i].File = strings.TrimPrefix(path.Clean("/"+f.File), "/")
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Confidence, a.Confidence))
	})
	return r
}

// Place is where a finding is, as an editor takes it.
func (f Finding) Place() string {
	if f.File == "" || f.Line == 0 {
		return cmp.Or(f.File, "the whole change")
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// FixPlan has a task for each file with findings. picked numbers the findings from 1; with none, all are taken.
func (v ReviewView) FixPlan(picked []int) (Plan, error) {
	if i := slices.IndexFunc(picked, func(n int) bool { return n < 1 || n > len(v.Findings) }); i >= 0 {
		return Plan{}, Errorf(Invalid, "review %s has no finding %d; it has %d", v.Board.ID, picked[i], len(v.Findings))
	} else if len(v.Findings) == 0 {
		return Plan{}, Errorf(Conflict, "review %s has no findings to fix", v.Board.ID)
	}
	var files []string
	byFile := map[string][]Finding{}
	for i, f := range v.Findings {
		if len(picked) > 0 && !slices.Contains(picked, i+1) {
			continue
		}
		if byFile[f.File] == nil {
			files = append(files, f.File)
		}
		byFile[f.File] = append(byFile[f.File], f)
	}
	plan := Plan{Goal: "Fix " + v.Board.ID + "\n\nMend what a review found. " + v.Board.Goal}
	for i, file := range files {
		plan.Tasks = append(plan.Tasks, fixTask(fmt.Sprint("fix-", i+1), v.Head, byFile[file]))
	}
	return plan, nil
}

func fixTask(id, commit string, findings []Finding) Task {
	t := Task{ID: id, Mode: DefaultMode, Title: Headline("Fix: "+findings[0].Issue, 72)}
	if len(findings) > 1 {
		t.Title = Headline(fmt.Sprintf("Fix %d findings in %s", len(findings), cmp.Or(findings[0].File, "the change")), 72)
	}
	t.Brief = fmt.Sprintf("A reviewer found this in commit %.10s; the lines may have moved since. Confirm each finding in the code, and mend it. If one is wrong, say why in your handoff.\n", commit)
	for i, f := range findings {
		if t.Brief += f.Numbered(i + 1); f.Kind == "bug" {
			t.Mode = "debugger"
		}
	}
	t.Brief = Clip(t.Brief, MaxBriefSize-100)
	return t
}

// Numbered is the finding as an item of a list, for a worker to read.
func (f Finding) Numbered(n int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%d. %s %s at %s (confidence %.2g): %s\n", n, f.Priority, f.Kind, f.Place(), f.Confidence, f.Issue)
	for _, part := range f.Details() {
		fmt.Fprintf(&text, "   %s: %s\n", part[0], part[1])
	}
	return text.String()
}

// Details are the optional parts that the finding has, each a label and its text.
func (f Finding) Details() [][2]string {
	return slices.DeleteFunc([][2]string{{"Why", f.Why}, {"Code", f.Original}, {"Suggested fix", f.Fix}}, func(part [2]string) bool { return part[1] == "" })
}
