package client

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// The methods in this file are those of ui.Audit, which states their contracts.

func (c *Client) Decisions(ctx context.Context, q board.DecisionQuery) ([]board.Decision, error) {
	return Call(ctx, c, api.Decisions, q)
}

func (c *Client) Verify(ctx context.Context, head string) (board.Verification, error) {
	return Call(ctx, c, api.Verify, api.OfHead{Head: head})
}

func (c *Client) Trace(ctx context.Context, commit string) (board.Trace, error) {
	return Call(ctx, c, api.Trace, api.OfCommit{ID: commit})
}
