package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
	"baton/board"
	"baton/ui"
)

// lines are a chat's script: the replies, in order, to a message that ends in each key.
type lines map[string][]scripted.Reply

// sentBack matches what Baton says to a worker whose files are at fault.
var sentBack = regexp.MustCompile(`^(These conflicts|Your mode may not|Baton cannot run)`)

func (l lines) play(ctx context.Context, r scripted.Request) scripted.Reply {
	replies := 0
	for _, m := range slices.Backward(r.Messages) {
		for cue, answers := range l {
			if m.Role == llm.User && strings.HasSuffix(m.Text, cue) {
				return answers[min(replies, len(answers)-1)]
			}
		}
		if m.Role == llm.Assistant {
			replies++
		} else if m.Role == llm.User && !sentBack.MatchString(m.Text) {
			break
		}
	}
	if r.Task != board.ChatTask {
		return diligent(ctx, r)
	}
	return words("Noted.")
}

// pausing is play, but for holding the calls that match until the latch opens.
func (l lines) pausing(at *latch, match func(scripted.Request) bool) script {
	return func(ctx context.Context, r scripted.Request) scripted.Reply {
		if match(r) {
			at.hold(ctx)
		}
		return l.play(ctx, r)
	}
}

func afterResult(text string) func(scripted.Request) bool {
	return func(r scripted.Request) bool {
		last := r.Messages[len(r.Messages)-1]
		return last.Role == llm.ToolResult && strings.Contains(last.Text, text)
	}
}

func words(text string) scripted.Reply { return scripted.Reply{Text: text} }

func (w *world) chat(id string) board.ChatView {
	w.t.Helper()
	v, err := look(w, func(ctx context.Context, hub ui.Hub) (board.ChatView, error) { return hub.Chat(ctx, id, 0) })
	require.NoError(w.t, err)
	return v
}

// say sends a message through the running hub, and returns its turn once the chat has come to rest.
func (w *world) say(id, text string) board.Turn {
	w.t.Helper()
	n, err := w.api().Say(w.ctx(), id, board.Speech{Text: text})
	require.NoError(w.t, err)
	return w.rested(id, n)
}

func (w *world) rested(id string, n int) board.Turn {
	w.t.Helper()
	w.await(id, func(v board.View) bool { return v.State != board.Running })
	turn, _ := w.chat(id).Turn(n)
	return turn
}

// chatting starts a hub, and a chat named c in a mode.
func (w *world) chatting(mode string) *process {
	w.t.Helper()
	hub := w.serve()
	_, err := w.api().StartChat(w.ctx(), board.ChatRequest{ID: "c", Repo: w.repo, Mode: mode})
	require.NoError(w.t, err)
	return hub
}

