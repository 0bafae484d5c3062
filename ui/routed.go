package ui

import (
	"slices"

	"baton/board"
)

// unsaid keeps the byline and checklist of a routed turn's answer, whose text the turn shows anyway.
func unsaid(t board.Turn, entries []board.Entry) []board.Entry {
	entries = slices.Clone(entries)
	for i, e := range entries {
		if e.Routed.Role != "" && e.Kind == board.EntryReply && e.Thread == "" && len(e.Calls) == 0 && e.Prose() == t.Answer {
			entries[i].Text = ""
		}
	}
	return entries
}
