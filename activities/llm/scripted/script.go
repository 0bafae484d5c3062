package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"baton/activities/llm"
)

// Request is a model call as the server understood it, the same whichever API carried it.
type Request struct {
	API               string // "anthropic", "responses" or "chat"
	Board, Task, Mode string
	Model, Effort     string
	System            string
	Messages          []llm.Message
	Tools             []string // names
	Header            http.Header
	Body              []byte
}

// Turn counts the replies already in the conversation, so that a script needs no state of its own.
func (r Request) Turn() int {
	turn := 0
	for _, m := range r.Messages {
		if m.Role == llm.Assistant {
			turn++
		}
	}
	return turn
}

// Step picks the reply for this turn. The last one repeats.
func (r Request) Step(replies ...Reply) Reply { return replies[min(r.Turn(), len(replies)-1)] }

// Text joins the text and call arguments of every message. It leaves out the system prompt.
func (r Request) Text() string {
	var lines []string
	for _, m := range r.Messages {
		lines = append(lines, m.Text)
		for _, c := range m.Calls {
			lines = append(lines, c.Arguments)
		}
	}
	return strings.Join(lines, "\n")
}

// Results lists the text of each tool result, oldest first.
func (r Request) Results() []string {
	var results []string
	for _, m := range r.Messages {
		if m.Role == llm.ToolResult {
			results = append(results, m.Text)
		}
	}
	return results
}

// Reply is what a script answers. The zero value is a whole reply with nothing in it.
type Reply struct {
	Thinking string // streamed first, and signed where the API signs reasoning
	Text     string
	Calls    []llm.Call    // the server fills in missing ids
	Pace     time.Duration // if set, Text streams a word at a time with this pause
	Usage    *llm.Usage    // the counts to report; if nil, a token for every four bytes

	Status     int           // an HTTP error to answer with instead
	RetryAfter time.Duration // goes with Status, rounded up to seconds
	Error      string        // the error's message; with no Status, it is sent in the middle of the stream
	Code       string        // the error's type and code, such as "insufficient_quota"
	Cut        bool          // end the stream just before its finish reason
	Stall      bool          // go silent just before the finish reason, until the client hangs up
	Truncated  bool          // finish as if the output limit had been reached
}

// Call is a reply that calls one tool. A string is sent as it is, broken or not; other args are marshalled.
func Call(name string, args any) Reply {
	text, ok := args.(string)
	if !ok {
		text = string(marshal(args))
	}
	return Reply{Calls: []llm.Call{{Name: name, Arguments: text}}}
}

// marshal panics on a value that JSON cannot hold, which is a mistake in the script.
func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Errorf("scripted: %w", err))
	}
	return data
}
