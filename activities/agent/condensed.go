package agent

import (
	"slices"

	"baton/board"
)

// condensed is entries with each result that has been condensed in its short form. The journal keeps both.
func condensed(entries []board.Entry) []board.Entry {
	short := map[string]string{}
	for _, e := range entries {
		if e.Routed.Step == board.StepCondense && !e.Failed {
			short[e.Call] = e.Text
		}
	}
	if len(short) == 0 {
		return entries
	}
	entries = slices.Clone(entries)
	for i, e := range entries {
		if text, found := short[e.Call]; found && e.Kind == board.EntryResult {
			entries[i].Text = text
		}
	}
	return entries
}
