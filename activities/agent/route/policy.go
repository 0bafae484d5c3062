// Package route shares a conversation out among models: a mode picks the pipeline, and the user's
// config the model for each role. It runs agent.Workers, and keeps all that it knows in their journal.
package route

import (
	"slices"

	"baton/board"
)

// Pipeline is a way to take a request through the roles.
type Pipeline int

// The pipelines.
const (
	Direct   Pipeline = iota // the executor alone
	Planning                 // the planner is the worker, and the validator holds it to the request
	Asking                   // the parser answers what is trivial
	Full                     // classify, plan, validate, execute, condense
)

// Worker is what decides a worker's pipeline.
type Worker struct {
	Mode              string
	OnBoard, SubAgent bool
}

// PipelineOf is the pipeline of a worker. Those who plan or judge a board's work have no planner of their own.
func (r Roles) PipelineOf(w Worker) Pipeline {
	switch {
	case len(r.Seats()) == 0, w.SubAgent, w.Mode == "orchestrator", w.Mode == "reviewer", w.OnBoard && !r.Boards:
		return Direct
	case w.OnBoard:
		return Full
	case w.Mode == "plan":
		return Planning
	case w.Mode == "ask":
		return Asking
	case slices.Contains([]string{"general", "build", "debug"}, w.Mode):
		return Full
	}
	return Direct
}

// Facts are what a conversation has shown so far.
type Facts struct {
	Complexity board.Complexity
	// Setbacks counts the times that three tool calls in a row have failed.
	Setbacks int
}

// Duty is a step, and the role that takes it at what effort.
type Duty struct {
	Step   board.Step
	Role   board.Role
	Effort Effort
}

// Course is the steps of a pipeline that are taken, in order.
type Course []Duty

// Duty finds a step.
func (c Course) Duty(step board.Step) (Duty, bool) {
	if i := slices.IndexFunc(c, func(d Duty) bool { return d.Step == step }); i >= 0 {
		return c[i], true
	}
	return Duty{}, false
}

// floors are the least effort for each complexity. One that is not known counts as standard.
var floors = map[board.Complexity]Effort{board.Trivial: Low, board.Simple: Low, board.Standard: Medium, board.Complex: High, "": Medium}

// Course is the routing policy.
func (r Roles) Course(p Pipeline, f Facts) (c Course) {
	take := func(wanted bool, step board.Step, role board.Role, least Effort, raise int) {
		if effort := r.Seat(role).Effort.atLeast(least.level()); wanted {
			c = append(c, Duty{step, role, effort.atLeast(effort.level() + raise)})
		}
	}
	floor, trivial := floors[f.Complexity], f.Complexity == board.Trivial
	switch p {
	case Planning:
		take(true, board.StepPlan, board.Planner, High, 0)
		take(r.Validator != nil, board.StepValidate, board.Validator, Low, 0)
	case Asking:
		take(r.Parser != nil, board.StepClassify, board.Parser, Low, 0)
		take(trivial, board.StepExecute, board.Parser, Low, 0)
		take(!trivial, board.StepExecute, board.Executor, Low, 0)
	case Full:
		plans := r.Planner != nil && !trivial
		take(r.Parser != nil, board.StepClassify, board.Parser, Low, 0)
		take(plans, board.StepPlan, board.Planner, floor, 0)
		take(plans && r.Validator != nil, board.StepValidate, board.Validator, floor, 0)
		take(true, board.StepExecute, board.Executor, floor, f.Setbacks)
		take(r.Parser != nil, board.StepCondense, board.Parser, Low, 0)
	default:
		take(true, board.StepExecute, board.Executor, Low, 0)
	}
	return c
}

const failuresInARow = 3

// factsIn reads a worker's journal. Entries are only ever added, so neither fact is ever taken back.
func factsIn(entries []board.Entry) (f Facts) {
	failures := 0
	for _, e := range entries {
		switch {
		case e.Routed.Complexity != "":
			f.Complexity = e.Routed.Complexity
		case e.Kind != board.EntryResult:
		case !e.Failed && !e.Denied:
			failures = 0
		case failures == failuresInARow-1:
			failures, f.Setbacks = 0, f.Setbacks+1
		default:
			failures++
		}
	}
	return f
}
