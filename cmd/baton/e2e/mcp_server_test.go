package e2e

import (
	"context"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// editor is an MCP client of `baton mcp`.
type editor struct {
	*sdk.ClientSession
	w     *world
	heard *output // every reply, and stderr
}

func (w *world) editor(flags ...string) editor {
	w.t.Helper()
	cmd, heard := w.command(append([]string{"mcp"}, flags...)...), &output{}
	cmd.Stderr = heard
	session, err := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil).Connect(w.ctx(), &sdk.CommandTransport{Command: cmd}, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = session.Close() })
	return editor{session, w, heard}
}

func (e editor) call(tool string, in args, refused bool) string {
	e.w.t.Helper()
	res, err := e.CallTool(e.w.ctx(), &sdk.CallToolParams{Name: tool, Arguments: in})
	require.NoError(e.w.t, err)
	text := res.Content[0].(*sdk.TextContent).Text
	require.Equal(e.w.t, refused, res.IsError, "%s %v: %s", tool, in, text)
	_, _ = e.heard.Write([]byte(text))
	return text
}

func (e editor) ok(tool string, in args) string { e.w.t.Helper(); return e.call(tool, in, false) }

func (e editor) refused(tool string, in args) string { e.w.t.Helper(); return e.call(tool, in, true) }

func TestAnEditorsBoardOutlivesIt(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	w.write("plan.yaml", "tasks: [{id: a, title: Add a}]")
	e := w.editor()
	assert.Contains(t, e.ok("start_board", args{"id": "x", "plan": "plan.yaml"}), `"state":"running"`)
	w.reaches(l)
	e.ok("delegate_tasks", args{"board": "x", "tasks": []args{newTask("b", "a")}})
	assert.Contains(t, e.refused("delegate_tasks", args{"board": "x", "tasks": []args{newTask("b")}}), "b", "a task cannot be rewritten")
	require.NoError(t, e.Close())
	assert.NotContains(t, e.heard.String(), w.address().Token)

	l.open()
	e = w.editor()
	assert.Contains(t, e.ok("board_status", args{"board": "x", "wait": true}), "baton accept x")
	assert.Equal(t, []string{"a", "b"}, w.landed("x"))
	w.stopHub()
	assert.Regexp(t, `The worker's summary.*"verdict":"ship"`, e.ok("read_handoffs", args{"board": "x", "task": "b"}))
	assert.Contains(t, e.ok("board_report", args{"board": "x"}), "2 of 2 tasks done")
	assert.Contains(t, e.ok("list_boards", nil), `"id":"x"`)
	assert.Contains(t, e.refused("delegate_tasks", args{"board": "x", "tasks": []args{newTask("c")}}), "takes no more")

	w.git("init", "-q", "../other")
	e = w.editor("--repo", w.path("../other"))
	assert.JSONEq(t, `{"boards": []}`, e.ok("list_boards", nil))
	assert.Contains(t, e.refused("board_report", args{"board": "x"}), "has no board")
}

func TestAnEditorCannotLoosenABoard(t *testing.T) {
	l := newLatch()
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "orchestrator" {
			return r.Step(delegate(nil, newTask("a")), handoff("done"))
		}
		return heldAt(l, "a")(ctx, r)
	})
	e := w.editor()
	for _, name := range []string{"repo", "profile", "budget", "limits", "check", "setup", "model", "allow_red", "no_review", "yes", "open_network"} {
		assert.Contains(t, e.refused("start_board", args{"goal": "Add a", name: true}), name)
	}
	for plan, why := range map[string]string{
		"tasks: [{id: a, run: date}]":                       "runs a command",
		"tasks: [{id: a, title: A, review: false}]":         "review off",
		"tasks: [{id: a, title: A, red: true}]":             "check fail",
		"tasks: [{id: a, title: A, model: compat/other}]":   "own model",
		"tasks: [{id: a, title: A, check: ls}]":             "check of its own",
		"tasks: [{id: a, title: A, mode: general}]":         "general mode",
		"{check: 'true', tasks: [{id: a, title: A}]}":       "replaces the repository's",
		"{setup: 'make tools', tasks: [{id: a, title: A}]}": "replaces the repository's",
	} {
		assert.Contains(t, e.refused("start_board", args{"plan": w.write("plan.yaml", plan)}), why)
	}
	require.NoError(t, os.Symlink(w.plan(twoInARow), w.path("link.yaml")))
	for _, path := range []string{"../plan.yaml", w.path("../plan.yaml"), "link.yaml"} {
		assert.Contains(t, e.refused("start_board", args{"plan": path}), "must be a file in")
	}

	e.ok("start_board", args{"id": "goal", "goal": "Add a"})
	assert.Contains(t, e.ok("board_status", args{"board": "goal", "wait": true}), "waits for the user")
	assert.Contains(t, e.refused("delegate_tasks", args{"board": "goal", "tasks": []args{newTask("c")}}), "approved")
	assert.Equal(t, board.NeedsYou, w.view("goal").State)
	assert.Empty(t, w.requests("", "coder"))

	w.ok("run", w.plan(twoInARow), "--id", "loose", "--profile", "trusted", "--detach")
	assert.Contains(t, e.refused("delegate_tasks", args{"board": "loose", "tasks": []args{newTask("c")}}), "trusted profile")

	w.write(".baton/config.yaml", "check: 'false'")
	assert.Contains(t, e.refused("start_board", args{"tasks": []args{newTask("a")}}), "nothing was started")
}
