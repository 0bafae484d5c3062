package e2e

import (
	"archive/zip"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// inFlight is the model of the stored homes. Their journals hold its replies, so it never changes.
func inFlight(ctx context.Context, r scripted.Request) scripted.Reply {
	if r.Task == "asking" && r.Mode == "coder" {
		return r.Step(writeFile("asking.txt", "asking\n"), handoff("question"), handoff("done"))
	}
	return diligent(ctx, r)
}

func TestEveryReleasesHomeIsOpenedAndFinished(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("testdata/homes/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			w := newWorld(t, inFlight)
			stored, err := zip.OpenReader(release)
			require.NoError(t, err)
			defer stored.Close()
			require.NoError(t, os.RemoveAll(w.repo))
			require.NoError(t, os.CopyFS(w.dir, stored))

			w.ok("set", "x", "--repo", w.repo)
			w.ok("tell", "x", "asking", "Go ahead.")
			w.ok("resume", "x")
			e := w.ending()
			assert.Equal(t, ending{Tree: e.Tree, Landed: []string{"asking", "landed", "queued", "waiting", "working"}, Calls: 16}, e)
			assert.Len(t, w.requests("", ""), 7, "the nine stored replies are not asked for again")
			w.ok("accept", "x", "--yes")
			assert.Equal(t, "working\n", w.read("working.txt"))
		})
	}
}

// sql runs statements on a database in the state folder, while no hub does.
func (w *world) sql(file, statements string) {
	w.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(w.home, file))
	require.NoError(w.t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	require.NoError(w.t, err)
}

func TestAnOlderStoreIsCopiedAndMigrated(t *testing.T) {
	migrations, err := filepath.Glob("../../../board/store/migrations/*.sql")
	require.NoError(t, err)
	first, err := os.ReadFile(migrations[0])
	require.NoError(t, err)
	if len(migrations) == 1 {
		t.Skip("there is only one format")
	}
	w := newWorld(t, diligent)
	w.sql("baton.db", string(first)+"; PRAGMA user_version = 1")

	w.ok("run", w.plan(oneTask), "--id", "x")
	assert.Equal(t, board.Done, w.view("x").State)
	assert.FileExists(t, filepath.Join(w.home, "baton.db.v1"))
}

func TestANewerStoreIsRefusedAndLeftAlone(t *testing.T) {
	w := newWorld(t, diligent)
	w.sql("baton.db", "PRAGMA journal_mode = wal; CREATE TABLE later (x); PRAGMA user_version = 9999")
	before := w.read(filepath.Join(w.home, "baton.db"))
	for _, command := range []string{"status", "resume", "serve", "run " + w.plan(oneTask)} {
		r := w.run(strings.Fields(command)...)
		assert.NotZero(t, r.code, command)
		assert.Contains(t, r.stderr, "upgrade Baton", command)
	}
	assert.Equal(t, before, w.read(filepath.Join(w.home, "baton.db")))
}
