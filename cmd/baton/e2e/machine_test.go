package e2e

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/contract"
	"baton/activities/llm/scripted"
	"baton/board"
)

var (
	smallDisk = flag.String("small-disk", "", "an empty file system of 150 to 500 MB, for a test to fill")
	suspend   = flag.Bool("suspend", false, "suspend a hub for longer than its heartbeats allow")
)

func TestADeletedWorkspaceIsLaidOutAgain(t *testing.T) {
	for name, up := range map[string]string{"its files": ".", "every workspace": "../.."} {
		t.Run(name, func(t *testing.T) {
			l := newLatch()
			w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
				if r.Turn() == 1 {
					l.hold(ctx)
				}
				return r.Step(writeFile("a.txt", "a\n"), runCommand("cat a.txt >copy.txt"), handoff("done"))
			})
			run := w.start("run", w.plan(oneTask), "--id", "x", "--no-review")
			w.reaches(l)
			require.NoError(t, os.RemoveAll(filepath.Join(w.workspaceWith("a.txt"), up)))
			l.open()

			run.ok()
			assert.Equal(t, "a", w.show("x", "copy.txt"))
			assert.Equal(t, "# Sample", w.show("x", "README.md"))
			assert.Len(t, w.requests("", ""), 3)
		})
	}
}

func TestABoardFollowsAMovedRepository(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "b"))
	run := w.start("run", w.plan(twoInARow), "--id", "x")
	w.reaches(l)
	moved := filepath.Join(w.dir, "moved")
	require.NoError(t, os.Rename(w.repo, moved))
	w.repo = moved
	l.open()

	run.ok()
	assert.Contains(t, w.ok("status", "x"), "baton set x --repo")
	w.ok("set", "x", "--repo", moved)
	assert.Empty(t, w.view("x").Notices)
	assert.Equal(t, []string{"a", "b"}, w.landed("x"))
	w.ok("accept", "x", "--yes")
	assert.Equal(t, "b\n", w.read("b.txt"))
}

func TestResumeRetriesWhatTheMachineFailed(t *testing.T) {
	l := newLatch()
	w := newWorld(t, heldAt(l, "a"))
	run := w.start("run", w.plan(oneTask), "--id", "x")
	w.reaches(l)
	w.write(filepath.Join(w.home, "config.yaml"), "no_such_key: 1")
	l.open()
	assert.Equal(t, 1, run.wait().code)
	assert.Contains(t, cardOf(w.view("x"), "a").Reason, "config.yaml")

	w.config("")
	w.ok("resume")
	w.landedUnrepaired("a")
}

// To Temporal, a suspended hub is a laptop that slept, or a clock that jumped ahead.
func TestASuspendedHubCarriesOn(t *testing.T) {
	if !*suspend {
		t.Skip("takes half a minute: pass -suspend")
	}
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(runCommand("echo ran >>log; until [ -e go ]; do sleep 0.05; done"), handoff("done"))
	})
	run := w.start("run", w.plan(oneTask), "--id", "x", "--no-review")
	workspace := w.workspaceWith("log")
	require.NoError(t, run.cmd.Process.Signal(syscall.SIGSTOP))
	time.Sleep(contract.HeartbeatTimeout * 3 / 2)
	require.NoError(t, run.cmd.Process.Signal(syscall.SIGCONT))
	w.write(filepath.Join(workspace, "go"), "")

	run.ok()
	assert.Equal(t, "ran", w.show("x", "log"))
	assert.Zero(t, w.ending().Repairs)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	if *smallDisk == "" {
		t.Skip("needs a file system of its own: pass -small-disk")
	}
	for name, spare := range map[string]int64{"nearly": 50 << 20, "to the last byte": 0} {
		t.Run(name, func(t *testing.T) {
			l := newLatch()
			w := newWorld(serial{t}, heldAt(l, "a"))
			w.moveHome(filepath.Join(*smallDisk, filepath.Base(w.dir)))
			t.Cleanup(func() { _ = os.RemoveAll(w.home) })
			run := w.start("run", w.plan(twoInARow), "--id", "x")
			w.reaches(l)
			ballast := filepath.Join(w.home, "ballast")
			fillDisk(t, ballast, spare)
			l.open()

			w.await("x", func(v board.View) bool { return strings.Contains(v.Reason+strings.Join(v.Notices, ""), "MB free") })
			run.says("MB free")
			w.ok("backup", filepath.Join(w.dir, "backup.zip"))
			require.NoError(t, os.Remove(ballast))
			w.ok("resume", "x")
			assert.Equal(t, []string{"a", "b"}, w.landed("x"))
			assert.Len(t, w.requests("", ""), 6)
		})
	}
}

func fillDisk(t *testing.T, path string, spare int64) {
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	size := int64(0)
	for block := make([]byte, 1<<20); err == nil; {
		require.Less(t, size, int64(500<<20), "this is not a small file system")
		var n int
		n, err = file.Write(block)
		size += int64(n)
	}
	require.NoError(t, file.Truncate(size-spare))
}
