package agent

import (
	"slices"

	"baton/board"
)

// Answer joins one thread's replies since its last call: there are several if one hit the output limit.
func Answer(entries []board.Entry) (answer string) {
	for _, e := range slices.Backward(entries) {
		switch {
		case e.Kind != board.EntryReply || e.Thread != entries[0].Thread:
		case len(e.Calls) > 0, answer != "" && !e.Truncated:
			return answer
		default:
			answer = e.Prose() + answer
		}
	}
	return answer
}
