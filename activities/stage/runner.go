// Package stage is the runner: it carries out stages and the merge queue's checks in
// workspaces, and keeps nothing that the hub does not also have.
package stage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"baton/activities/acp"
	"baton/activities/agent/route"
	"baton/activities/contract"
	"baton/activities/llm"
	"baton/activities/project"
	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
)

// Machine is the settings of the runner's own computer, as they are now.
type Machine struct {
	Sandbox sandbox.Config
	Hidden  []string // Baton's own folders
	Copy    []string // files of the user's checkout to put in each workspace
	Secrets []string
	// Services are what the tools beyond files and the shell stand on.
	Services Services
	// Model opens a model by its spec; "" is the default one. Fallbacks replace the user's.
	Model func(spec string, fallbacks ...string) (llm.Model, error)
	Roles route.Roles
	// Settings is nil on a runner that is not the hub's own.
	Settings tools.UserSettings
	// Agent finds an outside agent by its name.
	Agent func(name string) (acp.Agent, error)
	// Scripted names the demo's model, whose commands are Baton's own and so need no sandbox.
	Scripted string
}

// Runner runs stages for a hub.
type Runner struct {
	Hub      Hub
	Projects *project.Shelf
	Sandbox  *sandbox.Sandbox
	Machine  func() (Machine, error)

	turns   turns
	tenures sync.Map // by lease, the Claim.Tenure that its workspace dates from
}

// pause is the error that carries a stage out of its worker's loop, to be taken up again later.
type pause struct{ board.Outcome }

func (p pause) Error() string { return "the stage must wait: " + string(p.Kind) }

// Run carries a stage on from wherever it stands, until it ends or must wait. If the machine
// keeps failing, it asks a person to mend it.
func (r *Runner) Run(ctx context.Context, in contract.StageInput) (outcome board.Outcome, err error) {
	ctx, done := r.turns.take(ctx, in.String())
	defer done()
	defer r.Hub.Show(in.StageID, Sight{})
	err = Persist(ctx, func() (err error) {
		outcome, err = r.run(ctx, in)
		return err
	})
	if err == nil || ctx.Err() != nil || errors.Is(err, board.ErrFenced) {
		return outcome, err
	}
	_, unheard := r.Hub.Ask(ctx, TroubleAsk(in.StageID, err.Error()))
	if unheard != nil {
		return outcome, err
	}
	return board.Outcome{Kind: board.Asked}, nil
}

// TroubleAsk asks a person to mend the machine.
func TroubleAsk(id board.StageID, trouble string) board.Ask {
	return board.Ask{StageID: id, Key: fmt.Sprint("trouble-", time.Now().UnixNano()), Kind: board.AskTrouble,
		Text: "Baton cannot go on: " + trouble, Detail: "No work is lost. Mend the cause, then approve to try again."}
}

// Persist gives a failure of the machine a moment to pass: it tries three times.
func Persist(ctx context.Context, try func() error) error {
	for _, wait := range []time.Duration{100 * time.Millisecond, time.Second} {
		if err := try(); err == nil || errors.Is(err, board.ErrFenced) {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
	return try()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (r *Runner) run(ctx context.Context, in contract.StageInput) (board.Outcome, error) {
	a, err := r.Hub.Begin(ctx, in)
	if err != nil {
		return board.Outcome{}, err
	}
	if a.Outcome != nil {
		if a.Stage.Result != nil {
			err = r.forget(ctx, a.Project, in.String())
		}
		return *a.Outcome, err
	}
	s, err := r.open(ctx, a)
	if err != nil {
		return board.Outcome{}, err
	}
	result, err := s.perform(ctx)
	waiting, waits := errors.AsType[pause](err)
	if err == nil {
		waiting.Outcome, err = r.Hub.Finish(ctx, a.Claim, result)
	}
	if err != nil && !waits {
		return board.Outcome{}, err // the workspace and its commands stay, for the next attempt
	}
	defer r.tenures.Delete(in.String())
	return waiting.Outcome, s.release(ctx)
}
