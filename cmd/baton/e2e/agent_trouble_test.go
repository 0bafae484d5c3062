package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/activities/sandbox"
	"baton/board"
	"baton/ui"
)

// These run with the small agent alone: what they test is on Baton's side.

func TestOneAgentCodesAndAModelReviews(t *testing.T) {
	delegate := scripted.Call("delegate_tasks", args{"tasks": []args{{"id": "a", "title": "Add a", "brief": "Add a.txt."}}})
	w, s := agentWorld(t, small, moves(delegate, handoff("done"), writeFile("a.txt", "a\n"), handoff("done"), handoff("no_change")))
	w.config(s.settings("modes: [orchestrator, Code]"))
	w.env = append(w.env, "BATON_MODEL=compat/scripted", "OPENAI_BASE_URL="+w.model.URL)

	w.ok("run", "--goal", "Add a", "--id", "x", "--yes")
	assert.Equal(t, []string{"a"}, w.landed("x"))
	assert.Len(t, w.requests("", ""), 1)
	assert.Len(t, w.requests("a", "reviewer"), 1)
}

func TestAnAgentReviewsARange(t *testing.T) {
	w, s := agentWorld(t, small, moves(ship()))
	w.config(s.settings("modes: [review]"))
	w.write("a.txt", "a\n")
	w.commit()
	assert.Contains(t, w.ok("review", "HEAD", "--json"), `"ship"`)
	assert.Len(t, s.requests(), 1)
}

func TestAMissingAgentIsRefusedAndAnInstalledOneOffered(t *testing.T) {
	w, s := agentWorld(t, small)
	var health ui.Health
	w.json(&health, "doctor")
	assert.Contains(t, health.Agents, "small")
	assert.Contains(t, w.ok("doctor"), "--agent")

	w.serve()
	_, page := w.request(http.MethodGet, "/", "")
	assert.Contains(t, page, "Use small")
	w.request(http.MethodPut, "/api/v1/agent", `{"agent": "small"}`)
	_, page = w.request(http.MethodGet, "/", "")
	assert.Contains(t, page, "Boards will use <code>small</code>")

	w.config("agents: {gone: {command: [no-such-program]}}")
	for name, cause := range map[string]string{"gone": "no-such-program was not found", "nobody": `there is no agent "nobody"`} {
		refused := w.run("run", w.plan(oneForAnAgent), "--agent", name)
		assert.Equal(t, 2, refused.code)
		assert.Contains(t, refused.stderr, cause)
	}
	assert.Empty(t, s.requests())
}

func TestABrokenAgentSaysWhyAndLosesNoWork(t *testing.T) {
	w, s := agentWorld(t, small, moves(writeFile("a.txt", "a\n"), own("crash", args{})))
	w.serve()
	w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", "small", "--no-review", "--detach")
	assert.Contains(t, w.awaitTask("x", "a", board.NeedsYou).Reason, "exited with status 3: out of memory")

	w.config("agents: {small: {command: [sleep, '1000'], timeout: 200ms}}")
	w.ok("approve", "x", "a")
	w.await("x", func(v board.View) bool {
		card := cardOf(v, "a")
		return card.State == board.NeedsYou && strings.Contains(card.Reason, "said nothing for 200ms")
	})
	assert.Zero(t, w.agentProcesses())

	require.NoError(t, os.RemoveAll(w.agentFolders()[0])) // as on another machine
	w.config(s.settings(""))
	s.play(moves(handoff("done")))
	w.ok("approve", "x", "a")
	w.awaitBoard("x", board.Done)
	assert.Equal(t, "a", w.show("x", "a.txt"))
	assert.Contains(t, w.ok("logs", "x", "a"), lostSession)
	assert.Contains(t, s.last(), "Add a")
	assert.Contains(t, s.last(), "You called write_file")
}

func TestAnAgentWaitsOutARateLimitAndIsCancelled(t *testing.T) {
	w, _ := agentWorld(t, small, moves(writeFile("a.txt", "a\n"), scripted.Reply{Status: http.StatusTooManyRequests, Error: "Slow down"}))
	w.serve()
	w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", "small", "--detach")
	w.await("x", func(v board.View) bool { return strings.Contains(cardOf(v, "a").Reason, "429") })

	w.ok("cancel", "x", "a")
	w.awaitTask("x", "a", board.Cancelled)
	assert.Zero(t, w.agentProcesses())
	assert.Empty(t, w.agentFolders())
}

func TestAnAgentIsHeldToItsLimits(t *testing.T) {
	w, s := agentWorld(t, small, moves(writeFile("a.txt", "a\n"), writeFile("b.txt", "b\n"), own("shell", args{})))
	w.config(s.settings("") + "stage_calls: 2")
	w.serve()
	w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", "small", "--detach")
	assert.Contains(t, w.awaitTask("x", "a", board.NeedsYou).Reason, "2 model calls")
	assert.Len(t, s.requests(), 2)

	w.ok("approve", "x", "a") // from here on it only tries its own tool, and never ends its turn
	w.await("x", func(v board.View) bool { return strings.Contains(cardOf(v, "a").Reason, "4 model calls") })
	assert.Contains(t, w.ok("logs", "x", "a"), "small turned to a tool of its own")
}

func TestAnAgentSeesItsSignInAndNoWorkspace(t *testing.T) {
	w, s := agentWorld(t, small, moves(runCommand(`cat "${PWD%%/tasks/*}"/tasks-agents/*/ticket; echo looked`), writeFile("a.txt", "a\n"), handoff("done")))
	if sandboxKind() == sandbox.None {
		t.Skip("this machine has no sandbox")
	}
	signIn, secret := w.write("../home/.small/auth.json", `"old"`), w.write("../home/.ssh/id", "private")
	wrapper := w.write("../small", `#!/bin/sh
test "$(cat ~/.small/auth.json)" = '"old"' || exit 10
if cat `+secret+` || ls `+filepath.Join(w.repo, ".git")+` || ls ../../../tasks || touch here; then exit 11; fi
echo '"new"' >~/.small/next && mv ~/.small/next ~/.small/auth.json
exec "$@"
`)
	s.config = strings.Replace(s.config, "command: [", "command: ["+wrapper+", ", 1)
	w.config(s.settings("files: [~/.small/auth.json]"))

	w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", "small", "--no-review")
	assert.Equal(t, "\"new\"\n", w.read(signIn), "a renewed sign-in goes back to the user")
	assert.Contains(t, s.last(), "looked")
	assert.NotContains(t, s.last(), "127.0.0.1:", "a command cannot read what the agent keeps")
}
