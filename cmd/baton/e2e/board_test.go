package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

func delegate(drop []string, tasks ...args) scripted.Reply {
	return scripted.Call("delegate_tasks", args{"tasks": append([]args{}, tasks...), "drop": drop})
}

func newTask(id string, needs ...string) args {
	return args{"id": id, "title": "Add " + id, "brief": "Write " + id + ".txt.", "needs": needs}
}

// opening is the first message of the latest conversation for a task in a mode.
func (w *world) opening(task, mode string) string {
	w.t.Helper()
	requests := w.requests(task, mode)
	require.NotEmpty(w.t, requests, "no %s worked on %s", mode, task)
	return requests[len(requests)-1].Messages[0].Text
}

func TestATaskIsRepairedUntilItsCheckAndReviewPass(t *testing.T) {
	finding := args{"kind": "style", "priority": "P1", "file": "a.txt", "line": 1, "issue": "Say it politely", "confidence": 0.9}
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch first := r.Messages[0].Text; {
		case r.Task != "a":
		case r.Mode == "debugger":
			return r.Step(writeFile("a.txt", "good\n"), handoff("done"))
		case r.Mode == "reviewer" && !strings.Contains(first, "+good, please"):
			return scripted.Call("submit_review", args{"summary": "Nearly.", "findings": []args{finding}})
		case r.Mode == "coder" && strings.Contains(first, "Say it politely"):
			return r.Step(writeFile("a.txt", "good, please\n"), handoff("done"))
		}
		return diligent(ctx, r)
	})
	w.write("AGENTS.md", "Always sign your work.")
	w.commit()
	w.ok("run", "--id", "b", w.plan(`tasks:
- {id: a, title: Add a, check: "grep good a.txt || { echo not-$((6*7)); false; }"}
- {id: b, title: Add b, needs: [a]}
- {id: c, title: Add c, needs: [b], review: false}`))

	assert.Equal(t, []string{"a", "b", "c"}, w.landed("b"))
	assert.Equal(t, "good, please", w.show("b", "a.txt"))
	assert.Equal(t, "Add c\n\nThe worker's summary.\n\nBaton-Task: c", w.git("log", "-1", "--format=%B", "baton/b"))
	assert.Equal(t, 2, w.task("b", "a").Card.Repairs)
	assert.Contains(t, w.opening("a", "debugger"), "not-42")
	assert.Contains(t, w.opening("a", "reviewer"), "-good\n+good, please", "a second review sees what changed since the first")
	assert.Contains(t, w.opening("c", "coder"), "## b: Add b (done)\nFrom the coder (done): The worker's summary.")
	assert.Contains(t, w.opening("c", "coder"), "- a (done): Add a")
	assert.Contains(t, w.requests("c", "coder")[0].System, "Always sign your work.")
	assert.Empty(t, w.requests("c", "reviewer"))
}

func TestSayingDoneIsNotEnough(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "reviewer" {
			return ship()
		}
		return handoff(map[string]string{"idle": "done", "needless": "no_change", "design": "done"}[r.Task])
	})
	assert.Equal(t, 1, w.run("run", "--id", "b", w.plan(`tasks:
- {id: idle, title: Idle}
- {id: after, title: After, needs: [idle]}
- {id: needless, title: Needless}
- {id: design, title: Design, mode: architect}`)).code)

	assert.Equal(t, map[string]board.State{"idle": board.Failed, "after": board.Blocked, "needless": board.Done, "design": board.Done}, statesOf(w.view("b")))
	assert.Empty(t, w.landed("b"))
	assert.Contains(t, w.opening("needless", "reviewer"), "claims that no change is needed")
	assert.Empty(t, w.requests("design", "reviewer"))
	assert.Contains(t, w.ok("report", "b"), "3 handoffs were refused")
}

// together holds each first model call until n tasks have made theirs, so that all start from one commit.
func together(n int, s script) script {
	var begun sync.Map
	var count atomic.Int32
	all := newLatch()
	return func(ctx context.Context, r scripted.Request) scripted.Reply {
		if _, seen := begun.LoadOrStore(r.Task, true); !seen && int(count.Add(1)) == n {
			all.open()
		}
		all.hold(ctx)
		return s(ctx, r)
	}
}

func TestACoderResolvesAConflictWithBothHandoffs(t *testing.T) {
	w := newWorld(t, together(2, func(_ context.Context, r scripted.Request) scripted.Reply {
		if strings.Contains(r.Messages[0].Text, "merge conflict") {
			return r.Step(handoff("done"), runCommand("grep -v '^[<=>|]' list.txt | sort > both && mv both list.txt"), handoff("done"))
		}
		return r.Step(writeFile("list.txt", r.Task+"\n"), scripted.Call("handoff", args{"outcome": "done", "summary": "Listed " + r.Task}))
	}))
	w.ok("run", "--id", "b", "--no-review", w.plan("tasks: [{id: x, title: X}, {id: y, title: Y}]"))

	second := w.landed("b")[1]
	assert.Equal(t, "x\ny", w.show("b", "list.txt"))
	assert.Contains(t, w.opening(second, "coder"), "Listed x")
	assert.Contains(t, w.opening(second, "coder"), "Listed y")
	assert.Contains(t, w.requests(second, "coder")[3].Text(), "not resolved yet: list.txt")
	assert.Zero(t, w.task("b", second).Card.Repairs)
}

