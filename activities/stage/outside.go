package stage

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/activities/acp"
	"baton/activities/agent"
	"baton/activities/llm"
	"baton/activities/sandbox"
	"baton/board"
)

// model opens what the worker thinks with: a model, or an outside agent in its place.
// The caller must call done, which leaves no process.
func (c *conversation) model(ctx context.Context) (_ llm.Model, done func(), err error) {
	if c.a.Stage.Agent == "" {
		model, err := c.machine.Model(c.a.Stage.Model)
		return model, func() {}, unavailable(c.a.Stage.Model, err)
	}
	found, err := c.machine.Agent(c.a.Stage.Agent)
	if err != nil {
		return nil, nil, unavailable(c.a.Stage.Agent, err)
	}
	o := outsider{c: c, Session: &acp.Session{
		Agent: found, Sandbox: c.sandbox, Dir: filepath.Join(c.bench.Agents, agentFolder(c.name)), Spent: c.a.Stage.Usage.Cost,
		Hidden: append(slices.Clip(c.machine.Hidden), c.Checkout), OpenNetwork: c.machine.Sandbox.Network == sandbox.NetworkOpen,
		Note: func(e board.Entry) error { return c.journal.Append(ctx, e) },
	}}
	return o, o.leave, o.admit(ctx)
}

func unavailable(worker string, err error) error {
	if err == nil {
		return nil
	}
	return &llm.Refusal{Model: worker, Cause: err.Error(), Fix: "Then resume the board"}
}

// outsider is an outside agent at work on a stage.
type outsider struct {
	*acp.Session
	c *conversation
}

// admit asks before an agent is started with no sandbox.
func (o outsider) admit(ctx context.Context) error {
	if !o.c.gate.Unsandboxed {
		return nil
	}
	answer, err := o.c.ask(ctx, board.Ask{Key: "agent", Kind: board.AskApproval, Grant: "agent " + o.Agent.Name,
		Text: "Start " + o.Agent.Name + "? This machine has no sandbox, so it would run with all of your rights."})
	if err == nil && !answer.Yes {
		return agent.Stuck("you did not let " + o.Agent.Name + " run without a sandbox")
	}
	return err
}

// leave stops the agent, and deletes its state unless the stage may go on. Its work is in the
// journal by now, so a failure here changes no outcome.
func (o outsider) leave() {
	err := o.Close()
	if err == nil && slices.ContainsFunc(o.c.journal.Entries, board.Entry.Ends) {
		err = os.RemoveAll(o.Dir)
	}
	if err != nil && !errors.Is(err, board.ErrFenced) {
		slog.Warn("stop an outside agent", "stage", o.c.name, "error", err)
	}
}

// Complete parks the stage, with the reason on its card, if the agent is broken.
func (o outsider) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := o.Session.Complete(ctx, req)
	if broken, ok := errors.AsType[acp.Broken](err); ok {
		if _, unanswered := o.c.ask(ctx, TroubleAsk(o.c.a.Claim.StageID, string(broken))); unanswered != nil {
			return reply, unanswered
		}
	}
	return reply, err
}

// agentFolder names the folder of a stage's agent. No id holds a plus sign.
func agentFolder(stage string) string { return strings.ReplaceAll(stage, "/", "+") }

// sweepAgents deletes what outside agents kept for the stages whose names match.
func sweepAgents(dir string, match func(name string) bool) (err error) {
	folders, _ := os.ReadDir(dir) // there is none until an agent has run
	for _, folder := range folders {
		if match(strings.ReplaceAll(folder.Name(), "+", "/")) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, folder.Name())))
		}
	}
	return err
}
