package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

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
}

// heard is what an agent has said over a while.
type heard struct {
	text    string
	calls   int      // that it announced of Baton's tools
	own     []string // its calls of other tools
	context int64    // tokens in its last model call
	cost    *float64 // of its whole session
}

func (e *ear) take() (h heard) {
	e.mu.Lock()
	defer e.mu.Unlock()
	h, e.heard = e.heard, heard{}
	return h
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
		e.announce(u.ToolCall.ToolCallId, u.ToolCall.Title)
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		e.heard.cost = &u.UsageUpdate.Cost.Amount
	case u.UsageUpdate != nil:
		e.heard.context = u.UsageUpdate.Used
	}
}

// announce takes note of a call, once, and reports whether it is of one of Baton's tools.
func (e *ear) announce(id sdk.ToolCallId, title string) bool {
	if ours, seen := e.ours[id]; seen {
		return ours
	}
	if e.ours[id] = slices.ContainsFunc(e.tools, func(t llm.Tool) bool { return names(title, t.Name) }); e.ours[id] {
		e.heard.calls++
	} else {
		e.heard.own = append(e.heard.own, board.Headline(cmp.Or(title, "a tool"), 200))
	}
	return e.ours[id]
}

// permit lets a call of Baton's tools go ahead, since the gate judges it when it arrives, and no other.
func (e *ear) permit(r sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	title, _ := r.ToolCall.Title.Value()
	want := sdk.PermissionOptionKindRejectOnce
	if e.announce(r.ToolCall.ToolCallId, title) {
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
func names(title, tool string) bool {
	words := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" _.:/-()", r) }), " ") + " "
	}
	title = strings.TrimPrefix(strings.TrimPrefix(words(title), "tool "), "mcp ")
	return strings.HasPrefix(title, words(serverName+" "+tool)) || strings.HasPrefix(title, words(tool+" "+serverName+" mcp"))
}
