package agent

import (
	"fmt"
	"slices"

	"baton/board"
	"baton/modes"
)

// Stuck is the error of a worker that is getting nowhere. It says how, for a person.
type Stuck string

func (s Stuck) Error() string { return string(s) }

const (
	maxRefusals = 3
	maxRepeats  = 5
)

// stuck says why the journal's latest entry should be its last, or "".
func stuck(entries []board.Entry) Stuck {
	if len(entries) == 0 {
		return ""
	}
	switch last := entries[len(entries)-1]; {
	case last.Kind == board.EntryReply && idleReplies(entries) >= maxRepeats:
		return Stuck(fmt.Sprintf("the worker replied %d times in a row without calling a tool", maxRepeats))
	case last.Kind != board.EntryResult:
	case refused(last) && count(entries, refused) >= maxRefusals:
		return Stuck(fmt.Sprintf("%d handoffs were refused: %s", maxRefusals, last.Text))
	case repeats(entries) >= maxRepeats:
		return Stuck(fmt.Sprintf("the worker made the same %s call %d times, with the same result", board.Headline(last.Tool, 40), maxRepeats))
	}
	return ""
}

func refused(e board.Entry) bool { return e.Tool == modes.Handoff && e.Denied }

func doubted(e board.Entry) bool { return e.Kind == board.EntryPrompt && e.Denied }

func count(entries []board.Entry, match func(board.Entry) bool) (n int) {
	for _, e := range entries {
		if match(e) {
			n++
		}
	}
	return n
}

// idleReplies counts the replies since the last that called a tool, or since the user last spoke.
func idleReplies(entries []board.Entry) (n int) {
	for _, e := range slices.Backward(entries) {
		if len(e.Calls) > 0 || e.Message != 0 || e.Request {
			break
		}
		if e.Kind == board.EntryReply {
			n++
		}
	}
	return n
}

// repeats counts the calls that match the last one in arguments and result, since a file
// changed or the user spoke.
func repeats(entries []board.Entry) int {
	type exchange struct{ name, arguments, result string }
	calls, seen, last := map[string]board.Call{}, map[exchange]int{}, exchange{}
	for _, e := range entries {
		for i, call := range e.Calls {
			calls[board.CallKey(e.Seq, i)] = call
		}
		switch {
		case e.Changed || e.Message != 0:
			clear(seen)
		case e.Kind == board.EntryResult:
			last = exchange{e.Tool, calls[e.Call].Arguments, e.Text}
			seen[last]++
		}
	}
	return seen[last]
}
