package board

import "fmt"

// MaxRepairs is how often a task's own faults send it back to work.
const MaxRepairs = 3

// Route is what decides which stages a task goes through.
type Route struct {
	Mode     string `json:"mode,omitempty"` // "" for a run task
	ReadOnly bool   `json:"read_only,omitempty"`
	Check    bool   `json:"check,omitempty"`
	Review   bool   `json:"review,omitempty"`
	Confirm  bool   `json:"confirm,omitempty"`
	Red      bool   `json:"red,omitempty"`
	// Merge brings in the user's own commits. They go straight to the queue; but a worker's repair
	// could drop them, so it needs the user's yes.
	Merge bool `json:"merge,omitempty"`
}

// RouteOf is the route of a task on a board with these rules.
func RouteOf(t Spec, rules Rules) (Route, error) {
	r := Route{Check: t.Check != "" || rules.Check != "", Confirm: rules.ApproveEach || t.Merge != "", Red: t.Red, Merge: t.Merge != ""}
	if t.Run != "" {
		return r, nil
	}
	mode, err := rules.Registry().Get(t.Mode)
	if err != nil {
		return r, err
	}
	if !mode.Writes() {
		return Route{Mode: mode.Name, ReadOnly: true, Confirm: t.ID == PlanTask && !rules.Unseen}, nil
	}
	r.Mode, r.Review = mode.Name, !rules.NoReview && (t.Review == nil || *t.Review)
	return r, nil
}

// Progress is the part of a task that its workflow owns.
type Progress struct {
	N         int         `json:"n,omitempty"` // of the present stage
	Stage     StageKind   `json:"stage,omitempty"`
	Mode      string      `json:"mode,omitempty"`
	Cause     OutcomeKind `json:"cause,omitempty"`
	Work      Work        `json:"work,omitzero"`
	Sensitive bool        `json:"sensitive,omitempty"`
	Repairs   int         `json:"repairs,omitempty"`
	Conflicts int         `json:"conflicts,omitempty"`
	Commit    string      `json:"commit,omitempty"`
	End       State       `json:"end,omitempty"` // done, failed or cancelled
}

// Start is the first stage of an attempt at a task, given where the last attempt, if any, ended.
// Work that a person made or mended skips the work stage.
func (r Route) Start(last Progress, given *Outcome) Progress {
	p := Progress{N: last.N, Stage: StageWork, Work: last.Work}
	if given != nil && r.Merge && last.N == 0 {
		return Progress{N: 1, Stage: StageLand, Work: given.Work}
	} else if given != nil {
		return r.Next(p, *given)
	}
	if last.N == 0 {
		return p.rework(r.Mode, "")
	}
	return p.rework(r.Mode, Retried)
}

// Next is what follows a stage that ended with o.
func (r Route) Next(p Progress, o Outcome) Progress {
	if p.Stage == StageWork && o.Work != (Work{}) {
		p.Work, p.Sensitive = o.Work, o.Sensitive
	}
	if r.ReadOnly && (o.Kind == Held || o.Kind == HeldForBug) { // there is nobody to repair it: the verdict is the result
		o.Kind = Passed
	}
	command := r.Mode == ""
	switch o.Kind {
	case Passed:
		p.Commit = o.Commit
		return r.onward(p)
	case Stopped:
		return p.end(Cancelled, o.Kind)
	case Conflicted:
		p.Conflicts++
		return p.rework(r.repairer("coder"), o.Kind)
	case MergeFailed:
		return p.repair(r.repairer("debugger"), o.Kind)
	case CheckFailed, HeldForBug:
		if !command {
			return p.repair("debugger", o.Kind)
		}
	case Held:
		return p.repair("coder", o.Kind)
	case Rejected:
		if !command {
			return p.rework(r.Mode, o.Kind)
		}
	}
	return p.end(Failed, o.Kind)
}

// repairer is mode, unless the task is a command: that is only ever run again.
func (r Route) repairer(mode string) string {
	if r.Mode == "" {
		return ""
	}
	return mode
}

// onward moves to the next stage that the route has.
func (r Route) onward(p Progress) Progress {
	changed := r.Merge || !p.Work.Empty() && !r.ReadOnly
	stages := []struct {
		kind   StageKind
		mode   string
		wanted bool
	}{
		{StageWork, "", false},
		{StageCheck, "", r.Check},
		{StageReview, "reviewer", r.Review},
		{StageConfirm, "", p.Sensitive || r.Confirm && (changed || r.ReadOnly)},
		{StageLand, "", changed},
	}
	past := false
	for _, s := range stages {
		if past && s.wanted {
			p.N, p.Stage, p.Mode, p.Cause = p.N+1, s.kind, s.mode, ""
			return p
		}
		past = past || s.kind == p.Stage
	}
	return p.end(Done, "")
}

func (p Progress) repair(mode string, cause OutcomeKind) Progress {
	if p.Repairs == MaxRepairs {
		return p.end(Failed, cause)
	}
	p.Repairs++
	return p.rework(mode, cause)
}

func (p Progress) rework(mode string, cause OutcomeKind) Progress {
	p.N, p.Stage, p.Mode, p.Cause = p.N+1, StageWork, mode, cause
	return p
}

func (p Progress) end(state State, cause OutcomeKind) Progress {
	p.End, p.Cause = state, cause
	return p
}

// Rebases reports whether a work stage with this cause starts from the branch's present tip.
func (k OutcomeKind) Rebases() bool { return k == Conflicted || k == MergeFailed || k == Retried }

// Words says what happened, for a person.
func (k OutcomeKind) Words() string {
	switch k {
	case GaveUp:
		return "gave up"
	case CheckFailed:
		return "check failed"
	case Held, HeldForBug:
		return "review held"
	case Rejected:
		return "changes requested"
	case Conflicted:
		return "merge conflict"
	case MergeFailed:
		return "check failed after merging"
	}
	return string(k)
}

// Doing says what a task that is under way is busy with.
func (p Progress) Doing() string {
	switch p.Stage {
	case StageCheck:
		return "running the check"
	case StageReview:
		return "in review"
	case StageConfirm:
		return "up for your review"
	case StageLand:
		return "in the merge queue"
	}
	switch {
	case p.Cause == Conflicted && p.Mode == "":
		return "merge conflict, running again"
	case p.Cause == Conflicted:
		return "resolving a merge conflict"
	case p.Cause == Retried:
		return "trying again"
	case p.Cause == Rejected:
		return "making the changes you asked for"
	case p.Cause != "":
		return fmt.Sprintf("%s, repair %d of %d", p.Cause.Words(), p.Repairs, MaxRepairs)
	case p.Mode == "" && p.N > 0:
		return "running its command"
	}
	return "working"
}
