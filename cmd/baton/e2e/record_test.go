package e2e

import (
	"archive/zip"
	"bytes"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"

	"baton/activities/llm/scripted"
	"baton/board"
	"baton/workflows/engine"
)

var record = flag.String("record", "", "record the stored home and the histories of this `release`")

// The check holds one task in the queue, but only where the recording's settings say so.
const inFlightPlan = `
check: |
  case $PWD in */queue/*) if [ -n "$RECORDING" ] && [ -e queued.txt ] && [ ! -e working.txt ]; then touch started; until [ -e go ]; do sleep 0.05; done; fi; esac
tasks:
  - {id: landed, title: Land before the recording}
  - {id: queued, title: Be in the merge queue, needs: [landed]}
  - {id: working, title: Be in a conversation, needs: [landed]}
  - {id: asking, title: Wait for an answer, needs: [landed]}
  - {id: waiting, title: Wait for the others, needs: [queued, working, asking]}`

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("rewrites fixtures: pass -record RELEASE")
	}
	l, clash := newLatch(), together(2, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(writeFile("shared.txt", r.Task+"\n"), handoff("done"))
	})
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch {
		case r.Board == "goal":
			return thorough(ctx, r)
		case r.Board == "talk":
			return scripted.Reply{Text: "Hello."}
		case r.Board == "clash":
			return clash(ctx, r)
		case r.Board == "steered":
			return runCommand(daemonise)
		case r.Task == "working" && r.Turn() == 1:
			l.hold(ctx)
		}
		return inFlight(ctx, r)
	})
	w.config("sandbox: {env: [RECORDING=1]}")
	run := w.start("run", w.plan(inFlightPlan), "--id", "x")
	w.reaches(l)
	w.awaitTask("x", "asking", board.NeedsYou)
	queue := w.workspaceWith("started")
	run.kill()
	w.save("testdata/homes", w.storedHome())

	l.open()
	w.write(filepath.Join(queue, "go"), "")
	w.ok("tell", "x", "asking", "Go ahead.")
	w.ok("resume", "x")
	w.takeOtherPaths()
	w.save("../../../workflows/testdata/histories", w.histories())
}

// takeOtherPaths leads the workflows through a goal, a repair, a conflict, a chat and each kind of order.
func (w *world) takeOtherPaths() {
	w.ok("run", "--id", "goal", "--goal", "Add a and b", "--yes", "--check", "test ! -e broken")
	w.ok("run", w.plan("tasks: [{id: a, title: Add a}, {id: b, title: Add b}]"), "--id", "clash", "--no-review")

	hub := w.serve()
	w.ok("chat", "--id", "talk", "Hello?")
	check := "check: |\n  case $PWD in */queue/*) if [ -e held ]; then " + strings.ReplaceAll(daemonise, "started", "holding") + "; fi; test ! -e unfit; esac\n"
	w.ok("run", w.plan(check+"tasks: [{id: a, title: Hang}, {id: unfit, run: touch unfit}]"), "--id", "steered", "--detach")
	w.awaitTask("steered", "unfit", board.Failed)
	w.ok("add", "steered", "held", "--run", "touch held")
	w.workspaceWith("holding")
	for _, order := range []string{"skip steered held", "pause steered", "retry steered unfit", "set steered --parallel 2", "cancel steered"} {
		w.ok(strings.Fields(order)...)
	}
	hub.signal(syscall.SIGINT)
}

// storedHome is the repository and the state, without the workspaces and commands of this machine.
func (w *world) storedHome() fstest.MapFS {
	w.sql("baton.db", "VACUUM")
	w.sql("temporal.db", "VACUUM")
	files, root := fstest.MapFS{}, os.DirFS(w.dir)
	tops, err := fs.Glob(root, "state/projects/*/repo.git")
	require.NoError(w.t, err)
	for _, top := range append(tops, "repo", "state/baton.db", "state/temporal.db") {
		require.NoError(w.t, fs.WalkDir(root, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, strings.HasSuffix(name, ".sample"):
			case entry.IsDir():
				files[name] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
			default:
				files[name] = &fstest.MapFile{Data: []byte(w.read(filepath.Join(w.dir, name))), Mode: 0o644}
			}
			return err
		}))
	}
	return files
}

// histories holds every workflow that has run, as WORKFLOW-ID/history.json.
func (w *world) histories() fstest.MapFS {
	db, err := sql.Open("sqlite", filepath.Join(w.home, "temporal.db"))
	require.NoError(w.t, err)
	var ids string
	require.NoError(w.t, db.QueryRow("SELECT group_concat(workflow_id, ' ') FROM current_executions").Scan(&ids))
	require.NoError(w.t, db.Close())
	temporal, err := engine.Start(w.ctx(), w.home, engine.Options{})
	require.NoError(w.t, err)
	defer temporal.Close()

	files := fstest.MapFS{}
	for id := range strings.FieldsSeq(ids) {
		var h history.History
		for events := temporal.Client.GetWorkflowHistory(w.ctx(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(w.t, err)
			h.Events = append(h.Events, event)
		}
		data, err := temporalproto.CustomJSONMarshalOptions{Indent: " "}.Marshal(&h)
		require.NoError(w.t, err)
		files[fmt.Sprint(id, "/history.json")] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return files
}

// save writes the release's archive. This machine's names give way to others of the same length,
// so that the binary files which hold them stay whole.
func (w *world) save(dir string, files fstest.MapFS) {
	host, err := os.Hostname()
	require.NoError(w.t, err)
	stickyQueue := regexp.MustCompile(regexp.QuoteMeta(host) + `(:[0-9a-f]{8}-)`)
	for _, file := range files {
		file.Data = bytes.ReplaceAll(file.Data, []byte(w.dir), []byte("/"+strings.Repeat("x", len(w.dir)-1)))
		file.Data = stickyQueue.ReplaceAll(file.Data, []byte(strings.Repeat("x", len(host))+"$1"))
	}
	var archive bytes.Buffer
	out := zip.NewWriter(&archive)
	require.NoError(w.t, out.AddFS(files))
	require.NoError(w.t, out.Close())
	require.NoError(w.t, os.MkdirAll(dir, 0o755))
	require.NoError(w.t, os.WriteFile(filepath.Join(dir, *record+".zip"), archive.Bytes(), 0o644))
}
