package ui

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// Audit is what can be asked of the record.
type Audit interface {
	// Decisions lists the last decisions that a query picks, oldest first.
	Decisions(ctx context.Context, q board.DecisionQuery) ([]board.Decision, error)
	// Verify checks the chain and, unless head is "", that it passes through that.
	// A broken chain is a result, not an error.
	Verify(ctx context.Context, head string) (board.Verification, error)
	// Trace takes a commit's id, or the start of it.
	Trace(ctx context.Context, commit string) (board.Trace, error)
}

func (s *Server) auditOperations() {
	serve(s, api.Decisions, func(ctx context.Context, in board.DecisionQuery) ([]board.Decision, error) {
		return s.Hub.Decisions(ctx, in)
	})
	serve(s, api.Verify, func(ctx context.Context, in api.OfHead) (board.Verification, error) {
		return s.Hub.Verify(ctx, in.Head)
	})
	serve(s, api.Trace, func(ctx context.Context, in api.OfCommit) (board.Trace, error) {
		return s.Hub.Trace(ctx, in.ID)
	})
}
