package scripted

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"baton/activities/llm"
)

// object is a JSON object on its way out. Events are written in the shape that the vendors document.
type object = map[string]any

// stream writes one reply as server-sent events.
type stream struct {
	Reply
	ctx   context.Context
	w     http.ResponseWriter
	id    string
	model string
}

func newStream(ctx context.Context, w http.ResponseWriter, req Request, reply Reply, number int) *stream {
	s := &stream{Reply: reply, ctx: ctx, w: w, id: fmt.Sprintf("%d_%d", number, req.Turn()), model: req.Model}
	s.Calls = slices.Clone(s.Calls)
	size := len(s.Thinking) + len(s.Text)
	for i, call := range s.Calls {
		size += len(call.Arguments)
		if call.ID == "" {
			s.Calls[i].ID = fmt.Sprintf("call_%s_%d", s.id, i)
		}
	}
	if s.Usage == nil {
		s.Usage = &llm.Usage{Input: int64(len(req.Body) / 4), Output: int64(size/4 + 1)}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	return s
}

// event sends a named event, whose data repeats the name as its type.
func (s *stream) event(name string, data object) {
	data["type"] = name
	fmt.Fprintf(s.w, "event: %s\n", name)
	s.data(data)
}

func (s *stream) data(data object) { fmt.Fprintf(s.w, "data: %s\n\n", marshal(data)) }

func (s *stream) flush() { _ = http.NewResponseController(s.w).Flush() }

// words sends the reply's text at its pace.
func (s *stream) words(send func(string)) {
	if s.Pace == 0 {
		send(s.Text)
		return
	}
	for word := range strings.SplitAfterSeq(s.Text, " ") {
		send(word)
		s.flush()
		select {
		case <-time.After(s.Pace):
		case <-s.ctx.Done():
			return
		}
	}
}

// broke plays the reply's fault, if it has one, and reports whether the stream must end unfinished.
func (s *stream) broke(sendError func()) bool {
	if s.Stall {
		s.flush()
		<-s.ctx.Done()
	} else if s.Error != "" {
		sendError()
	}
	return s.Stall || s.Cut || s.Error != ""
}

// finish picks the API's word for why the reply ended.
func (s *stream) finish(text, calls, truncated string) string {
	switch {
	case s.Truncated:
		return truncated
	case len(s.Calls) > 0:
		return calls
	}
	return text
}

// halves splits arguments in two, so that a client has to join deltas.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// sign binds reasoning to the model that wrote it.
func sign(model, thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(model+"\n"+thinking)))
}
