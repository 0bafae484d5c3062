package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
)

const roles = `roles:
  parser: {model: compat/gone, fallbacks: [compat/small]}
  planner: {model: compat/deep}
  validator: {model: compat/second, effort: Medium}
  executor: {effort: low}
`

// routed has the planner try to write, and leaves the executor's part to work.
func routed(work script) script {
	return func(ctx context.Context, r scripted.Request) scripted.Reply {
		switch r.Model {
		case "gone":
			return scripted.Reply{Status: 404, Error: "no such model"}
		case "small":
			return scripted.Reply{Text: map[bool]string{true: "It counted to 5000.", false: "complex"}[strings.Contains(r.Text(), "# Its output")]}
		case "deep":
			return r.Step(writeFile("sneaky.txt", "x"), scripted.Reply{Text: "1. Count\n2. Answer"})
		case "second":
			return scripted.Reply{Text: "APPROVE"}
		}
		return work(ctx, r)
	}
}

// course is the model and effort of each call so far, but for those to the model that is gone.
func (w *world) course() (calls []string) {
	for _, r := range w.model.Requests() {
		if r.Model != "gone" {
			calls = append(calls, r.Model+":"+r.Effort)
		}
	}
	return calls
}

func counting(_ context.Context, r scripted.Request) scripted.Reply {
	return r.Step(runCommand("seq 5000; ls"), scripted.Reply{Text: "Counted. [DONE:1] [DONE:2]"})
}

func TestAChatIsRouted(t *testing.T) {
	w := newWorld(t, routed(counting))
	w.config(roles)
	got := w.run("chat", "--mode", "build", "--id", "c", "Count.")
	require.Zero(t, got.code, got.stderr)
	assert.Equal(t, "Counted.\n", got.stdout)
	assert.Equal(t, []string{"small:", "deep:high", "deep:high", "second:high", "scripted:high", "small:", "scripted:high"}, w.course())
	assert.Contains(t, got.stderr, "[x] Answer")
	assert.Contains(t, got.stderr, "parser · classify · compat/small")
	assert.Equal(t, 7, w.view("c").Usage.Calls)

	assert.Contains(t, w.requests("", "planner")[1].Results()[0], "Denied")
	seen := w.requests("", "build")[1].Results()[0]
	assert.Contains(t, seen, "It counted to 5000.")
	assert.NotContains(t, seen, "2500")
	assert.NotContains(t, seen, "sneaky")
}

func TestBoardsAreRoutedOnlyWhenAsked(t *testing.T) {
	w := newWorld(t, routed(diligent))
	plan := w.plan("tasks: [{id: a, brief: Write a.}]")
	w.config(roles)
	w.ok("run", plan, "--id", "off", "--no-review")
	assert.Equal(t, []string{"scripted:low", "scripted:low"}, w.course())

	w.config(roles + "  boards: true\n")
	assert.Equal(t, 1, w.run("run", plan, "--id", "on", "--no-review", "--tokens", "1").code)
	assert.Len(t, w.course(), 3, "classifying used up the budget")
	w.ok("resume", "on", "--tokens", "1000000")
	assert.Equal(t, []string{"small:", "deep:high", "deep:high", "second:high", "scripted:high", "scripted:high"}, w.course()[2:])
	assert.Equal(t, "a", w.show("on", "a.txt"))
}

func TestToolsAboutBatonItself(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "debug" {
			return r.Step(scripted.Call("diagnostics", args{}), scripted.Call("settings", args{}), scripted.Reply{Text: "Seen."})
		}
		return r.Step(scripted.Call("settings", args{}), scripted.Call("settings", args{"name": "budget", "value": 2.5}),
			scripted.Call("settings", args{"name": "profile", "value": 1}), scripted.Call("manual", args{"query": "validator effort"}),
			scripted.Call("diagnostics", args{}), scripted.Call("settings", args{"name": "tokens", "value": 90_000_000}), scripted.Reply{Text: "Set."})
	})
	w.config("notifications: {command: echo hunter2}\nsandbox: {env: [TOKEN=hunter2]}\nproviders: {mine: {base_url: 'http://127.0.0.1/hunter2', headers: {X-Key: hunter2}}}")
	w.serve()
	assert.Equal(t, 1, w.run("run", w.plan("tasks: [{id: a, run: 'echo broken widget; exit 3'}]")).code)
	w.ok("chat", "--mode", "debug", "Look.")
	debug := w.requests("", "debug")[2].Results()
	assert.Contains(t, debug[0], "git: git version")
	assert.Contains(t, debug[0], "broken widget")
	assert.Contains(t, debug[1], "Denied")

	assert.Equal(t, 1, w.run("chat", "--id", "g", "Change things.").code, "raising a limit waits for the user")
	general := w.requests("", "general")[5].Results()
	assert.Contains(t, general[0], "providers (names only): mine")
	assert.Contains(t, general[2], "changes only")
	assert.Contains(t, general[3], "[page: routing]")
	assert.Contains(t, general[4], "Denied")
	assert.NotContains(t, general[0]+debug[0], "hunter2")
	assert.Contains(t, w.read(w.home+"/config.yaml"), "budget: 2.5")
	assert.NotContains(t, w.read(w.home+"/config.yaml"), "tokens")
	w.ok("approve", "g")
	w.until("the limit is raised", func() bool { return strings.Contains(w.read(w.home+"/config.yaml"), "tokens: 90000000") })
}
