package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Each time the orchestrator is woken it gets a task of its own. Their ids start with an
// underscore, which no other task's can.
const (
	PlanTask       = "_plan"
	replanPrefix   = "_replan-"
	validatePrefix = "_validate-"

	// MaxWakes is how often the orchestrator re-plans, and how often it validates.
	MaxWakes = 2
)

// Leads reports whether a task is the orchestrator's.
func Leads(id string) bool { return strings.HasPrefix(id, "_") }

// Wakes counts how often the orchestrator has been woken.
type Wakes struct {
	Replans     int `json:"replans,omitempty"`
	Validations int `json:"validations,omitempty"`
	// News is set once a task has ended that the orchestrator has not seen.
	News bool `json:"news,omitempty"`
}

// LeadTask is the orchestrator's task with this id.
func LeadTask(id string) Task {
	t := Task{ID: id, Mode: "orchestrator"}
	switch {
	case strings.HasPrefix(id, replanPrefix):
		t.Title = "Re-plan after failures"
		t.Brief = "The board has stalled: nothing more can run, and tasks have failed or its check is red. Find the cause. " +
			"Then use delegate_tasks to reword a failed task (same id), to split it (new ids, and drop the old one), or to drop it. " +
			"If only a person can mend it, change nothing and say what they must do."
	case strings.HasPrefix(id, validatePrefix):
		t.Title = "Validate the results"
		t.Brief = "Every task has ended. Hold the code against the goal, point by point; the handoffs are claims, so read the code. " +
			"Use delegate_tasks only for what the goal asks and is still missing. Then hand off with a summary for the user: what was built, and what was not."
	default:
		t.Title = "Break the goal into tasks"
		t.Brief = "Read enough of the repository to break the goal into tasks, start them with delegate_tasks, and hand off."
	}
	return t
}

// ReorderTask has the orchestrator replace a plan's top-to-bottom order with its true dependencies.
func ReorderTask() Task {
	return Task{ID: PlanTask, Mode: "orchestrator", Title: "Work out the true dependencies",
		Brief: "The tasks below are chained in the order in which they were written. Work out what each one really needs, so that the rest can run in parallel. " +
			"Call delegate_tasks with each task's id, its needs (an empty list for none) and its touches. Leave out title and brief: they stay as they are. Add and drop nothing."}
}

// Delegation is a change to a board's tasks. A task whose id exists replaces that task.
type Delegation struct {
	Tasks []Task   `json:"tasks,omitempty"`
	Drop  []string `json:"drop,omitempty"`
}

// Plus is d followed by next.
func (d Delegation) Plus(next Delegation) Delegation {
	return Delegation{Tasks: Upsert(d.Tasks, next.Tasks), Drop: slices.Concat(d.Drop, next.Drop)}
}

// Upsert is tasks with each of changes in place of the task with its id, or else at the end.
func Upsert(tasks, changes []Task) []Task {
	tasks = slices.Clone(tasks)
	place := make(map[string]int, len(tasks))
	for i, t := range tasks {
		place[t.ID] = i
	}
	for _, t := range changes {
		if i, exists := place[t.ID]; exists {
			tasks[i] = t
		} else {
			place[t.ID], tasks = len(tasks), append(tasks, t)
		}
	}
	return tasks
}

// Reword is t with what the orchestrator wrote for it. The orchestrator cannot take a check
// or a review away, nor change what a command runs.
func (t Task) Reword(with Task) Task {
	if t.Run == "" {
		t.Mode = cmp.Or(with.Mode, t.Mode, DefaultMode)
	}
	t.ID, t.Title, t.Brief, t.Check = with.ID, cmp.Or(with.Title, t.Title), cmp.Or(with.Brief, t.Brief), cmp.Or(with.Check, t.Check)
	if with.Needs != nil {
		t.Needs = with.Needs
	}
	if with.Touches != nil {
		t.Touches = with.Touches
	}
	return t
}

// Check refuses a delegation that would leave the board broken. tasks and states are the board's now.
func (d Delegation) Check(tasks []Task, states map[string]State) error {
	for _, t := range d.Tasks {
		if Leads(t.ID) {
			return fmt.Errorf("the id %q is not allowed; start it with a letter or digit", t.ID)
		}
	}
	after := Upsert(slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return Leads(t.ID) }), d.Tasks)
	if problem := Validate(after); problem != nil {
		return problem
	}
	for _, t := range d.Tasks {
		if states[t.ID].Final() {
			return fmt.Errorf("task %q is already %s; use a new id for more work", t.ID, states[t.ID])
		}
	}
	for _, id := range d.Drop {
		if state, exists := states[id]; !exists || state.Final() || Leads(id) {
			return fmt.Errorf("%q is not an unfinished task of the board, so it cannot be dropped", id)
		}
		for _, t := range after {
			if slices.Contains(t.Needs, id) && !slices.Contains(d.Drop, t.ID) && !states[t.ID].Final() {
				return fmt.Errorf("task %q still needs %q; give it new needs in the same call, or drop it too", t.ID, id)
			}
		}
	}
	return nil
}
