package ui

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// Chats is what can be asked of chats, besides all that can be asked of a board.
type Chats interface {
	// ListChats lists every chat, the latest to be active first. Total counts its turns.
	ListChats(ctx context.Context) ([]board.Summary, error)
	// Chat has the last turns, or with before set the last ones before that.
	Chat(ctx context.Context, id string, before int) (board.ChatView, error)
	StartChat(ctx context.Context, r board.ChatRequest) (board.ChatView, error)
	// Say returns the turn that a message makes once it is stored, or 0 if it only switched the mode.
	Say(ctx context.Context, id string, s board.Speech) (turn int, err error)
	Fork(ctx context.Context, id string, r board.ForkRequest) (board.ChatView, error)
	// RunPlan is Create for a plan that a turn wrote.
	RunPlan(ctx context.Context, id string, r board.PlanRun) (board.Summary, error)
}

func (s *Server) chatOperations() {
	serve(s, api.Chats, func(ctx context.Context, _ api.None) ([]board.Summary, error) {
		return s.Hub.ListChats(ctx)
	})
	serve(s, api.Chat, func(ctx context.Context, in api.OfChat) (board.ChatView, error) {
		return s.Hub.Chat(ctx, in.ID, in.Before)
	})
	serve(s, api.StartChat, func(ctx context.Context, in api.With[board.ChatRequest]) (board.ChatView, error) {
		return s.Hub.StartChat(ctx, in.Body)
	})
	serve(s, api.Say, func(ctx context.Context, in api.ToBoard[board.Speech]) (api.Said, error) {
		turn, err := s.Hub.Say(ctx, in.ID, in.Body)
		return api.Said{Turn: turn}, err
	})
	serve(s, api.Fork, func(ctx context.Context, in api.ToBoard[board.ForkRequest]) (board.ChatView, error) {
		return s.Hub.Fork(ctx, in.ID, in.Body)
	})
	serve(s, api.RunPlan, func(ctx context.Context, in api.ToBoard[board.PlanRun]) (board.Summary, error) {
		return s.Hub.RunPlan(ctx, in.ID, in.Body)
	})
}
