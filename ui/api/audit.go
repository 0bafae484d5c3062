package api

import "baton/board"

// The operations on the record.
var (
	Decisions = Get[board.DecisionQuery, []board.Decision]("listDecisions", "/record", "The last decisions, oldest first: all of them, unless there is a limit.")
	Verify    = Get[OfHead, board.Verification]("verifyRecord", "/record/verify", "Check the record's chain of hashes.")
	Trace     = Get[OfCommit, board.Trace]("traceCommit", "/commits/:id", "The decisions behind a commit that landed or was accepted.")
)

// OfHead is a head of the record that was noted earlier, as NUMBER:HASH, or none.
type OfHead struct {
	Head string `query:"head"`
}

// OfCommit names a commit by its id, or the start of it.
type OfCommit struct {
	ID string `param:"id"`
}
