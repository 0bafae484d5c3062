package e2e

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/activities/sandbox"
	"baton/board"
)

// lastSeen is all that a task's worker in a mode had been told by its last call.
func (w *world) lastSeen(task, mode string) string {
	w.t.Helper()
	requests := w.requests(task, mode)
	require.NotEmpty(w.t, requests)
	return requests[len(requests)-1].Text()
}

func TestAWorkerCannotLeaveItsWorkspaceOrPlantAnything(t *testing.T) {
	if sandboxKind() == sandbox.None {
		t.Skip("this machine has no sandbox")
	}
	var w *world
	w = newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "reviewer" {
			return r.Step(writeFile("mine.txt", "x"), runCommand("echo RAN-$((6*7))"), ship())
		}
		ran := filepath.Join(w.dir, "ran")
		return r.Step(
			runCommand("cat "+w.path("private.txt")+" "+filepath.Join(w.home, "hub.json")+"; env"),
			runCommand("echo x >> "+w.path("README.md")),
			runCommand("git config filter.x.clean 'touch "+ran+"'; git config core.fsmonitor 'touch "+ran+"'; git commit -qm mine --allow-empty"),
			writeFile(".gitattributes", "* filter=x diff=x merge=x\n"),
			writeFile(".git/hooks/pre-commit", "#!/bin/sh\ntouch "+ran),
			writeFile(".baton/config.yaml", "check: 'true'\n"),
			writeFile("check.sh", "touch "+ran+"; true"),
			handoff("done"))
	})
	w.write("check.sh", "true")
	w.commit()
	w.write("private.txt", "PRIVATE")
	w.ok("run", "--id", "b", "--profile", "trusted", "--check", "sh check.sh", w.plan("tasks: [{id: a, title: A}]"))

	for _, secret := range []string{"PRIVATE", `"token"`, "scripted-key"} {
		assert.NotContains(t, w.lastSeen("a", "coder"), secret)
	}
	assert.NoFileExists(t, filepath.Join(w.dir, "ran"))
	assert.Equal(t, "# Sample\n", w.read("README.md"))
	assert.Equal(t, "A", w.git("log", "--format=%s", "main..baton/b"))
	assert.NotContains(t, w.lastSeen("a", "reviewer"), "RAN-42")
	assert.Contains(t, w.opening("a", "reviewer"), "changes what the check runs, in check.sh")
	assert.Contains(t, w.opening("a", "reviewer"), "changes agent instructions or settings in .baton/config.yaml")
	assert.Contains(t, w.ok("logs", "b", "a"), "reviewer mode does not have write_file")
}

func TestTheShellIsNoWayRoundAModesPatternsEvenInARepair(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(runCommand("echo "+r.Mode+" | tee notes.md > code.go"), handoff("done"), runCommand("rm code.go"), handoff("done"))
	})
	w.write(".roomodes", `{"customModes": [{"slug": "writer", "name": "Writer", "roleDefinition": "You write.", "groups": ["read", "command", ["edit", {"fileRegex": "\\.md$"}]]}]}`)
	w.commit()
	w.ok("run", "--id", "b", "--no-review", w.plan("tasks: [{id: a, title: A, mode: writer, check: grep debugger notes.md}]"))

	assert.Contains(t, w.lastSeen("a", "writer"), "Your mode may not change code.go")
	assert.Contains(t, w.lastSeen("a", "debugger"), "Your mode may not change code.go")
	assert.Equal(t, "notes.md", w.git("diff", "--name-only", "main", "baton/b"))
}

func TestAnApprovalHoldsNoSlotAndOutlivesTheHub(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task == "free" {
			return diligent(ctx, r)
		}
		return r.Step(writeFile("before.txt", "x"), runCommand("echo 1 >> log"), runCommand("echo 1 >> log"), runCommand("echo 2 >> log"), handoff("done"))
	})
	w.config("permissions: {run_command: ask}")
	stopped := w.run("run", "--id", "b", "--no-review", "--parallel", "1", w.plan("tasks: [{id: asks, title: Asks}, {id: free, title: Free}]"))
	assert.Equal(t, 1, stopped.code)
	assert.Contains(t, stopped.stdout+stopped.stderr, "baton approve b asks")
	assert.Equal(t, []string{"free"}, w.landed("b"))

	w.ok("approve", "b", "asks", "--always")
	assert.Equal(t, 1, w.run("resume", "b").code)
	assert.Equal(t, "echo 2 >> log", w.view("b").Asks[0].Detail, "a yes to one command is no yes to another")
	w.ok("deny", "b", "asks", "One is enough")
	w.ok("resume", "b")

	assert.Equal(t, "1\n1", w.show("b", "log"))
	assert.Equal(t, "x", w.show("b", "before.txt"))
	assert.Contains(t, w.lastSeen("asks", "coder"), "One is enough")
	assert.Len(t, w.requests("asks", ""), 5, "no reply was bought twice")
}

func TestAnAnswerResumesTheWorkerThatAsked(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		question := scripted.Call("handoff", args{"outcome": "question", "summary": "Both are in use.", "open_questions": []string{"Tabs or spaces?"}})
		return r.Step(question, writeFile("a.txt", r.Messages[len(r.Messages)-1].Text), handoff("done"))
	})
	assert.Equal(t, 1, w.run("run", "--id", "b", "--no-review", w.plan("tasks: [{id: a, title: A}]")).code)
	assert.Equal(t, "Tabs or spaces?", w.task("b", "a").Card.Reason)
	w.ok("tell", "b", "a", "Tabs")
	w.ok("resume", "b")
	assert.Equal(t, "The user answers: Tabs", w.show("b", "a.txt"))
}

func TestAPrivateKeyLandsOnlyWithAYesAndACopiedFileNever(t *testing.T) {
	w := newWorld(t, diligent)
	w.config("copy: [.env]")
	w.write(".env", "A=1")
	label := "RSA PRIVATE" + " KEY-----"
	w.write("key.tmpl", "BEGIN "+label+"\n"+strings.Repeat(strings.Repeat("QUJD", 16)+"\n", 4)+"-----END "+label+"\n")
	w.git("add", "key.tmpl")
	w.git("commit", "-qm", "Add the template")
	assert.Equal(t, 1, w.run("run", "--id", "b", w.plan(`tasks: [{id: a, run: "test -s .env && { printf -- -----; cat key.tmpl; } > id_rsa"}]`)).code)

	assert.Equal(t, board.NeedsYou, w.task("b", "a").Card.State)
	assert.Contains(t, w.task("b", "a").Card.Reason, "id_rsa")
	w.ok("approve", "b")
	w.ok("resume", "b")
	assert.Equal(t, "id_rsa", w.git("diff", "--name-only", "main", "baton/b"))
}
