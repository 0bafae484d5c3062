package e2e

import (
	"context"
	"slices"
	"sync"

	"baton/activities/llm/scripted"
)

// script is the model's part in a test. It is called concurrently.
type script = func(context.Context, scripted.Request) scripted.Reply

// args are a tool call's arguments.
type args = map[string]any

// diligent has each worker write TASK.txt and hand off, and each reviewer ship.
func diligent(_ context.Context, r scripted.Request) scripted.Reply {
	if r.Mode == "reviewer" {
		return ship()
	}
	return r.Step(writeFile(r.Task+".txt", r.Task+"\n"), handoff("done"))
}

func writeFile(path, content string) scripted.Reply {
	return scripted.Call("write_file", args{"path": path, "content": content})
}

func runCommand(command string) scripted.Reply {
	return scripted.Call("run_command", args{"command": command})
}

func handoff(outcome string) scripted.Reply {
	return scripted.Call("handoff", args{"outcome": outcome, "summary": "The worker's summary."})
}

func ship() scripted.Reply {
	return scripted.Call("submit_review", args{"summary": "No findings.", "findings": []args{}})
}

// latch holds model calls until the test lets them go.
type latch struct {
	reached, opened chan struct{}
	reach, open     func()
}

func newLatch() *latch {
	l := &latch{reached: make(chan struct{}), opened: make(chan struct{})}
	l.reach, l.open = sync.OnceFunc(func() { close(l.reached) }), sync.OnceFunc(func() { close(l.opened) })
	return l
}

// hold is for a script. It returns when the latch is open, or the caller has hung up.
func (l *latch) hold(ctx context.Context) {
	l.reach()
	select {
	case <-l.opened:
	case <-ctx.Done():
	}
}

// reaches waits until a call is held at the latch.
func (w *world) reaches(l *latch) {
	w.t.Helper()
	select {
	case <-l.reached:
	case <-w.ctx().Done():
		w.t.Fatal("no model call reached the latch")
	}
}

// requests lists the model calls so far for one task in one mode. An empty one matches any.
func (w *world) requests(task, mode string) []scripted.Request {
	return slices.DeleteFunc(w.model.Requests(), func(r scripted.Request) bool {
		return task != "" && r.Task != task || mode != "" && r.Mode != mode
	})
}
