package hub

import (
	"context"

	"baton/activities/git"
	"baton/activities/project"
	"baton/board"
)

// Remember saves a worker's note in the memory of its board's project.
func (h *Hub) Remember(ctx context.Context, from board.StageID, mode string, r board.NoteRequest) (board.Note, error) {
	b, err := h.Store.Board(ctx, from.Board)
	if err != nil {
		return board.Note{}, err
	}
	return h.saveNote(ctx, board.Note{Project: b.Project, Repo: b.Repo, From: from, Mode: mode, Text: r.Text, Links: r.Links})
}

// AddNote saves a person's note.
func (h *Hub) AddNote(ctx context.Context, r board.NoteRequest) (board.Note, error) {
	c, err := git.Inspect(ctx, r.Repo)
	if err != nil {
		return board.Note{}, refused(err)
	}
	return h.saveNote(ctx, board.Note{Project: project.ID(c), Repo: c.Root, Text: r.Text, Links: r.Links})
}

func (h *Hub) saveNote(ctx context.Context, n board.Note) (board.Note, error) {
	known, err := h.knowledge(ctx, n.Project)
	if err != nil {
		return n, err
	}
	return known.Remember(ctx, n, h.recallSettings())
}

// Notes lists the memory of a repository, or with "" that of all, newest first.
func (h *Hub) Notes(ctx context.Context, repo string) ([]board.Note, error) {
	if repo == "" {
		return h.Store.Notes(ctx, "")
	}
	c, err := git.Inspect(ctx, repo)
	if err != nil {
		return nil, refused(err)
	}
	return h.Store.Notes(ctx, project.ID(c))
}

// ForgetNote deletes a note. No worker is given it again.
func (h *Hub) ForgetNote(ctx context.Context, id int64) error { return h.Store.RemoveNote(ctx, id) }
