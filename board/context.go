package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// Source is where a piece of context comes from.
type Source string

// The sources of context.
const (
	FromSelection      Source = "selected"
	FromMention        Source = "mention"
	FromSkills         Source = "skills"
	FromMemory         Source = "memory"
	FromDecision       Source = "decision"
	FromTrace          Source = "trace"
	FromMap            Source = "map"
	FromSearch         Source = "search"
	FromWeb            Source = "web"
	FromInstructions   Source = "instructions"
	FromConversation   Source = "conversation"
	FromClassification Source = "classification"
)

// Context is the account of what a worker was given along with its request.
type Context struct {
	Budget int           `json:"budget"` // in bytes, as all sizes are
	Used   int           `json:"used"`
	Items  []ContextItem `json:"items"`
}

// ContextItem is one piece that was included, or left out.
type ContextItem struct {
	Source Source `json:"source"`
	Title  string `json:"title"`
	Why    string `json:"why"` // it was picked
	Size   int    `json:"size,omitempty"`
	// LeftOut is why the worker did not get it, or "".
	LeftOut string `json:"left_out,omitempty"`
	Cut     bool   `json:"cut,omitempty"` // only its start fitted
	// Sum tells the text again, so that a conversation is not given it twice.
	Sum string `json:"sum,omitempty"`
}

// Split parts what the worker got from what it did not.
func (c Context) Split() (included, left []ContextItem) {
	for _, item := range c.Items {
		if item.LeftOut == "" {
			included = append(included, item)
		} else {
			left = append(left, item)
		}
	}
	return included, left
}

// With adds the classification, if it is among the entries. It is made after the rest, and from the request alone.
func (c Context) With(entries ...[]Entry) Context {
	for _, e := range slices.Concat(entries...) {
		if e.Routed.Complexity != "" && e.Thread == "" {
			c.Items = append(slices.Clip(c.Items), ContextItem{Source: FromClassification, Title: "A " + string(e.Routed.Complexity) + " request", Why: "sets the steps and the effort, and a planner is told"})
			break
		}
	}
	return c
}

func (c Context) String() string {
	included, left := c.Split()
	text := fmt.Sprintf("%d included, %s of %s", len(included), humanize.Bytes(uint64(c.Used)), humanize.Bytes(uint64(c.Budget)))
	if len(left) > 0 {
		text += fmt.Sprintf(", %d left out", len(left))
	}
	return text
}

// Reason says why the item was picked, and what became of it.
func (i ContextItem) Reason() string {
	switch {
	case i.LeftOut != "":
		return i.Why + ", but " + i.LeftOut
	case i.Cut:
		return i.Why + "; only its start fitted"
	}
	return i.Why
}

// Asked is a prompt's text without the context that it starts with.
func (e Entry) Asked() string {
	if e.Context == nil || e.Context.Used > len(e.Text) {
		return e.Text
	}
	return e.Text[e.Context.Used:]
}

// The limits of a project's memory.
const (
	MaxNote  = 2000 // bytes
	MaxNotes = 2000
)

// Note is one thing in a project's memory.
type Note struct {
	ID      int64  `json:"id"`
	Project string `json:"project"`
	Repo    string `json:"repo"` // the user's checkout, when it was saved
	Text    string `json:"text"`
	// From is the stage whose worker saved it, and Mode that worker's. Both are zero for a person's note.
	From  StageID   `json:"from,omitzero"`
	Mode  string    `json:"mode,omitempty"`
	Links []int64   `json:"links,omitempty"` // other notes; a link runs both ways
	At    time.Time `json:"at"`
}

// Origin says where the note came from.
func (n Note) Origin() string {
	if n.From == (StageID{}) {
		return "the user"
	}
	return fmt.Sprintf("%s mode in %s", n.Mode, n.From.Words())
}

// Words names a stage as people know it.
func (id StageID) Words() string {
	if id.Task == ChatTask {
		return fmt.Sprintf("chat %s, turn %d", id.Board, id.N)
	}
	return fmt.Sprintf("board %s, task %s", id.Board, id.Task)
}

// NoteRequest asks for a note to be saved.
type NoteRequest struct {
	Repo  string  `json:"repo,omitempty"` // an absolute path in the user's checkout
	Text  string  `json:"text"`
	Links []int64 `json:"links,omitempty"`
}

// Episode is something that happened in a project, and that a later worker may need to know:
// a handoff, a review, or the user's answer to a question.
type Episode struct {
	StageID
	Title   string // of the task
	Mode    string
	At      time.Time
	Handoff *Handoff
	Review  *Review
	Files   []string
	Ask     *Ask
}