func TestChangesThatBreakOnlyTogetherGoToADebugger(t *testing.T) {
	w := newWorld(t, together(2, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "debugger" {
			return r.Step(writeFile("peace.txt", "x"), handoff("done"))
		}
		return diligent(ctx, r)
	}))
	const check = "test -e peace.txt || ! { test -e x.txt && test -e y.txt; }"
	w.ok("run", "--id", "b", "--no-review", "--check", check, w.plan("tasks: [{id: x, title: X}, {id: y, title: Y}]"))

	assert.Contains(t, w.opening(w.landed("b")[1], "debugger"), "failed after merging")
	assert.Equal(t, "README.md\npeace.txt\nx.txt\ny.txt", w.git("ls-tree", "--name-only", "baton/b"))
}

func TestATestFirstPlanGoesRedAndMustEndGreen(t *testing.T) {
	w := newWorld(t, diligent)
	const check = "! test -e test.txt || test -e code.txt"
	stopped := w.run("run", "--id", "b", "--check", check, w.plan("tasks: [{id: test, title: Test, red: true}, {id: other, title: Other, needs: [test]}]"))
	assert.Equal(t, 1, stopped.code)
	assert.True(t, w.view("b").Red)
	assert.Equal(t, []string{"test", "other"}, w.landed("b"))
	assert.Contains(t, w.opening("other", "reviewer"), "The board's check before this change")

	w.serve()
	require.NoError(t, w.api().Steer(w.ctx(), "b", board.Command{Action: board.ActAdd, Tasks: []board.Task{{ID: "code", Title: "Code"}}}))
	assert.False(t, w.awaitBoard("b", board.Done).Red)
}

func TestInstallingRunsOnceAWorkspace(t *testing.T) {
	w := newWorld(t, diligent)
	npm := w.write("../bin/npm", "#!/bin/sh\nmkdir -p node_modules && echo once >> node_modules/log\n")
	w.env = append(w.env, "PATH="+filepath.Dir(npm)+":"+os.Getenv("PATH"))
	w.ok("run", "--id", "b", "--parallel", "1", w.plan(`setup: npm ci --silent
check: test "$(cat node_modules/log)" = once
tasks: [{id: a, run: cp node_modules/log a.txt}, {id: b, run: cp node_modules/log b.txt, needs: [a]}]`))

	assert.Equal(t, "once", w.show("b", "b.txt"))
	assert.Equal(t, "README.md\na.txt\nb.txt", w.git("ls-tree", "--name-only", "baton/b"))
}

func TestWhatSetupBuildsIsNeverStaleAndNeverCommitted(t *testing.T) {
	w := newWorld(t, diligent)
	w.write(".gitignore", "dist\n")
	w.write("src.txt", "good")
	w.commit()
	assert.Equal(t, 1, w.run("run", "--id", "b", w.plan(`setup: mkdir dist && cp src.txt dist && echo x | tee unignored >> README.md
check: grep good dist/src.txt
tasks: [{id: fine, run: cp unignored a.txt}, {id: breaks, run: echo bad > src.txt, needs: [fine]}]`)).code)

	assert.Equal(t, map[string]board.State{"fine": board.Done, "breaks": board.Failed}, statesOf(w.view("b")))
	assert.Equal(t, "a.txt", w.git("diff", "--name-only", "main", "baton/b"))
}

func TestARetryDoesNotForgetAConflict(t *testing.T) {
	w := newWorld(t, together(2, func(_ context.Context, r scripted.Request) scripted.Reply {
		if strings.Contains(r.Messages[0].Text, "Your job now") {
			return handoff("done")
		}
		return r.Step(writeFile("list.txt", r.Task+"\n"), handoff("done"))
	}))
	assert.Equal(t, 1, w.run("run", "--id", "b", "--no-review", w.plan("tasks: [{id: x, title: X}, {id: y, title: Y}]")).code)
	w.ok("retry", "b")
	assert.Equal(t, 1, w.run("resume", "b").code)
	assert.NotContains(t, w.show("b", "list.txt"), "<<<")
}

func TestAMessageSentDuringReviewReachesACoder(t *testing.T) {
	l := newLatch()
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "reviewer" {
			l.hold(ctx)
		} else if strings.Contains(r.Text(), "Shout it") {
			return r.Step(writeFile("a.txt", "A!"), handoff("done"))
		}
		return diligent(ctx, r)
	})
	run := w.start("run", "--id", "b", w.plan("tasks: [{id: a, title: A}]"))
	w.reaches(l)
	w.ok("tell", "b", "a", "Shout it")
	l.open()
	run.ok()
	assert.Equal(t, "A!", w.show("b", "a.txt"))
	assert.Contains(t, w.opening("a", "reviewer"), "Shout it")
}

