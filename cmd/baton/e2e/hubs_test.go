package e2e

import (
	"context"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"baton/activities/llm/scripted"
	"baton/board"
)

const twoInARow = "tasks: [{id: a, title: Add a}, {id: b, title: Add b, needs: [a]}]"

// heldAt is diligent, but for holding one task's coder after it has written its file.
func heldAt(l *latch, task string) script {
	return func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task == task && r.Turn() == 1 {
			l.hold(ctx)
		}
		return diligent(ctx, r)
	}
}

func TestCtrlCStopsAndResumeCarriesOn(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "b"))
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	w.reaches(l)

	stopped := run.signal(syscall.SIGINT)
	assert.Equal(t, 1, stopped.code)
	assert.Contains(t, stopped.stderr, "baton resume x")
	assert.True(t, w.view("x").Dormant)

	l.open()
	w.ok("resume")
	assert.Equal(t, []string{"a", "b"}, w.landed("x"))
	assert.Len(t, w.requests("b", "coder"), 3, "only the call that was cut off is made again")
}

func TestServePicksUpAnOpenBoard(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	w.reaches(l)
	run.kill()
	l.open()

	w.serve()
	w.awaitBoard("x", board.Done)
	assert.Equal(t, "b", w.show("x", "b.txt"))
	status, _ := w.request(http.MethodGet, "/boards/x", "")
	assert.Equal(t, http.StatusOK, status)
}

func TestDetachLeavesAHubBehind(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	w.ok("run", w.plan(twoInARow), "--id", "x", "--detach")
	w.reaches(l)

	follower := w.start("resume")
	follower.says("Board x")
	assert.Contains(t, follower.signal(syscall.SIGINT).stderr, "goes on in the hub")
	l.open()
	w.awaitBoard("x", board.Done)
	assert.Len(t, w.requests("", ""), 6)
}

func TestACommandTakesOverFromTheHubThatItJoined(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			l := newLatch()
			w := newWorld(t, heldAt(l, "a"))
			plan := w.plan(twoInARow)
			first := w.start("run", plan, "--id", "x")
			w.reaches(l)
			second := w.start("run", plan, "--id", "y")
			second.says("Board y")

			first.signal(signal)
			l.open()
			second.ok()
			assert.Equal(t, []string{"a", "b"}, w.landed("y"))
			v := w.view("x")
			assert.True(t, v.Dormant)
			assert.Equal(t, 1, v.Usage.Calls, "nobody asked for the other board to go on")

			w.ok("resume", "x")
			w.leftNothing()
		})
	}
}

func TestAHubStaysForTheBoardsThatJoinedIt(t *testing.T) {
	latches := map[string]*latch{"x": newLatch(), "y": newLatch()}
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		return heldAt(latches[r.Board], "a")(ctx, r)
	})
	plan := w.plan(oneTask)
	first := w.start("run", plan, "--id", "x")
	w.reaches(latches["x"])
	second := w.start("run", plan, "--id", "y")
	w.reaches(latches["y"])

	latches["x"].open()
	first.says("Staying as the hub")
	latches["y"].open()
	second.ok()
	first.ok()
	assert.Len(t, w.requests("", ""), 6)
}
