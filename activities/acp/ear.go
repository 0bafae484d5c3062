package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/board"
)

// ear is the client's side of the protocol. It gathers what the agent says until the session takes it.
type ear struct {
	tools []llm.Tool
	stir  chan struct{} // signals any sign of life

	mu    sync.Mutex
	heard heard
	ours  map[sdk.ToolCallId]bool
	ahead int  // calls of Baton's tools that the agent has announced, and that have not arrived
	mute  bool // it has been found not to announce them
}

// heard is what an agent has said over a while.
type heard struct {
	text    string
	calls   int      // that it announced of Baton's tools
	own     []string // its calls of other tools
	failed  int      // calls of any tool
	reports int      // of usage
	context int64    // tokens in its last model call
	cost    *float64 // of its whole session
}

func (e *ear) take() (h heard) {
	e.mu.Lock()
	defer e.mu.Unlock()
	h, e.heard = e.heard, heard{}
	return h
}

// catchUp waits until a call that has arrived is announced too. The two come by different ways,
// and what the agent said before it belongs in the same reply.
func (e *ear) catchUp() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for late := time.After(grace); e.ahead == 0 && !e.mute; e.mu.Lock() {
		e.mu.Unlock()
		select {
		case <-e.stir:
		case <-late:
			e.mute = true
		}
	}
	e.ahead = max(0, e.ahead-1)
}

// turnOver forgets the calls that were announced and will never arrive.
func (e *ear) turnOver() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ahead = 0
}

func (e *ear) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	e.mu.Lock()
	defer e.mu.Unlock()
	select {
	case e.stir <- struct{}{}:
	default:
	}
	var update sdk.SessionNotification
	var request sdk.RequestPermissionRequest
	switch {
	case method == sdk.ClientMethodSessionUpdate:
		if json.Unmarshal(params, &update) == nil { // a kind of update that is newer than we are is none that we need
			e.update(update.Update)
		}
		return nil, nil
	case method != sdk.ClientMethodSessionRequestPermission:
		return nil, sdk.NewMethodNotFound(method)
	case json.Unmarshal(params, &request) != nil:
		return nil, sdk.NewInvalidParams(nil)
	}
	return sdk.RequestPermissionResponse{Outcome: e.permit(request)}, nil
}

func (e *ear) update(u sdk.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		e.heard.text += u.AgentMessageChunk.Content.Text.Text
	case u.ToolCall != nil:
		e.announce(u.ToolCall.ToolCallId, u.ToolCall.Title, u.ToolCall.Kind)
	case u.ToolCallUpdate != nil:
		if status, _ := u.ToolCallUpdate.Status.Value(); status == sdk.ToolCallStatusFailed {
			e.heard.failed++
		}
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		e.heard.cost = &u.UsageUpdate.Cost.Amount
	case u.UsageUpdate != nil:
		e.heard.context = u.UsageUpdate.Used
		e.heard.reports++
	}
}

// announce takes note of a call, once, and reports whether it is of one of Baton's tools.
func (e *ear) announce(id sdk.ToolCallId, title string, kind sdk.ToolKind) bool {
	if ours, seen := e.ours[id]; seen {
		return ours
	}
	named := func(t llm.Tool) bool {
		return names(title, t.Name, kind == sdk.ToolKindExecute) || names(string(id), t.Name, false)
	}
	if e.ours[id] = slices.ContainsFunc(e.tools, named); e.ours[id] {
		e.heard.calls++
		e.ahead++
	} else {
		e.heard.own = append(e.heard.own, board.Headline(cmp.Or(title, "a tool"), 200))
	}
	return e.ours[id]
}

// permit lets a call of Baton's tools go ahead, since the gate judges it when it arrives, and no other.
func (e *ear) permit(r sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	title, _ := r.ToolCall.Title.Value()
	kind, _ := r.ToolCall.Kind.Value()
	want := sdk.PermissionOptionKindRejectOnce
	if e.announce(r.ToolCall.ToolCallId, title, kind) {
		want = sdk.PermissionOptionKindAllowOnce
	}
	for _, option := range r.Options {
		if option.Kind == want {
			return sdk.NewRequestPermissionOutcomeSelected(option.OptionId)
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}

// names reports whether a call's title names one of Baton's tools. The protocol has no field for
// that, and agents write mcp__baton__search, baton: search or search (baton MCP Server).
// A title that may be a shell command must hold nothing more.
func names(title, tool string, whole bool) bool {
	words := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" _.:/-()", r) }), " ") + " "
	}
	title = strings.TrimPrefix(strings.TrimPrefix(words(title), "tool "), "mcp ")
	return slices.ContainsFunc([]string{serverName + " " + tool, tool + " " + serverName + " mcp server"}, func(name string) bool {
		return title == words(name) || !whole && strings.HasPrefix(title, words(name))
	})
}
