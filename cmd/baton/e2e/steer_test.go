package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
	"baton/board"
)

func TestPauseStopsBeforeTheNextCall(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	w.reaches(l)
	w.ok("pause", "x")
	l.open()

	assert.Equal(t, 1, run.wait().code)
	v := w.view("x")
	assert.Equal(t, board.Paused, v.State)
	assert.Equal(t, "the board is paused", cardOf(v, "a").Reason)
	assert.Len(t, w.requests("", ""), 2, "the reply on its way is kept, and no other is asked for")

	w.ok("resume")
	assert.Equal(t, []string{"a", "b"}, w.landed("x"))
	assert.Len(t, w.requests("", ""), 6)
}

func TestRetrySkipAndEditMoveAStalledBoard(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "coder" && r.Task != "c" && !strings.Contains(r.Text(), "the other way") {
			return r.Step(writeFile(r.Task+".draft", "kept\n"), handoff("failed"))
		}
		return diligent(ctx, r)
	})
	plan := w.plan("tasks: [{id: a, title: Add a}, {id: b, title: Add b}, {id: c, title: Add c, needs: [a, b]}]")
	require.Equal(t, 1, w.run("run", plan, "--id", "x").code)
	assert.Equal(t, map[string]board.State{"a": board.Failed, "b": board.Failed, "c": board.Blocked}, statesOf(w.view("x")))
	assert.Equal(t, 2, w.run("retry", "x", "c").code, "only a failed task can be retried")

	calls := len(w.requests("", ""))
	w.ok("edit", "x", "a", "--brief", "Do it the other way.")
	w.ok("retry", "x", "a")
	w.ok("skip", "x", "b")
	assert.Len(t, w.requests("", ""), calls, "steering a dormant board spends nothing")

	w.ok("resume")
	assert.Equal(t, []string{"a", "c"}, w.landed("x"))
	assert.Equal(t, "kept", w.show("x", "a.draft"))
	assert.Equal(t, board.Skipped, cardOf(w.view("x"), "b").State)
}

func TestARunningBoardTakesMessagesTasksAndSlots(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	run := w.start("run", w.plan("tasks: [{id: a, title: Add a}, {id: z, title: Add z, needs: [a]}]"), "--id", "x", "--parallel", "1")
	w.reaches(l)

	w.ok("add", "x", "b", "--title", "Add b")
	assert.Equal(t, "waiting for a slot", cardOf(w.view("x"), "b").Reason)
	assert.Contains(t, w.run("edit", "x", "b", "--needs", "b").stderr, "cycle")
	assert.Equal(t, 2, w.run("edit", "x", "a", "--title", "Too late").code)
	w.ok("edit", "x", "z", "--title", "Add z, as edited")
	w.ok("set", "x", "--parallel", "2")
	w.awaitTask("x", "b", board.Done)
	w.ok("tell", "x", "a", "Mind the gap.")
	l.open()

	run.ok()
	assert.Equal(t, []string{"b", "a", "z"}, w.landed("x"))
	assert.Equal(t, "Add z, as edited", w.git("log", "-1", "--format=%s", "baton/x"))
	requests := w.requests("a", "coder")
	require.Len(t, requests, 3, "the handoff that crossed the message is made again")
	assert.Equal(t, 1, strings.Count(requests[2].Text(), "Mind the gap."))
}

func TestASpentBudgetPauses(t *testing.T) {
	const priced = "providers: {compat: {models: {scripted: {prices: {input: 1000, output: 1000}}}}}"
	for flag, c := range map[string]struct{ config, low, high string }{"--budget": {priced, "1.5", "10"}, "--tokens": {"", "1500", "10000"}} {
		t.Run(flag, func(t *testing.T) {
			w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
				reply := diligent(ctx, r)
				reply.Usage = &llm.Usage{Input: 900, Output: 100}
				return reply
			})
			w.config(c.config)
			assert.Equal(t, 1, w.run("run", w.plan(twoInARow), "--id", "x", flag, c.low).code)
			v := w.view("x")
			assert.Equal(t, board.PausedBudget, v.Pause)
			assert.Equal(t, 2, v.Usage.Calls)
			assert.Contains(t, w.run("resume").stderr, "raise it")

			w.ok("resume", flag, c.high)
			assert.Len(t, w.requests("", ""), 6)
		})
	}
}

func TestAStageAsksAtItsLimit(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return writeFile(fmt.Sprint(r.Turn(), ".txt"), "more\n")
	})
	assert.Equal(t, 1, w.run("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "x", "--stage-calls", "2").code)
	assert.Contains(t, cardOf(w.view("x"), "a").Reason, "2 model calls")

	w.ok("approve", "x")
	assert.Equal(t, 1, w.run("resume").code)
	assert.Len(t, w.requests("", ""), 4, "a yes gives one more allowance")

	w.ok("deny", "x")
	assert.Equal(t, 1, w.run("resume").code)
	assert.Equal(t, board.Failed, cardOf(w.view("x"), "a").State)
	assert.Contains(t, w.ok("diff", "x", "a"), "3.txt")
}

func TestAQuestionOutlivesItsHub(t *testing.T) {
	var answer atomic.Value
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Turn() == 2 {
			answer.Store(r.Results()[1])
		}
		return r.Step(writeFile("a.txt", "a\n"), handoff("question"), handoff("done"))
	})
	hub := w.serve()
	w.ok("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "x", "--no-review", "--detach")
	w.awaitTask("x", "a", board.NeedsYou)
	hub.kill()

	w.ok("tell", "x", "a", "Use tabs.")
	w.ok("resume")
	assert.Contains(t, answer.Load(), "Use tabs.")
	assert.Len(t, w.requests("", ""), 3)
}
