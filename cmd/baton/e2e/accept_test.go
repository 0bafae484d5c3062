package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

func TestAcceptTestsWhatItTakesAndKeepsTheUsersWork(t *testing.T) {
	w := newWorld(t, diligent)
	plan := w.write("TODO.md", "# Plan\r\n\r\n- [ ] First\r\n- [ ] Second\r\n")
	w.commit()
	w.ok("run", "--id", "b", "--check", "! test -e 2.txt || test -e 1.txt", plan)
	w.write("later.txt", "committed since")
	w.commit()
	w.write("README.md", "unsaved")
	before := w.git("rev-parse", "HEAD")

	assert.Equal(t, 2, w.run("accept", "b").code, "there is nobody to say yes")
	half := w.run("accept", "b", "--yes", "--only", "2.txt")
	assert.Contains(t, half.stderr, "nothing was changed")
	w.write("1.txt", "mine")
	assert.NotZero(t, w.run("accept", "b", "--yes").code)
	assert.Equal(t, "mine", w.read("1.txt"))
	require.NoError(t, os.Remove(w.path("1.txt")))
	hook := w.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
	assert.Contains(t, w.run("accept", "b", "--yes").stderr, "not today")
	assert.Equal(t, before, w.git("rev-parse", "HEAD"))
	assert.Equal(t, "M README.md", w.git("status", "--porcelain"))

	require.NoError(t, os.Remove(hook))
	w.ok("accept", "b", "--yes", "--tick")
	assert.Equal(t, "1.txt\n2.txt", w.git("diff", "--name-only", before, "HEAD"))
	assert.Equal(t, "unsaved", w.read("README.md"))
	assert.Equal(t, "# Plan\r\n\r\n- [x] First\r\n- [x] Second\r\n", w.read("TODO.md"))
}

func TestApproveEachSendsCommentsBackToTheWorker(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if strings.Contains(r.Messages[0].Text, "a.txt:1: Louder") {
			return r.Step(writeFile("a.txt", "A!"), handoff("done"))
		}
		return diligent(ctx, r)
	})
	w.write(".baton/config.yaml", "approve: each")
	w.serve()
	assert.Equal(t, 1, w.run("run", "--id", "b", "--no-review", w.plan("tasks: [{id: a, title: A}]")).code)
	first := w.view("b").Asks[0].ID
	require.NoError(t, w.api().Steer(w.ctx(), "b", board.Command{Action: board.ActDeny, Ask: first, Comments: []board.Comment{{File: "a.txt", Line: 1, Text: "Louder"}}}))
	w.awaitBoard("b", board.NeedsYou)
	assert.Empty(t, w.landed("b"))
	assert.Equal(t, board.Conflict, board.CodeOf(w.api().Steer(w.ctx(), "b", board.Command{Action: board.ActApprove, Ask: first})), "a yes is for the diff that was seen")
	w.ok("approve", "b")
	w.awaitBoard("b", board.Done)
	assert.Equal(t, "A!", w.show("b", "a.txt"))
}

func TestAFailedTaskIsMendedByHandAndTheUsersCommitsAreBroughtIn(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(writeFile("README.md", "both\n"), handoff("done"))
	})
	assert.Equal(t, 1, w.run("run", "--id", "b", "--no-review", w.plan(`tasks:
- {id: readme, run: echo board > README.md}
- {id: broken, run: echo draft > a.txt, check: grep final a.txt}
- {id: last, run: cat a.txt mine.txt > last.txt, needs: [broken]}`)).code)

	w.write("mine.txt", "mine\n")
	w.write("README.md", "user\n")
	w.commit()
	w.ok("sync", "b")
	assert.Equal(t, 1, w.run("resume", "b").code)
	assert.Equal(t, "board", w.show("b", "README.md"), "a worker's merge of the user's commits needs their yes")
	w.ok("approve", "b")
	assert.Equal(t, 1, w.run("resume", "b").code)
	assert.Equal(t, "both", w.show("b", "README.md"))
	w.git("merge-base", "--is-ancestor", "main", "baton/b")

	folder := strings.TrimSpace(w.ok("open", "b", "broken"))
	assert.Equal(t, "draft\n", w.read(filepath.Join(folder, "a.txt")))
	w.write(filepath.Join(folder, "a.txt"), "final\n")
	w.ok("retry", "b", "broken", "--mended")
	w.ok("resume", "b")
	assert.Equal(t, "final\nmine", w.show("b", "last.txt"))
}

func TestABoardIsPushedWithItsReportAsThePullRequest(t *testing.T) {
	w := newWorld(t, diligent)
	remote, said := filepath.Join(w.dir, "remote.git"), filepath.Join(w.dir, "said")
	w.git("init", "-q", "--bare", "-b", "main", remote)
	w.git("remote", "add", "origin", remote)
	w.git("push", "-q", "origin", "main")
	gh := w.write("../bin/gh", "#!/bin/sh\n[ \"$2\" = create ] || exit 0\n{ echo \"$@\"; cat; } > "+said+"\necho https://example.com/pull/1\n")
	w.env = append(w.env, "PATH="+filepath.Dir(gh)+":"+os.Getenv("PATH"))
	w.ok("run", "--id", "b", w.plan("goal: Greet\ntasks: [{id: a, run: echo hi > a.txt}]"))

	assert.Equal(t, 2, w.run("accept", "b", "--pr").code)
	assert.NotContains(t, w.git("ls-remote", "origin"), "baton/b")
	assert.Contains(t, w.ok("accept", "b", "--pr", "--yes"), "https://example.com/pull/1")
	assert.Contains(t, w.git("ls-remote", "origin"), w.git("rev-parse", "baton/b"))
	assert.Contains(t, w.read(said), "1 of 1 tasks done")
}

func TestEachKindOfRepositoryWorksOrIsRefusedByName(t *testing.T) {
	w := newWorld(t, diligent)
	plan := w.plan("tasks: [{id: a, run: echo hi > a.txt}]")
	w.write("second.txt", "x")
	w.commit()
	w.git("init", "-q", "-b", "main", "../empty")
	w.git("clone", "-q", "--depth", "1", "file://"+w.repo, "../shallow")
	w.git("worktree", "add", "-q", "../linked")
	for _, kind := range []string{"empty", "shallow", "linked"} {
		dir := filepath.Join(w.dir, kind)
		w.ok("run", "--id", kind, "--repo", dir, plan)
		w.ok("accept", kind, "--yes")
		assert.Equal(t, "hi", w.git("-C", dir, "show", "HEAD:a.txt"), kind)
	}
	w.git("update-index", "--add", "--cacheinfo", "160000,"+w.git("rev-parse", "HEAD")+",lib")
	w.write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ../lib\n")
	w.git("add", ".gitmodules")
	w.git("commit", "-qm", "Add a submodule")
	assert.Contains(t, w.run("run", plan).stderr, "submodule")
}