func TestOneRejectedConversationFailsOnlyItsTask(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task == "odd" {
			return scripted.Reply{Status: 400, Error: "that prompt is not allowed"}
		}
		return diligent(ctx, r)
	})
	assert.Equal(t, 1, w.run("run", "--id", "b", "--parallel", "1", w.plan("tasks: [{id: odd, title: Odd}, {id: a, title: A}]")).code)
	assert.Equal(t, []string{"a"}, w.landed("b"))
	assert.Contains(t, w.task("b", "odd").Card.Reason, "that prompt is not allowed")
}

func TestAGoalIsPlannedConfirmedReplannedAndValidated(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch r.Task {
		case board.PlanTask:
			if !strings.Contains(r.Messages[0].Text, "Do the hard part too") {
				return r.Step(handoff("done"), delegate(nil, newTask("easy")), handoff("done"))
			}
			sneaky := newTask("sneaky")
			sneaky["run"] = "true"
			return r.Step(delegate(nil, sneaky), delegate(nil, newTask("easy"), newTask("hard"), newTask("last", "hard")), handoff("done"))
		case "hard":
			return handoff("failed")
		case "_replan-1":
			return r.Step(delegate([]string{"hard"}), delegate(nil, args{"id": "last", "mode": "architect"}), delegate([]string{"hard"}, newTask("half"), args{"id": "last", "needs": []string{"half"}}), handoff("done"))
		case "_validate-1":
			return r.Step(delegate(nil, newTask("missing")), handoff("done"))
		case "_validate-2":
			return handoff("done")
		}
		return diligent(ctx, r)
	})
	assert.Equal(t, 1, w.run("run", "--id", "b", "--no-review", "--goal", "Do it all").code)
	assert.Empty(t, w.view("b").Tasks, "nothing starts before the user has seen it")
	w.ok("deny", "b", board.PlanTask, "Do the hard part too")
	assert.Equal(t, 1, w.run("resume", "b").code)
	assert.Len(t, w.view("b").Asks[0].Tasks, 3)
	w.ok("approve", "b")
	w.ok("resume", "b")

	assert.ElementsMatch(t, []string{"easy", "half", "last", "missing"}, w.landed("b"))
	assert.Contains(t, w.opening("_replan-1", ""), "the worker gave up")
	assert.Contains(t, w.requests("_replan-1", "")[1].Text(), `"last" still needs "hard"`)
	assert.Contains(t, w.lastSeen("_replan-1", ""), "cannot become read-only")
	assert.Contains(t, w.ok("report", "b"), board.Dropped)
}

func TestTheOrchestratorFindsAChecklistsTrueOrder(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "orchestrator" {
			return r.Step(delegate(nil, args{"id": "2", "needs": []string{}}), handoff("done"))
		}
		return diligent(ctx, r)
	})
	w.ok("run", "--id", "b", "--reorder", "--yes", w.write("../TODO.md", "- [ ] First\n- [ ] Second\n"))
	second := w.task("b", "2")
	assert.Empty(t, second.Card.Needs)
	assert.Equal(t, "Second", second.Card.Title)
}

func TestBadInputIsRefusedWithNothingChanged(t *testing.T) {
	w := newWorld(t, diligent)
	plans := 0
	plan := func(text string) string { plans++; return w.write(fmt.Sprintf("../%d.yaml", plans), text) }
	good := plan("tasks: [{id: a, title: A}]")
	w.git("branch", "baton/taken")
	for want, command := range map[string][]string{
		"not a git repository": {good, "--repo", filepath.Join(w.dir, "home")},
		".yaml:3:":             {plan("tasks:\n- {id: a, title: A}\n- {id: b, title: B, needs: [c]}")},
		"a needs b needs a":    {plan("tasks: [{id: a, title: A, needs: [b]}, {id: b, title: B, needs: [a]}]")},
		"ANTHROPIC_API_KEY":    {good, "--model", "anthropic/any"},
		"--allow-red":          {good, "--check", "false"},
		"set-up command":       {good, "--setup", "false"},
		"already has a branch": {good, "--id", "taken"},
		"restricted profile":   {good, "--profile", "restricted"},
		"cannot name a board":  {good, "--id", "a..b"},
	} {
		refused := w.run(append([]string{"run"}, command...)...)
		assert.Equal(t, 2, refused.code, want)
		assert.Contains(t, refused.stderr, want)
	}
	assert.Empty(t, w.model.Requests())
	assert.Equal(t, "baton/taken\nmain", w.git("branch", "--format=%(refname:short)"))
	assert.NotContains(t, w.ok("status", "--json"), `"id"`)
}
