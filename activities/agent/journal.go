package agent

import (
	"context"
	"slices"
	"time"

	"baton/activities/llm"
	"baton/board"
)

// Journal is a conversation as stored. All that a worker knows, it can rebuild from here.
// The workers that it starts have threads of their own in the same record, and take turns with it.
type Journal struct {
	Entries []board.Entry // of this thread
	// Stamp, if set, adds to each entry before it is stored.
	Stamp  func(*board.Entry)
	thread string
	*ledger
}

// ledger is the entries of all threads.
type ledger struct {
	all   []board.Entry
	write func(context.Context, board.Entry) error
	last  time.Time
}

// NewJournal goes on from entries. write must make an entry durable before it returns.
func NewJournal(entries []board.Entry, write func(context.Context, board.Entry) error) *Journal {
	return (&ledger{all: slices.Clip(entries), write: write, last: time.Now()}).Thread("")
}

// Thread is the journal of the worker with this name.
func (l *ledger) Thread(name string) *Journal {
	entries := slices.DeleteFunc(slices.Clone(l.all), func(e board.Entry) bool { return e.Thread != name })
	return &Journal{Entries: entries, thread: name, ledger: l}
}

// Name is who a thread's entries are from.
func (j *Journal) Name() string {
	_, speaker := board.Entry{Thread: j.thread}.Speaker()
	return speaker
}

// Append numbers, times and stores an entry.
func (j *Journal) Append(ctx context.Context, e board.Entry) error {
	now := time.Now()
	e.Seq, e.At, e.Took, e.Thread = len(j.all)+1, now.UTC(), now.Sub(j.last), j.thread
	if j.Stamp != nil {
		j.Stamp(&e)
	}
	if err := j.write(ctx, e); err != nil {
		return err
	}
	j.Entries, j.all, j.last = append(j.Entries, e), append(j.all, e), now
	return nil
}

// Excuse keeps the time since the last entry from counting as work.
func (j *Journal) Excuse() { j.last = time.Now() }

// Last is the latest entry that matches.
func (j *Journal) Last(match func(board.Entry) bool) (board.Entry, bool) {
	for _, e := range slices.Backward(j.Entries) {
		if match(e) {
			return e, true
		}
	}
	return board.Entry{}, false
}

// Effort is how many model calls and how much waking time the journal holds, in all threads.
func (j *Journal) Effort() (calls int, took time.Duration) {
	for _, e := range j.all {
		calls, took = calls+e.Usage.Calls, took+e.Took
	}
	return calls, took
}

// spoken reports whether the model sees an entry.
func spoken(e board.Entry) bool { return e.Kind != board.EntryIntent && e.Kind != board.EntryNote }

// turn is the latest reply, if only its results have followed it, and how many of them.
func (j *Journal) turn() (reply board.Entry, answered int, open bool) {
	for _, e := range slices.Backward(j.Entries) {
		switch {
		case e.Kind == board.EntryReply:
			return e, answered, true
		case e.Kind == board.EntryResult:
			answered++
		case spoken(e):
			return board.Entry{}, 0, false
		}
	}
	return board.Entry{}, 0, false
}

// current is all that the model sees: earlier, then entries; or, if those hold a summary, their
// first prompt, then the latest summary and all that follows it.
func current(earlier, entries []board.Entry) []board.Entry {
	entries = condensed(entries)
	for i, e := range slices.Backward(entries) {
		if e.Kind == board.EntrySummary {
			first := slices.IndexFunc(entries, spoken)
			return slices.Concat(entries[first:first+1], entries[i:])
		}
	}
	return append(earlier, entries...)
}

// Recap is what a worker sees of the turns before its own, given their journals.
func Recap(turns [][]board.Entry) (earlier []board.Entry) {
	for _, entries := range turns {
		earlier = current(earlier, slices.DeleteFunc(condensed(entries), func(e board.Entry) bool { return !spoken(e) }))
	}
	return earlier
}

// messages is the conversation as the model gets it. Every call has a result, even one that never ran.
func messages(entries []board.Entry) []llm.Message {
	var out []llm.Message
	var waiting []board.Call
	for _, e := range entries {
		if e.Kind == board.EntryResult && len(waiting) > 0 {
			out, waiting = append(out, result(waiting[0], e)), waiting[1:]
		}
		if e.Kind == board.EntryResult || !spoken(e) {
			continue
		}
		for _, call := range waiting {
			out = append(out, result(call, board.Entry{Text: "This call was interrupted.", Failed: true}))
		}
		out, waiting = append(out, message(e)), e.Calls
	}
	return out
}

func message(e board.Entry) llm.Message {
	switch e.Kind {
	case board.EntryReply:
		m := llm.Message{Role: llm.Assistant, Text: e.Text, Native: e.Native}
		for _, call := range e.Calls {
			m.Calls = append(m.Calls, llm.Call(call))
		}
		return m
	case board.EntrySummary:
		return llm.Message{Role: llm.User, Text: "The conversation grew too long, and these notes of yours replace it. Go on from them.\n\n" + e.Text}
	}
	return llm.Message{Role: llm.User, Text: e.Text}
}

func result(call board.Call, e board.Entry) llm.Message {
	m := llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: e.Text, IsError: e.Failed || e.Denied}
	for _, image := range e.Images {
		m.Images = append(m.Images, llm.Image(image))
	}
	return m
}

// Replied is the entry that records a model's reply.
func Replied(kind board.EntryKind, r llm.Reply) board.Entry {
	u := r.Usage
	e := board.Entry{Kind: kind, Text: r.Message.Text, Model: r.Model,
		Usage: board.Usage{Calls: 1, Input: u.Input + u.CacheRead + u.CacheWrite, Cached: u.CacheRead, Output: u.Output, Cost: u.Cost}}
	if !u.Priced {
		e.Usage.Unpriced = e.Usage.Input + e.Usage.Output
	}
	if kind == board.EntryReply {
		e.Native, e.Truncated = r.Message.Native, r.Truncated
		for _, call := range r.Message.Calls {
			e.Calls = append(e.Calls, board.Call(call))
		}
	}
	return e
}
