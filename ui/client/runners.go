package client

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// The methods in this file are those of ui.Runners, which states their contracts.

func (c *Client) Fleet(ctx context.Context) (board.Fleet, error) {
	return Call(ctx, c, api.Fleet, api.None{})
}

func (c *Client) AddToken(ctx context.Context, name string) (board.RunnerToken, error) {
	return Call(ctx, c, api.AddToken, api.With[api.TokenName]{Body: api.TokenName{Name: name}})
}

func (c *Client) RevokeToken(ctx context.Context, name string) error {
	_, err := Call(ctx, c, api.RevokeToken, api.With[api.TokenName]{Body: api.TokenName{Name: name}})
	return err
}
