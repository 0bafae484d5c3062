// Package llm is Baton's one view of a language model: a conversation goes in and a whole reply
// comes out, whichever provider serves it and whatever goes wrong on the way.
//
// It imports no vendor's SDK. The adapters are in the folders below, and package providers joins them up.
package llm

import (
	"context"
	"encoding/json"
)

// Role says who a message is from.
type Role string

// The roles of a conversation. The system prompt is not a message: see [Request].
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one entry of a conversation. Its JSON form is stored, so the names must stay.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Calls are an assistant's. Each needs a ToolResult before any other message follows.
	Calls []Call `json:"calls,omitempty"`
	// CallID and IsError belong to a ToolResult.
	CallID  string `json:"call_id,omitempty"`
	IsError bool   `json:"is_error,omitempty"`
	// Images go on user messages and tool results.
	Images []Image `json:"images,omitempty"`
	// Native is what an assistant's reply holds besides Text and Calls, such as the signed reasoning
	// that its provider wants back. Store it as it is. Only the model that wrote it reads it.
	Native json.RawMessage `json:"native,omitempty"`
}

// Call is a model's request to run a tool. In a [Reply], its ID is unique within the conversation.
// Arguments is what the model wrote, which may be broken JSON; it is safe to send back as it is.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Image is a PNG, JPEG, GIF or WebP picture.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Tool is a function offered to the model. Schema is the JSON Schema of its arguments, an object.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Request asks for the next reply in a conversation. Complete does not change it.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Effort is "low", "medium" or "high", or "" for the model's default.
	Effort string
	// Board, Task and Mode are sent as X-Baton-* headers, so that a gateway can attribute cost.
	Board, Task, Mode string
	// OnText, if set, gets the reply's text as it streams.
	OnText func(delta string)
	// OnWait, if set, is told why the call is waiting for its provider, and then "" when the wait
	// ends. Any call of it voids the text streamed so far. Both run on the caller's goroutine.
	OnWait func(reason string)
}

// Reply is a model's whole answer. It may hold neither text nor calls.
type Reply struct {
	Message Message
	// Model is the spec that answered, which may be a fallback.
	Model string
	Usage Usage
	// Truncated means that the output limit ended the reply, so its last call may be unfinished.
	Truncated bool
}

// Usage counts the tokens of one call or many. The four counts do not overlap.
type Usage struct {
	Input      int64 `json:"input"` // neither read from the cache nor written to it
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
	// Cost is in US dollars, and means nothing unless Priced.
	Cost   float64 `json:"cost"`
	Priced bool    `json:"priced"`
}

// Tokens is the sum of all four counts: for one call, the size of the conversation after it.
func (u Usage) Tokens() int64 { return u.Input + u.CacheRead + u.CacheWrite + u.Output }

// Model answers conversations. It is safe for concurrent use.
type Model interface {
	// Complete waits out any passing trouble. It fails only with [ErrOverflow], a [*Refusal],
	// or the context's error.
	Complete(ctx context.Context, req Request) (Reply, error)
	// Window is how many tokens of context the model takes.
	Window() int
}

// Embedder turns texts into vectors, one for each text and in the same order.
// It does not wait out trouble, so that a search can go on without it.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}
