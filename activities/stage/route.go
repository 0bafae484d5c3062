package stage

import (
	"cmp"
	"context"
	"os"

	"baton/activities/agent"
	"baton/activities/agent/route"
	"baton/activities/llm"
	"baton/board"
	"baton/modes"
)

// route runs a worker through its mode's pipeline. An outside agent and the demo bring their own models.
func (c *conversation) route(ctx context.Context, w agent.Worker) (board.Entry, error) {
	roles, stage := c.machine.Roles, c.a.Stage
	if stage.Agent != "" || stage.Model == c.machine.Scripted {
		return w.Run(ctx)
	}
	root, err := os.OpenRoot(c.space.Dir)
	if err != nil {
		return board.Entry{}, err
	}
	defer root.Close()
	router := route.Router{
		Roles: roles, Worker: w, Pipeline: roles.PipelineOf(route.Worker{Mode: c.gate.Modes[0].Name, OnBoard: c.gate.OnBoard, SubAgent: c.gate.SubAgent}),
		Open: func(s route.Seat) (llm.Model, error) {
			spec := cmp.Or(s.Model, stage.Model)
			model, err := c.machine.Model(spec, s.Fallbacks...)
			return model, unavailable(spec, err)
		},
		Adviser: func(thread string, role board.Role, prompt string) agent.Worker {
			return c.helper(thread, modes.Mode{Name: string(role), Prompt: prompt}).adviser(root, w.Request)
		},
	}
	return router.Run(ctx)
}

// adviser is a helper's worker. What it says is no answer to the user, so it does not stream.
func (c *conversation) adviser(root *os.Root, request llm.Request) agent.Worker {
	box := c.box(root)
	request.System, request.Tools, request.Mode, request.OnText = system(c.gate, c.a.Instructions), box.Offered(), c.gate.Modes[0].Name, nil
	return agent.Worker{Journal: c.journal, Request: request, Call: box.Call, Before: c.admit}
}
