package e2e

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// moveHome gives the world a new, empty state folder.
func (w *world) moveHome(dir string) {
	w.home = w.path(dir)
	w.env = append(w.env, "BATON_HOME="+w.home)
	w.config("")
}

func TestABackupOfARunningHubFinishesItsBoard(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "b"))
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	w.reaches(l)
	archive := filepath.Join(w.dir, "backup.zip")
	w.ok("backup", archive)
	assert.Equal(t, 2, w.run("backup", archive).code, "a backup replaces nothing")
	run.kill()
	l.open()
	assert.Contains(t, w.run("restore", archive).stderr, "already holds boards")

	w.moveHome("../restored")
	assert.Equal(t, 2, w.run("restore", w.write("../other.zip", "not a zip file")).code)
	w.ok("restore", archive)
	w.ok("resume")
	e := w.ending()
	assert.Equal(t, ending{Tree: e.Tree, Landed: []string{"a", "b"}, Calls: 6}, e)
	assert.Len(t, w.requests("b", "coder"), 3, "the worker goes on from its stored reply")

	w.moveHome("../cancelled")
	w.ok("restore", archive)
	w.ok("cancel", "x")
	assert.Equal(t, board.Cancelled, w.view("x").State, "the first order reaches a workflow that is still starting")
}

func TestCleanKeepsUnlandedWorkUnlessTold(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(runCommand("echo work >a.txt; echo cached >$HOME/cache"), handoff("failed"))
	})
	require.Equal(t, 1, w.run("run", w.plan(oneTask), "--id", "x").code)
	assert.Contains(t, w.run("clean", "x", "--yes").stderr, "cancel it first")
	w.ok("cancel", "x")

	var listed, freed []board.Leftover
	w.json(&listed, "clean")
	w.json(&freed, "clean", "--yes")
	require.Len(t, listed, 1)
	assert.False(t, listed[0].Deleted)
	listed[0].Deleted = true
	assert.Equal(t, listed, freed)

	assert.Contains(t, w.ok("clean", "x", "--yes"), "the work of task a")
	assert.Contains(t, w.ok("diff", "x", "a"), "+work")
	w.ok("clean", "x", "--yes", "--unlanded")
	assert.Equal(t, 2, w.run("status", "x").code)
}