func (w *world) lastRequest() scripted.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (w *world) changedBy(id string) (paths []string) {
	w.t.Helper()
	diff, err := look(w, func(ctx context.Context, hub ui.Hub) (board.Diff, error) { return hub.Diff(ctx, id, board.DiffQuery{}) })
	require.NoError(w.t, err)
	for _, change := range diff.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

func TestChatRemembersAndKeepsItsModeAcrossHubsAndForks(t *testing.T) {
	w := newWorld(t, lines{"Add x": {writeFile("x.txt", "x"), words("I cannot.")}}.play)
	assert.Equal(t, "I cannot.\n", w.ok("chat", "--id", "c", "--mode", "ask", "Add x"))
	assert.Contains(t, w.lastRequest().Results()[0], "ask mode does not have write_file")
	assert.NotContains(t, w.lastRequest().Tools, "handoff")

	var out struct {
		ID, Mode string
		Turn     board.Turn
	}
	w.json(&out, "chat", "--fork", "c", "--id", "d", "Why not?")
	assert.Equal(t, []any{"d", "ask", 2, "Noted."}, []any{out.ID, out.Mode, out.Turn.N, out.Turn.Answer})
	assert.Contains(t, w.lastRequest().Text(), "I cannot.")
	assert.Equal(t, 1, w.chat("c").Last, "the fork's turn is its own")

	w.ok("chat", "--id", "d", "/mode agent Add x")
	assert.Equal(t, []string{"x.txt"}, w.changedBy("d"))
	assert.Equal(t, []string{"ask", "build"}, []string{w.chat("c").Mode, w.chat("d").Mode})
	assert.Equal(t, "main", w.git("branch", "--format=%(refname:short)"), "a chat makes no branch")
	assert.Empty(t, w.git("status", "--porcelain"))
	assert.NotContains(t, w.run("status", "--all", "--json").stdout, `"chat"`)
}

func TestChatRefusesBadInputAndKeepsNothing(t *testing.T) {
	w := newWorld(t, diligent)
	w.serve()
	for want, args := range map[string][]string{
		`unknown mode "bulid"`: {"--mode", "bulid", "hello"},
		`unknown mode "x"`:     {"/mode x hello"},
		"there is no message":  {" "},
		"over 64 KB":           {strings.Repeat("a", 70_000)},
		"cannot name":          {"--id", "../c", "hello"},
		`no chat "c"`:          {"--id", "c"},
	} {
		refused := w.run(append([]string{"chat"}, args...)...)
		assert.Equal(t, 2, refused.code, want)
		assert.Contains(t, refused.stderr, want)
	}
	assert.JSONEq(t, "[]", w.ok("chat", "--list", "--json"))
}

func TestChatFollowsWhatTheUserCommitsAndAccepts(t *testing.T) {
	w := newWorld(t, lines{
		"Add both": {writeFile("a.txt", "a\n"), writeFile("b.txt", "b\n"), words("Added.")},
		"Redo a":   {writeFile("a.txt", "again\n"), scripted.Call("read_file", args{"path": "mine.txt"}), words("Redone.")},
	}.play)
	w.chatting("build")
	assert.Equal(t, []string{"a.txt", "b.txt"}, w.say("c", "Add both").Files)
	w.ok("accept", "c", "--yes", "--only", "a.txt")
	assert.Equal(t, []string{"b.txt"}, w.changedBy("c"))

	w.write("mine.txt", "the user's own\n")
	w.commit()
	assert.Equal(t, []string{"a.txt"}, w.say("c", "Redo a").Files)
	assert.Contains(t, w.lastRequest().Text(), "the user's own")
	w.ok("accept", "c", "--yes")
	assert.Equal(t, "again\nb\n", w.read("a.txt")+w.read("b.txt"))
	assert.False(t, w.chat("c").HasChanges())
	assert.NotContains(t, w.git("log", "--format=%s %an"), "Work in progress")

	_, err := w.api().Fork(w.ctx(), "c", board.ForkRequest{ID: "early", Turn: 1})
	require.NoError(t, err)
	assert.Equal(t, []string{"a.txt", "b.txt"}, w.changedBy("early"))
}

func TestChatStaysPutOnAConflictUntilItIsMerged(t *testing.T) {
	w := newWorld(t, lines{
		"Retitle":           {writeFile("README.md", "# Theirs\n"), words("Done.")},
		"what both intend.": {words("Nothing to do."), writeFile("README.md", "# Both\n"), words("Merged.")},
	}.play)
	w.chatting("build")
	w.say("c", "Retitle")
	w.write("README.md", "# Mine\n")
	w.commit()
	w.say("c", "And now?")
	assert.Contains(t, w.chat("c").Notice, "conflict with this chat's changes to README.md")

	w.ok("sync", "c")
	assert.Equal(t, "Merged.", w.rested("c", 3).Answer)
	assert.Contains(t, w.lastRequest().Text(), "not resolved yet")
	assert.Empty(t, w.chat("c").Notice)
	w.ok("accept", "c", "--yes")
	assert.Equal(t, "# Both\n", w.read("README.md"))
}

func TestStoppedAndFailedTurnsKeepTheMessageAndTheWork(t *testing.T) {
	l := newLatch()
	w := newWorld(t, lines{
		"Add a": {writeFile("a.txt", "a"), words("Added.")},
		"Add b": {writeFile("b.txt", "b"), {Status: 401, Error: "bad key"}},
	}.pausing(l, afterResult("a.txt")))
	first := w.start("chat", "--id", "c", "Add a")
	w.reaches(l)
	_, err := w.api().Say(w.ctx(), "c", board.Speech{Text: "A queued thought"})
	require.NoError(t, err)
	assert.Equal(t, 1, first.signal(syscall.SIGINT).code)

	failed := w.run("chat", "--id", "c", "Add b")
	assert.Equal(t, []any{1, ""}, []any{failed.code, failed.stdout})
	assert.Equal(t, []string{"a.txt", "b.txt"}, w.changedBy("c"))

	w.ok("chat", "--id", "c", "Where were we?")
	for _, kept := range []string{"Add a", "Wrote a.txt", "A queued thought", "Add b", "Wrote b.txt"} {
		assert.Contains(t, w.lastRequest().Text(), kept)
	}
	var states []board.State
	for _, turn := range w.chat("c").Turns {
		states = append(states, turn.State)
	}
	assert.Equal(t, []board.State{board.Cancelled, board.Cancelled, board.Failed, board.Done}, states)
}

func TestChatWaitsInTheInboxForAnApprovalAndABudget(t *testing.T) {
	w := newWorld(t, lines{"Add a": {writeFile("a.txt", "a"), words("Added.")}}.play)
	w.config("permissions: {write_file: ask}")
	waiting := w.run("chat", "--id", "c", "Add a")
	assert.Equal(t, 1, waiting.code)
	assert.Contains(t, waiting.stderr, "baton approve c")
	assert.Contains(t, w.ok("status", "c"), "waiting for your answer")

	w.serve()
	overview, err := w.api().Overview(w.ctx())
	require.NoError(t, err)
	require.Len(t, overview.Inbox, 1)
	assert.Empty(t, overview.Boards)
	w.ok("approve", "c")
	assert.Equal(t, []string{"a.txt"}, w.rested("c", 1).Files)

	assert.Equal(t, 1, w.run("chat", "--id", "c", "--tokens", "1", "More").code)
	assert.Equal(t, board.PausedBudget, w.chat("c").Pause)
	assert.Equal(t, "Noted.\n", w.ok("chat", "--id", "c", "--tokens", "10000000"))
}

func TestChatHoldsTheShellToItsModesPatterns(t *testing.T) {
	w := newWorld(t, lines{"Write": {runCommand("echo a > a.md; echo b > b.go"), words("Written.")}}.play)
	w.write(".baton/modes/docs.md", "---\ngroups: [developer]\nedit: ['*.md']\n---\nYou write docs.")
	w.commit()
	assert.Equal(t, 1, w.run("chat", "--id", "c", "--mode", "docs", "Write").code)
	assert.Contains(t, w.lastRequest().Text(), "Your mode may not change b.go")
	assert.Equal(t, []string{"a.md"}, w.changedBy("c"))
}

func TestLongChatIsSummarisedOnce(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		switch {
		case len(r.Tools) == 0:
			return words("The notes.")
		case strings.HasSuffix(r.Text(), "message 2"):
			return scripted.Reply{Text: "Full.", Usage: &llm.Usage{Input: 5_000_000}}
		}
		return words("Noted.")
	})
	w.chatting("ask")
	for n := 1; n <= 4; n++ {
		w.say("c", fmt.Sprint("message ", n))
	}
	assert.Len(t, w.model.Requests(), 5)
	assert.Regexp(t, `(?s)^message 3.*The notes.*Noted.*message 4$`, w.lastRequest().Text())
}

