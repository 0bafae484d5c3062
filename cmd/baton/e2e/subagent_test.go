package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

func spawn(mode, prompt string) scripted.Reply {
	return scripted.Call("spawn_sub_agent", args{"mode": mode, "prompt": prompt})
}

func TestSubAgentHasNoMoreRightsThanItsParent(t *testing.T) {
	w := newWorld(t, lines{
		"Delegate": {spawn("build", "The job"), words("Done.")},
		"The job":  {writeFile("a.txt", "a"), runCommand("touch b.txt"), spawn("build", "Deeper"), words("The report.")},
	}.play)
	w.ok("chat", "--id", "c", "--mode", "plan", "Delegate")

	sub := w.requests("", "build")[3]
	assert.NotContains(t, sub.Text(), "Delegate", "it sees nothing of the chat")
	assert.Contains(t, sub.Results()[0], "plan mode may not change")
	assert.Contains(t, sub.Results()[2], "A sub-agent cannot start more workers")
	assert.Equal(t, []string{"The report."}, w.lastRequest().Results())
	assert.Empty(t, w.changedBy("c"))
	assert.Equal(t, 6, w.chat("c").Usage.Calls)

	w.ok("chat", "--id", "c", "Thanks")
	assert.NotContains(t, w.lastRequest().Text(), "touch b.txt", "nor do later turns see its steps")
}

func TestSubAgentGoesOnAfterACrash(t *testing.T) {
	l := newLatch()
	w := newWorld(t, lines{
		"Delegate": {spawn("coder", "The job"), words("Done.")},
		"The job":  {runCommand("echo ran >> log.txt; echo logged"), words("The report.")},
	}.pausing(l, afterResult("logged")))
	first := w.start("chat", "--id", "c", "Delegate")
	w.reaches(l)
	first.kill()
	l.open()

	assert.Equal(t, "Done.\n", w.ok("resume", "c"))
	assert.Len(t, w.model.Requests(), 5, "only the call that was cut off is made again")
	assert.Contains(t, w.ok("logs", "c"), "The report.")
	w.ok("accept", "c", "--yes")
	assert.Equal(t, "ran\n", w.read("log.txt"))
}

func TestOrchestratorHoldsADebateThatSurvivesACrash(t *testing.T) {
	l := newLatch()
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch text := r.Text(); {
		case r.Mode == "orchestrator":
			return r.Step(scripted.Call("debate", args{"question": "Which?", "positions": []string{"Tabs", "Spaces"}}), handoff("no_change"))
		case strings.HasPrefix(text, "Sum up"):
			return words("Tabs win.")
		case strings.Contains(text, "Round 2 of 2"):
			l.hold(ctx)
			return words("A rebuttal.")
		case strings.HasSuffix(text, "Spaces"):
			return words("The case for spaces.")
		}
		return r.Step(writeFile("a.txt", "a"), words("The case for tabs."))
	})
	first := w.start("run", "--goal", "Decide", "--id", "b", "--yes")
	w.reaches(l)
	first.kill()
	l.open()
	w.run("resume", "b")

	debaters := w.requests("", "debater")
	require.Len(t, debaters, 7)
	assert.NotContains(t, debaters[0].Tools, "debate")
	assert.Contains(t, debaters[1].Results()[0], "Denied")
	assert.NotContains(t, debaters[2].Text(), "case for tabs", "the first round is blind")
	assert.Contains(t, debaters[4].Text(), "The case for spaces.")
	assert.Equal(t, []string{"Tabs win."}, w.requests(board.PlanTask, "orchestrator")[1].Results())
	assert.Equal(t, 8, w.task("b", board.PlanTask).Stages[0].Usage.Calls)
	assert.Contains(t, w.ok("logs", "b"), "A rebuttal.")
	w.serve()
	_, page := w.request(http.MethodGet, "/boards/b/tasks/"+board.PlanTask+"/stages/1", "")
	assert.Regexp(t, `(?s)Debater 2: Spaces.*Round 1 of 2.*The case for spaces.*Round 2 of 2.*Summing up.*Tabs win`, page)
}
