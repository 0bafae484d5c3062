package cli

import (
	"cmp"

	"baton/board"
	"baton/cmd/baton/console"
)

// describeRouted shows an entry of a routed conversation, under who made it and at what cost.
func describeRouted(r record, full bool) (lines []console.Line) {
	e := *r.Entry
	if byline := e.Byline(); byline != "" {
		lines = append(lines, console.Line{console.Dim.Of("[" + byline + "]")})
	}
	r.Mode, r.Entry = cmp.Or(string(e.Routed.Role), r.Mode), &e
	e.Text, e.Routed = e.Prose(), board.Routed{}
	return append(lines, describeRecord(r, full)...)
}
