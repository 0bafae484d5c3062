package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
	"baton/ui"
)

var (
	seed     = flag.Uint64("seed", 1, "picks the moments at which commands are killed")
	everyOne = flag.Bool("every-boundary", false, "kill at every boundary, and not at a sample")
)

// Each command appends, so the branch shows one that ran twice. Task b fails its check at first.
const (
	smallJob = `{check: "test -f README.md", tasks: [{id: a, title: Add a}]}`
	mixedJob = `
check: test ! -e broken
tasks:
  - {id: a, title: Add a}
  - {id: b, title: Add b}
  - {id: c, run: "echo ran >>c.log"}
  - {id: d, title: Add d, needs: [a, b, c]}`
)

// thorough uses each kind of tool, and has one stage at most for each task and mode.
func thorough(_ context.Context, r scripted.Request) scripted.Reply {
	file := r.Task + ".txt"
	switch {
	case r.Mode == "reviewer":
		return ship()
	case r.Mode == "debugger":
		return r.Step(scripted.Call("delete_file", args{"path": "broken"}), handoff("done"))
	case r.Task == board.PlanTask:
		tasks := []args{{"id": "a", "title": "Add a", "brief": "Add it."}, {"id": "b", "title": "Add b", "brief": "Add it.", "needs": []string{"a"}}}
		return r.Step(scripted.Call("delegate_tasks", args{"tasks": tasks}), handoff("done"))
	case r.Mode == "orchestrator":
		return handoff("done")
	case r.Task == "b":
		return r.Step(runCommand("echo ran >>b.log; touch broken"), handoff("done"))
	}
	return r.Step(writeFile(file, "one\n"), scripted.Call("edit_file", args{"path": file, "old": "one", "new": "one two"}),
		runCommand("echo ran >>"+r.Task+".log"), handoff("done"))
}

// ending is all that must come out the same, however often a board was interrupted.
type ending struct {
	Tree           string
	Landed         []string
	Calls, Repairs int
}

// ending also checks that board x is done, and has left nothing behind.
func (w *world) ending() ending {
	w.t.Helper()
	v := w.view("x")
	require.Equal(w.t, board.Done, v.State)
	e := ending{Tree: w.git("ls-tree", "-r", "baton/x"), Landed: slices.Sorted(slices.Values(w.landed("x"))), Calls: v.Usage.Calls}
	for _, card := range v.Tasks {
		e.Repairs += card.Repairs
		assert.Contains(w.t, w.git("log", "-1", "--format=%B", card.Commit), "Baton-Task: "+card.ID)
	}
	w.leftNothing()
	return e
}

// leftNothing checks for workspaces and commands.
func (w *world) leftNothing() {
	w.t.Helper()
	for _, pattern := range []string{"projects/*/tasks/*", "projects/*/queue/*", "commands/*/name"} {
		left, err := filepath.Glob(filepath.Join(w.home, pattern))
		require.NoError(w.t, err)
		assert.Empty(w.t, left)
	}
}

// ordeal is board x, carried through one command after another.
type ordeal struct {
	*world
	begin  []string
	stored map[string]bool // the replies that were in the store when a command ended
	seen   int             // of the model's requests
}

func newOrdeal(t testing.TB, s script, plan string) *ordeal {
	o := &ordeal{world: newWorld(t, s), stored: map[string]bool{}, begin: []string{"run", "--id", "x"}}
	if plan == "" {
		o.begin = append(o.begin, "--goal", "Add a and b", "--yes", "--check", "test ! -e broken")
	} else {
		o.begin = append(o.begin, o.plan(plan))
	}
	return o
}

// next is the command that a user would type now.
func (o *ordeal) next() []string {
	if _, err := o.tryView("x"); err != nil {
		return o.begin
	}
	return []string{"resume", "x"}
}

// audit comes after each command: it must not have asked for a reply that was stored before it.
func (o *ordeal) audit() {
	o.t.Helper()
	requests := o.model.Requests()
	for _, r := range requests[o.seen:] {
		key := fmt.Sprint(r.Task, "/", r.Mode, "/", r.Turn())
		assert.False(o.t, o.stored[key], "the reply %s was bought again", key)
	}
	o.seen = len(requests)
	_, _ = look(o.world, func(ctx context.Context, hub ui.Hub) (bool, error) { // there may be no board yet
		stages, err := hub.Timeline(ctx, "x")
		for _, s := range stages {
			for turn := range s.Usage.Calls {
				o.stored[fmt.Sprint(s.Task, "/", s.Mode, "/", turn)] = true
			}
		}
		return true, err
	})
}

func TestKilledAtEachBoundary(t *testing.T) {
	t.Parallel()
	for _, at := range []string{"baton.db", "temporal.db", "git"} {
		t.Run(at, func(t *testing.T) {
			calm := newOrdeal(t, thorough, smallJob)
			calm.doomed(doom{at: at}, calm.next()...).ok()
			want := calm.ending()
			tally, err := os.Stat(calm.tally())
			require.NoError(t, err)
			require.Greater(t, tally.Size(), int64(10), "too few boundaries were seen")

			boundaries := rand.New(rand.NewPCG(*seed, 0)).Perm(int(tally.Size()))
			if !*everyOne {
				boundaries = boundaries[:2]
			}
			for _, n := range boundaries {
				t.Run(fmt.Sprint(n+1), func(t *testing.T) {
					o := newOrdeal(t, thorough, smallJob)
					o.doomed(doom{at: at, n: int64(n + 1)}, o.next()...).wait()
					o.audit()
					o.ok(o.next()...)
					o.audit()
					assert.Equal(t, want, o.ending())
				})
			}
		})
	}
}

func TestACommandOutlivesItsHub(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(runCommand("echo before; echo ran >>log; until [ -e go ]; do sleep 0.05; done; rm go; echo after"), handoff("done"))
	})
	run := w.start("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "x", "--no-review")
	workspace := w.workspaceWith("log")
	run.kill()

	resume := w.start("resume")
	resume.says("Board x")
	w.write(filepath.Join(workspace, "go"), "")
	resume.ok()
	assert.Equal(t, "ran", w.show("x", "log"))
	requests := w.requests("a", "")
	require.Len(t, requests, 2)
	assert.Equal(t, []string{"before\nafter"}, requests[1].Results())
}

// workspaceWith waits for a workspace that holds a file.
func (w *world) workspaceWith(file string) string {
	w.t.Helper()
	var found []string
	w.until("a workspace holds "+file, func() bool {
		found, _ = filepath.Glob(filepath.Join(w.home, "projects/*/*/*/*", file))
		return len(found) > 0
	})
	return filepath.Dir(found[0])
}
