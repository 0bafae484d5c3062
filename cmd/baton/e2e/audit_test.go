package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

func TestTheRecordLeadsBackFromACommitAndShowsTampering(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "coder" {
			return r.Step(writeFile("../outside", ""), writeFile("a.txt", "a\n"), handoff("done"))
		}
		return diligent(ctx, r)
	})
	w.serve()
	w.run("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "x", "--check", "true", "--approve", "each")
	w.ok("approve", "x")
	w.ok("resume", "x")
	w.ok("accept", "x", "--yes")
	landed := w.git("rev-parse", "baton/x")
	w.ok("clean", "x", "--yes")
	w.ok("backup", w.path("../backup.zip"))
	w.stopHub()
	restored := w.path("../restored")
	w.env = append(w.env, "BATON_HOME="+restored)
	w.ok("restore", w.path("../backup.zip"))

	var trace board.Trace
	w.json(&trace, "audit", "--commit", landed[:7])
	var steps []string
	for _, d := range trace.Trail {
		steps = append(steps, fmt.Sprint(d.Kind, ": ", d.Decider()))
	}
	require.Equal(t, []string{"work: coder compat/scripted", "check: baton", "review: reviewer compat/scripted", "confirm: user", "land: baton"}, steps)
	assert.True(t, trace.Cleaned)
	assert.Equal(t, "The worker's summary.", trace.Trail[0].Summary)
	assert.Contains(t, fmt.Sprint(trace.Trail[0].Denied), "../outside")
	assert.Equal(t, []board.Approval{{Kind: board.AskDiff, Text: "Review this change before it lands.", Answer: "yes"}}, trace.Trail[3].Approvals)
	assert.Contains(t, w.ok("audit", "--commit", w.git("rev-parse", "main")), landed[:12])
	assert.Contains(t, w.ok("audit", "x"), "took 1 of 1 files into main")
	assert.Contains(t, w.ok("audit", "verify"), "6 records")

	db, err := sql.Open("sqlite", filepath.Join(restored, "baton.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("UPDATE decisions SET decision = json_remove(decision, '$.denied') WHERE seq = 1")
	require.NoError(t, err)
	broken := w.run("audit", "verify")
	assert.Equal(t, 1, broken.code)
	assert.Contains(t, broken.stdout, "record 1 (work of x/a/1)")
}

func TestAChatFilesACardThatBecomesABoard(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch r.Mode {
		case "plan":
			return r.Step(writeFile("docs/plans/a.yaml", twoInARow),
				scripted.Call("issues", args{"action": "search", "query": "letters"}),
				scripted.Call("issues", args{"action": "update", "id": 1, "plan_path": "docs/plans/a.yaml"}),
				scripted.Call("issues", args{"action": "file", "title": "Add c"}),
				scripted.Call("issues", args{"action": "file", "title": "Release", "plan": "tasks: [{id: p, run: npm publish}]"}),
				scripted.Reply{Text: "Planned."})
		case "ask":
			return r.Step(scripted.Call("issues", args{"action": "file", "title": "Not allowed"}), scripted.Reply{Text: "I cannot."})
		}
		return diligent(ctx, r)
	})
	w.serve()
	w.ok("issues", "add", "Add two letters", "--body", "One file each.")
	w.ok("chat", "--id", "c", "--mode", "plan", "Plan the card")
	w.ok("chat", "--id", "d", "--mode", "ask", "File another")
	var turns []board.Decision
	w.json(&turns, "audit")
	require.Len(t, turns, 2)
	assert.Equal(t, []string{"turn", "Plan the card", "plan"}, []string{string(turns[0].Kind), turns[0].Title, turns[0].Mode})
	require.Len(t, turns[1].Denied, 1)
	assert.Equal(t, "issues", turns[1].Denied[0].Tool)

	w.ok("run", "--issue", "1", "--id", "x")
	assert.Equal(t, []string{"a", "b"}, w.landed("x"))
	assert.Contains(t, w.opening("a", "coder"), "One file each.")
	assert.Contains(t, w.ok("issues", "search", "letter"), "2-task plan, board x: done")
	w.ok("issues", "close", "1")
	var open []board.Issue
	w.json(&open, "issues")
	require.Len(t, open, 1)
	assert.Equal(t, []string{"Add c", "chat c"}, []string{open[0].Title, open[0].Author})
	assert.Contains(t, w.run("run", "--issue", "1").stderr, "closed")
}
