package board

import (
	"cmp"

	"baton/modes"
)

// BuiltinAgent names Baton's own worker wherever an agent can be named.
const BuiltinAgent = "baton"

// Worker says who works on a task in a mode: an outside agent, or else Baton's own worker with a
// model. The task's choice comes first, then the mode's, then the board's, and naming only a model
// chooses Baton's worker. A reviewer's agent comes before the task's, so that another can judge it.
func (r Rules) Worker(t Task, mode modes.Mode, kind StageKind) (agent, model string) {
	choice := func(agent, model string) string {
		if model != "" {
			return cmp.Or(agent, BuiltinAgent)
		}
		return agent
	}
	agent = cmp.Or(choice(t.Agent, t.Model), choice(r.ModeAgents[mode.Name], mode.Model), r.Agent)
	if kind == StageReview {
		agent = cmp.Or(r.ModeAgents[mode.Name], agent)
	}
	if agent == "" || agent == BuiltinAgent {
		return "", cmp.Or(t.Model, mode.Model, r.Model)
	}
	return agent, ""
}

// Choose applies a request's model and agent over the user's settings. A model alone sets their
// default agent aside, and Baton's own worker sets all their agents aside.
func (r *Rules) Choose(model, agent string) {
	if model != "" || agent != "" {
		r.Model, r.Agent = cmp.Or(model, r.Model), agent
	}
	if agent == BuiltinAgent {
		r.ModeAgents = nil
	}
	if r.Agent == BuiltinAgent {
		r.Agent = ""
	}
}
