package ui

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// Reviews is what can be asked of reviews, besides all that can be asked of a board.
type Reviews interface {
	PreviewReview(ctx context.Context, r board.ReviewRequest) (board.Preview, error)
	StartReview(ctx context.Context, r board.ReviewRequest) (board.Summary, error)
	Review(ctx context.Context, id string) (board.ReviewView, error)
	// FixRequest is what to give Create for a board that mends these findings, numbered from 1, or with none all.
	FixRequest(ctx context.Context, id string, findings []int) (board.Request, error)
}

func (s *Server) reviewOperations() {
	serve(s, api.PreviewReview, func(ctx context.Context, in api.With[board.ReviewRequest]) (board.Preview, error) {
		return s.Hub.PreviewReview(ctx, in.Body)
	})
	serve(s, api.StartReview, func(ctx context.Context, in api.With[board.ReviewRequest]) (board.Summary, error) {
		return s.Hub.StartReview(ctx, in.Body)
	})
	serve(s, api.Review, func(ctx context.Context, in api.OfBoard) (board.ReviewView, error) {
		return s.Hub.Review(ctx, in.ID)
	})
	serve(s, api.FixRequest, s.fixRequest)
	serve(s, api.Fix, func(ctx context.Context, in api.ToBoard[api.Picked]) (board.Summary, error) {
		r, err := s.fixRequest(ctx, in)
		if err != nil {
			return board.Summary{}, err
		}
		return s.Hub.Create(ctx, r)
	})
}

func (s *Server) fixRequest(ctx context.Context, in api.ToBoard[api.Picked]) (board.Request, error) {
	r, err := s.Hub.FixRequest(ctx, in.ID, in.Body.Findings)
	r.AllowRed = in.Body.AllowRed
	return r, err
}
