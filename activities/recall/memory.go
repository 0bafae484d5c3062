package recall

import (
	"context"
	"slices"
	"strings"

	"baton/board"
)

const (
	maxLinks  = 10 // that one note may ask for, and that are followed from one
	autoLinks = 3
)

// Remember saves a note without its secrets, linked to those that it names and those most like it.
// Saving the same text again changes nothing but its links.
func (p *Project) Remember(ctx context.Context, n board.Note, s Settings) (board.Note, error) {
	n.Project, n.Text = p.id, strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(n.Text, "\r\n", "\n"), ""))
	switch {
	case n.Text == "":
		return n, board.Errorf(board.Invalid, "the note is empty")
	case len(n.Text) > board.MaxNote:
		return n, board.Errorf(board.Invalid, "the note is over %d bytes; shorten it, or save several and link them", board.MaxNote)
	case len(n.Links) > maxLinks:
		return n, board.Errorf(board.Invalid, "a note can name at most %d others", maxLinks)
	case unfit([]byte(n.Text)) != "":
		return n, board.Errorf(board.Invalid, "the note was not saved, as %s", unfit([]byte(n.Text)))
	}
	n.Text = redact(n.Text, s.Secrets)
	records, err := p.known(ctx)
	if err != nil {
		return n, err
	}
	notes := slices.DeleteFunc(records, func(r *record) bool { return r.source != board.FromMemory || r.note.Text == n.Text })
	q := newQuery(n.Text)
	for _, like := range best(p.findRecords(q, notes, max(2, len(q.terms)/3)), autoLinks) {
		n.Links = append(n.Links, like.item.note.ID)
	}
	return p.store.PutNote(ctx, n)
}

// linkedTo lists the newest notes that a record is linked to.
func linkedTo(r *record, records []*record) (linked []*record) {
	for _, other := range records {
		if len(linked) < maxLinks && other.source == board.FromMemory && slices.Contains(r.note.Links, other.note.ID) {
			linked = append(linked, other)
		}
	}
	return linked
}
