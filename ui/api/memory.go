package api

import "baton/board"

// The operations on memory.
var (
	Notes      = Get[OfMemory, []board.Note]("listNotes", "/memory", "The notes of one repository, or of all, newest first.")
	AddNote    = Post[With[board.NoteRequest], board.Note]("addNote", "/memory", "Save a note in a repository's memory.")
	ForgetNote = Post[OfNote, None]("forgetNote", "/memory/:note/forget", "Delete a note and its links.")
)

// OfMemory names a repository by a path inside it, or with none all of them.
type OfMemory struct {
	Repo string `query:"repo"`
}

// OfNote names a note.
type OfNote struct {
	Note int `param:"note"`
}
