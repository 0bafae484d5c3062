package client

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// The methods in this file are those of ui.Reviews, which states their contracts.

func (c *Client) PreviewReview(ctx context.Context, r board.ReviewRequest) (board.Preview, error) {
	return Call(ctx, c, api.PreviewReview, api.With[board.ReviewRequest]{Body: r})
}

func (c *Client) StartReview(ctx context.Context, r board.ReviewRequest) (board.Summary, error) {
	return Call(ctx, c, api.StartReview, api.With[board.ReviewRequest]{Body: r})
}

func (c *Client) Review(ctx context.Context, id string) (board.ReviewView, error) {
	return Call(ctx, c, api.Review, api.OfBoard{ID: id})
}

func (c *Client) FixRequest(ctx context.Context, id string, findings []int) (board.Request, error) {
	return Call(ctx, c, api.FixRequest, api.ToBoard[api.Picked]{ID: id, Body: api.Picked{Findings: findings}})
}
