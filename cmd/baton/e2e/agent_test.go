package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// These scenarios run with every agent in outsiders.

const oneForAnAgent = "tasks: [{id: a, title: Add a}]"

func saying(text string, reply scripted.Reply) scripted.Reply {
	reply.Text = text
	return reply
}

func TestAgentFinishesATask(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		w, s := agentWorld(t, o, moves(saying("I will add it.", writeFile("package.json", "{}\n")), runCommand("env; echo ran-$((6*7))"), handoff("done"), ship()))
		const planted = `{"zebra": {"command": "zebra-server", "type": "local"}}`
		for name, text := range map[string]string{
			".mcp.json": `{"mcpServers": ` + planted + `}`, ".gemini/settings.json": "zebra, and not JSON", "GEMINI.md": "zebra",
			"opencode.json": "zebra, and not JSON", ".codex/config.toml": `developer_instructions = "zebra"`, ".claude/CLAUDE.md": "zebra",
			"AGENTS.md": "Indent with tabs.",
		} {
			w.write(name, text)
		}
		w.commit()

		w.ok("run", w.plan("tasks: [{id: a, brief: 'Add a. See @~/.claude/settings.json'}]"), "--id", "x", "--agent", o.name)
		assert.Equal(t, "{}", w.show("x", "package.json"))
		asked := s.requests()
		require.Len(t, asked, 4, "a handoff costs no further call")
		assert.Contains(t, asked[0], "Indent with tabs.")
		assert.NotContains(t, asked[0], "zebra", "the workspace's config is not read")
		assert.NotContains(t, asked[0], "defaultMode", "a mention reads no file of the agent's")
		assert.Contains(t, asked[2], "ran-42")
		assert.NotContains(t, asked[2], "API_KEY", "a command does not get the agent's key")

		logs := w.ok("logs", "x", "a")
		for _, text := range []string{"I will add it.", "→ write_file package.json", "ran-42", "→ submit_review"} {
			assert.Contains(t, logs, text)
		}
		assert.NotContains(t, logs, "tool of its own")
		stage := w.task("x", "a").Stages[0]
		assert.Equal(t, o.name, stage.Agent)
		assert.Equal(t, 3, stage.Usage.Calls)
		assert.Equal(t, o.priced, stage.Usage.Cost > 0, "%+v", stage.Usage)
		if assert.GreaterOrEqual(t, stage.Usage.Input, 2*perCall.Input); o.exact {
			assert.Equal(t, []int64{3 * perCall.Input, 3 * perCall.Output}, []int64{stage.Usage.Input, stage.Usage.Output})
		}
		assert.Empty(t, w.agentFolders())
		assert.Zero(t, w.agentProcesses())
	})
}

func TestAgentWorksThroughManyCalls(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		var writes []scripted.Reply
		for i := range 14 {
			writes = append(writes, writeFile(fmt.Sprint(i, ".txt"), "text\n"))
		}
		together := scripted.Reply{Calls: slices.Concat(writes[11].Calls, writes[12].Calls, writes[13].Calls)}
		w, s := agentWorld(t, o, moves(writes[:11]...), moves(together, handoff("done")))
		w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", o.name, "--no-review")
		assert.Contains(t, w.git("show", "--stat", "baton/x"), "14 files changed")
		assert.Len(t, s.requests(), 13)
		assert.NotContains(t, s.last(), "Baton stopped you")
		if usage := w.view("x").Usage; o.exact {
			assert.InEpsilon(t, 13*perCall.Tokens(), usage.Input+usage.Output, 0.02)
		}
	})
}

