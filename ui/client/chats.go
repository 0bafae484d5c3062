package client

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// The methods in this file are those of ui.Chats, which states their contracts.

func (c *Client) ListChats(ctx context.Context) ([]board.Summary, error) {
	return Call(ctx, c, api.Chats, api.None{})
}

func (c *Client) Chat(ctx context.Context, id string, before int) (board.ChatView, error) {
	return Call(ctx, c, api.Chat, api.OfChat{ID: id, Before: before})
}

func (c *Client) StartChat(ctx context.Context, r board.ChatRequest) (board.ChatView, error) {
	return Call(ctx, c, api.StartChat, api.With[board.ChatRequest]{Body: r})
}

func (c *Client) Say(ctx context.Context, id string, s board.Speech) (int, error) {
	said, err := Call(ctx, c, api.Say, api.ToBoard[board.Speech]{ID: id, Body: s})
	return said.Turn, err
}

func (c *Client) Fork(ctx context.Context, id string, r board.ForkRequest) (board.ChatView, error) {
	return Call(ctx, c, api.Fork, api.ToBoard[board.ForkRequest]{ID: id, Body: r})
}

func (c *Client) RunPlan(ctx context.Context, id string, r board.PlanRun) (board.Summary, error) {
	return Call(ctx, c, api.RunPlan, api.ToBoard[board.PlanRun]{ID: id, Body: r})
}
