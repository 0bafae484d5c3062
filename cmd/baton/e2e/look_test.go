package e2e

import (
	"context"
	"slices"

	"github.com/stretchr/testify/require"

	"baton/board"
	"baton/cmd/baton/claim"
	"baton/cmd/baton/config"
	"baton/cmd/baton/host"
	"baton/ui"
	"baton/ui/client"
)

// look reads from the running hub, or else from the state on disk, as `baton status` does.
func look[T any](w *world, read func(context.Context, ui.Hub) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	if a, running := claim.Find(w.home); running {
		if value, err := read(a.Guard(ctx, w.home), client.New(a.URL, a.Token)); err == nil {
			return value, nil
		}
	}
	hub, closer, err := host.Read(ctx, config.Paths{State: w.home, Config: w.home})
	if err != nil {
		return *new(T), err
	}
	defer closer.Close()
	return read(ctx, hub)
}

func (w *world) tryView(id string) (board.View, error) {
	return look(w, func(ctx context.Context, hub ui.Hub) (board.View, error) { return hub.Board(ctx, id) })
}

// view is a board as it is now.
func (w *world) view(id string) board.View {
	w.t.Helper()
	v, err := w.tryView(id)
	require.NoError(w.t, err)
	return v
}

// task is a task as it is now, with its card, stages and ask.
func (w *world) task(id, task string) board.TaskView {
	w.t.Helper()
	v, err := look(w, func(ctx context.Context, hub ui.Hub) (board.TaskView, error) { return hub.Task(ctx, id, task) })
	require.NoError(w.t, err)
	return v
}

// await returns the board once it exists and holds is true of it.
func (w *world) await(id string, holds func(board.View) bool) (v board.View) {
	w.t.Helper()
	var err error
	reached := false
	defer func() {
		if !reached {
			w.t.Logf("the board was last seen as %+v (%v)", v, err)
		}
	}()
	w.until("board "+id+" is as expected", func() bool { v, err = w.tryView(id); return err == nil && holds(v) })
	reached = true
	return v
}

// awaitBoard returns the board once it is in a state.
func (w *world) awaitBoard(id string, state board.State) board.View {
	w.t.Helper()
	return w.await(id, func(v board.View) bool { return v.State == state })
}

// awaitTask returns a task's card once it is in a state.
func (w *world) awaitTask(id, task string, state board.State) board.Card {
	w.t.Helper()
	return cardOf(w.await(id, func(v board.View) bool { return cardOf(v, task).State == state }), task)
}

// cardOf is the zero card for a task that the board does not have.
func cardOf(v board.View, task string) board.Card {
	for _, card := range slices.Concat(v.Tasks, v.Orchestrator) {
		if card.ID == task {
			return card
		}
	}
	return board.Card{}
}

// statesOf maps each task to its state.
func statesOf(v board.View) map[string]board.State {
	states := map[string]board.State{}
	for _, card := range v.Tasks {
		states[card.ID] = card.State
	}
	return states
}
