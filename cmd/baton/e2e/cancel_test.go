package e2e

import (
	"context"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// daemonise leaves an orphan that ignores SIGTERM, in a session of its own where that can be
// had, and waits. Both hold the pipe named alive.
const daemonise = `mkfifo alive; exec 3<>alive; (trap '' TERM HUP; $(command -v setsid) sleep 150 &); touch started; sleep 150`

// watchDaemon waits for daemonise to run, and returns a test of whether any of it still does.
func (w *world) watchDaemon() (alive func() bool) {
	w.t.Helper()
	pipe, err := syscall.Open(filepath.Join(w.workspaceWith("started"), "alive"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = syscall.Close(pipe) })
	alive = func() bool {
		_, err := syscall.Read(pipe, []byte{0}) // with no writer left, this is the end of the file
		return err != nil
	}
	require.True(w.t, alive())
	return alive
}

func daemonising(ctx context.Context, r scripted.Request) scripted.Reply {
	if r.Task == "a" {
		return r.Step(writeFile("a.txt", "a\n"), runCommand(daemonise))
	}
	return diligent(ctx, r)
}

func TestCancelEndsAStagesProcessesAndKeepsItsWork(t *testing.T) {
	w := newWorld(t, daemonising)
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	alive := w.watchDaemon()

	w.ok("cancel", "x", "a")
	assert.False(t, alive())
	assert.Equal(t, 1, run.wait().code)
	assert.Equal(t, map[string]board.State{"a": board.Cancelled, "b": board.Blocked}, statesOf(w.view("x")))
	assert.Contains(t, w.ok("diff", "x", "a"), "a.txt")

	w.ok("cancel", "x")
	assert.Equal(t, board.Cancelled, w.view("x").State)
	w.leftNothing()
}

func TestCancelOnADormantBoardEndsWhatItsHubLeft(t *testing.T) {
	w := newWorld(t, daemonising)
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	alive := w.watchDaemon()
	run.kill()
	require.True(t, alive())

	w.ok("cancel", "x")
	assert.False(t, alive())
	assert.Equal(t, board.Cancelled, w.view("x").State)
	assert.Len(t, w.requests("", ""), 2)
	w.leftNothing()
}

// inTheQueue is a plan whose check runs a script when the merge queue tests task a.
func inTheQueue(script string) string {
	return "check: |\n  case $PWD in */queue/*) if [ -e a.txt ]; then " + script + "; fi; esac\n" + twoInARow
}

func TestSkipInTheQueueEndsItsCheck(t *testing.T) {
	w := newWorld(t, diligent)
	run := w.start("run", w.plan(inTheQueue(daemonise)), "--id", "x")
	alive := w.watchDaemon()

	w.ok("skip", "x", "a")
	assert.False(t, alive())
	run.ok()
	assert.Equal(t, []string{"b"}, w.landed("x"))
	w.leftNothing()
}

func TestCancelOnADormantBoardEndsTheQueuesCheck(t *testing.T) {
	w := newWorld(t, diligent)
	run := w.start("run", w.plan(inTheQueue(daemonise)), "--id", "x")
	alive := w.watchDaemon()
	run.kill()

	w.ok("cancel", "x")
	assert.False(t, alive())
	assert.Empty(t, w.landed("x"))
	w.leftNothing()
}

func TestCancelReachesTasksThatWait(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Task == "asks" {
			return handoff("question")
		}
		return scripted.Reply{Status: 429, RetryAfter: patience}
	})
	w.serve()
	w.ok("run", w.plan("tasks: [{id: asks, title: Ask}, {id: cools, title: Wait}, {id: last, title: Last, needs: [asks]}]"), "--id", "x", "--parallel", "1", "--detach")
	w.await("x", func(v board.View) bool {
		return len(v.Asks) == 1 && cardOf(v, "cools").Stage != "" && cardOf(v, "cools").State == board.Waiting
	})

	w.ok("cancel", "x")
	v := w.view("x")
	assert.Equal(t, map[string]board.State{"asks": board.Cancelled, "cools": board.Cancelled, "last": board.Cancelled}, statesOf(v))
	assert.Empty(t, v.Asks)
	w.leftNothing()
}

// BenchmarkCancel times `baton cancel`, from its start until the processes have ended and the board has closed.
func BenchmarkCancel(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		w := newWorld(b, daemonising)
		w.start("run", w.plan(twoInARow), "--id", "x")
		alive := w.watchDaemon()
		b.StartTimer()
		w.ok("cancel", "x")
		require.False(b, alive())
	}
}