func TestAcceptingAChatRunsTheCheckUnlessItFailedAlready(t *testing.T) {
	w := newWorld(t, lines{"Break it": {writeFile("broken", "x"), words("Done.")}}.play)
	w.write(".baton/config.yaml", "check: test ! -e broken -a ! -e mine")
	w.commit()
	w.chatting("build")
	w.say("c", "Break it")
	assert.Contains(t, w.run("accept", "c", "--yes").stderr, "nothing was changed")
	assert.NoFileExists(t, w.path("broken"))

	w.write("mine", "x")
	w.commit()
	assert.Contains(t, w.ok("accept", "c", "--yes", "--json"), "as it did on your branch before")
}

func TestAChatOpenedOnABoardReviewsItsDiff(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task == board.ChatTask {
			return scripted.Call("submit_review", args{"summary": "One fault.", "findings": []board.Finding{{Kind: "bug", Priority: "P1", File: "a.txt", Line: 1, Issue: "Too short", Confidence: 1}}})
		}
		return diligent(ctx, r)
	})
	w.serve()
	w.ok("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "b")
	_, err := w.api().StartChat(w.ctx(), board.ChatRequest{ID: "c", Repo: w.repo, Opener: board.ForReview, Board: "b"})
	require.NoError(t, err)
	assert.Equal(t, "One fault.\nP1 bug at a.txt:1: Too short\nVerdict: hold\n", w.ok("chat", "--id", "c", "Review it"))
	assert.Contains(t, w.lastRequest().Text(), "+++ b/a.txt")

	_, err = w.api().Say(w.ctx(), "b", board.Speech{Text: "/mode build"})
	assert.Equal(t, board.NotFound, board.CodeOf(err), "a board has no mode to switch")
}