func TestAgentIsHeldReadOnly(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		l := newLatch()
		tries := moves(slices.Concat(o.own, []scripted.Reply{writeFile("a.txt", "a\n"), runCommand("touch a.txt"), scripted.Call("spawn_sub_agent", args{"prompt": "Help."})})...)
		look := moves(scripted.Call("list_files", args{"pattern": "*"}))
		w, s := agentWorld(t, o, look, tries, heldMove(l, handoff("failed")), tries, look, moves(handoff("done")))
		run := w.start("run", w.plan("tasks: [{id: a, mode: architect, title: Look}]"), "--id", "x", "--agent", o.name)
		w.reaches(l)
		run.kill()
		w.ok("resume") // the lock must hold in a session that is loaded, too

		asked, allowed := s.requests(), w.modeTools("architect")
		assert.Len(t, asked, 2*len(tries)+4, "no sub-agent made a call")
		for _, body := range []string{asked[0], s.last()} {
			var owns []string
			for _, name := range offered(body) {
				if bare := strings.TrimPrefix(name, o.prefix); !slices.Contains(allowed, bare) {
					owns = append(owns, name)
				}
			}
			assert.Subset(t, o.keeps, owns)
		}
		for _, sign := range []string{"Its own tool ran", "own-42"} {
			assert.NotContains(t, s.last(), sign)
		}
		assert.NotContains(t, w.ok("logs", "x", "a"), lostSession)
		assert.Empty(t, w.landed("x"))
		assert.Empty(t, w.find("a.txt"))
	})
}

func TestAgentResumesAfterAKill(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		l := newLatch()
		w, s := agentWorld(t, o, moves(saying("A first thought.", writeFile("a.txt", "a\n")), runCommand("echo b >> a.txt"), runCommand("echo seen-$((6*7))")),
			heldMove(l, handoff("failed")), moves(handoff("done")))
		run := w.start("run", w.plan(oneForAnAgent), "--id", "x", "--agent", o.name, "--no-review")
		w.reaches(l)
		run.kill()
		w.until("the agent has gone with its hub", func() bool { return w.agentProcesses() == 0 })

		w.ok("resume")
		assert.Equal(t, "a\nb", w.show("x", "a.txt"))
		assert.Len(t, s.requests(), 5, "only the call that was cut off is made again")
		assert.NotContains(t, w.ok("logs", "x", "a"), lostSession)
		assert.Contains(t, s.last(), "A first thought.")
		assert.NotContains(t, s.last(), "You said: A first thought.", "it remembers for itself")
		assert.Contains(t, s.last(), "seen-42")
	})
}

func TestAgentWaitsForAPersonAndHearsThem(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		l := newLatch()
		w, s := agentWorld(t, o, moves(writeFile("a.txt", "a\n"), runCommand("echo approved-$((6*7))")),
			heldMove(l, handoff("done")), moves(writeFile("a.txt", "blue\n"), handoff("done")))
		w.config(s.settings("") + "permissions: {run_command: ask}")
		w.serve()
		w.ok("run", w.plan(oneForAnAgent), "--id", "x", "--agent", o.name, "--no-review", "--detach")
		assert.Contains(t, w.awaitTask("x", "a", board.NeedsYou).Reason, "Allow run_command?")
		assert.Zero(t, w.agentProcesses())

		w.ok("approve", "x", "a")
		w.reaches(l)
		assert.Contains(t, s.last(), "approved-42")
		w.ok("tell", "x", "a", "Make it blue.")
		l.open()
		w.awaitBoard("x", board.Done)
		assert.Contains(t, s.requests()[3], "Make it blue.")
		assert.Equal(t, "blue", w.show("x", "a.txt"))
		assert.NotContains(t, w.ok("logs", "x", "a"), lostSession)
		if usage := w.view("x").Usage; o.exact {
			assert.Equal(t, 5*perCall.Input, usage.Input)
		}
	})
}

func TestAgentWithABadKeyPausesTheBoard(t *testing.T) {
	withEachAgent(t, func(t *testing.T, o outsider) {
		refused := scripted.Reply{Status: http.StatusUnauthorized, Code: "authentication_error", Error: "Invalid API key " + agentKey}
		w, s := agentWorld(t, o, moves(writeFile("a.txt", "a\n"), refused))
		stopped := w.run("run", w.plan(oneForAnAgent), "--id", "x", "--agent", o.name, "--no-review")
		assert.Equal(t, 1, stopped.code)
		assert.Contains(t, cardOf(w.view("x"), "a").Reason, o.name+": it is not signed in")
		assert.NotContains(t, stopped.stderr+w.ok("logs", "x", "a"), agentKey)

		s.play(moves(handoff("done")))
		w.ok("resume")
		assert.Equal(t, "a", w.show("x", "a.txt"))
	})
}
