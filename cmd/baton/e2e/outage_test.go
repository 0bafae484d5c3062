package e2e

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

const oneTask = "tasks: [{id: a, title: Add a}]"

func (w *world) landedUnrepaired(task string) {
	w.t.Helper()
	card := cardOf(w.view("x"), task)
	assert.Equal(w.t, board.Done, card.State, task)
	assert.Zero(w.t, card.Repairs, task)
	assert.Equal(w.t, task, w.show("x", task+".txt"))
}

// Each task meets one kind of trouble after it has written its file, and each API meets them all.
func TestProviderTroubleSpendsNoRepair(t *testing.T) {
	wrong := writeFile("wrong.txt", "from a reply that broke off\n").Calls
	troubles := map[string]scripted.Reply{
		"limited":    {Status: http.StatusTooManyRequests, RetryAfter: time.Second},
		"broken":     {Status: http.StatusBadGateway},
		"overloaded": {Calls: wrong, Code: "overloaded_error", Error: "Overloaded"},
		"cut":        {Calls: wrong, Cut: true},
		"stalled":    {Calls: wrong, Stall: true},
		"truncated":  {Calls: wrong, Truncated: true},
		"garbled":    scripted.Call("write_file", `{"path": "wrong.txt", "content`),
		"overflowed": {Status: http.StatusBadRequest, Code: "context_length_exceeded", Error: "prompt is too long"},
	}
	plan := "tasks: [{title: Add a file, id: " + strings.Join(slices.Sorted(maps.Keys(troubles)), "}, {title: Add a file, id: ") + "}]"
	for _, api := range []string{"anthropic", "responses", "chat"} {
		t.Run(api, func(t *testing.T) {
			var met sync.Map
			w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
				_, over := met.Load(r.Task)
				switch {
				case len(r.Tools) == 0:
					return scripted.Reply{Text: "Notes: the file is written."}
				case over:
					return handoff("done")
				case r.Turn() == 0:
					return writeFile(r.Task+".txt", r.Task+"\n")
				}
				met.Store(r.Task, true)
				return troubles[r.Task]
			})
			w.config("providers: {shaky: {api: " + api + ", base_url: '" + w.model.URL + "', key_env: OPENAI_API_KEY, idle_timeout: 2s}}")
			w.ok("run", w.plan(plan), "--id", "x", "--model", "shaky/scripted", "--parallel", "8", "--no-review")

			for id := range troubles {
				w.landedUnrepaired(id)
			}
			assert.NotContains(t, w.git("ls-tree", "baton/x"), "wrong.txt")
			compacted := w.requests("overflowed", "")
			assert.Contains(t, compacted[len(compacted)-1].Text(), "Notes: the file is written.")
		})
	}
}

func TestOneCooldownHoldsEveryWorkerAndShowsOnTheirCards(t *testing.T) {
	w := newWorld(t, func(context.Context, scripted.Request) scripted.Reply {
		return scripted.Reply{Status: http.StatusTooManyRequests, RetryAfter: patience}
	})
	cooling := func(task string) func(board.View) bool {
		return func(v board.View) bool { return strings.Contains(cardOf(v, task).Reason, "trying again at") }
	}
	run := w.start("run", w.plan(oneTask), "--id", "x")
	w.await("x", cooling("a"))
	w.ok("add", "x", "b", "--title", "Add b")
	assert.Equal(t, board.Waiting, cardOf(w.await("x", cooling("b")), "b").State)
	assert.Len(t, w.requests("", ""), 1)

	w.ok("pause", "x")
	assert.Equal(t, 1, run.wait().code)
}

func TestAFallbackModelTakesOver(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Model == "scripted" && r.Turn() > 0 {
			return scripted.Reply{Status: 529, RetryAfter: patience}
		}
		return diligent(ctx, r)
	})
	w.config("{fallbacks: [spare/other], providers: {spare: {api: anthropic, base_url: '" + w.model.URL + "'}}}")
	w.ok("run", w.plan(oneTask), "--id", "x")
	w.landedUnrepaired("a")
	assert.Equal(t, "other", w.requests("a", "reviewer")[0].Model)
}

func TestARefusalPausesTheBoardAndSaysWhy(t *testing.T) {
	for says, refusal := range map[string]scripted.Reply{
		"the key was refused":          {Status: http.StatusUnauthorized},
		"the quota or credit is spent": {Status: http.StatusTooManyRequests, Code: "insufficient_quota"},
	} {
		t.Run(says, func(t *testing.T) {
			var mended atomic.Bool
			w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
				if r.Turn() > 0 && !mended.Load() {
					return refusal
				}
				return diligent(ctx, r)
			})
			stopped := w.run("run", w.plan(oneTask), "--id", "x")
			require.Equal(t, 1, stopped.code)
			assert.Contains(t, stopped.stdout, says)
			assert.Equal(t, board.PausedProvider, w.view("x").Pause)

			mended.Store(true)
			w.ok("resume")
			w.landedUnrepaired("a")
			assert.Len(t, w.requests("a", "coder"), 3)
		})
	}
}
