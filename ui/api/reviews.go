package api

import "baton/board"

// The operations on reviews. A review is also a board: its transcript, diff and commands are a board's.
var (
	PreviewReview = Post[With[board.ReviewRequest], board.Preview]("previewReview", "/reviews/preview", "Say what a review would start, and change nothing.")
	StartReview   = Post[With[board.ReviewRequest], board.Summary]("startReview", "/reviews", "Start a review of a git range.")
	Review        = Get[OfBoard, board.ReviewView]("getReview", "/reviews/:id", "A review, with its verdict and findings once it has them.")
	FixRequest    = Post[ToBoard[Picked], board.Request]("draftFix", "/reviews/:id/fix/request", "The request for a board that mends a review's findings. Changes nothing.")
	Fix           = Post[ToBoard[Picked], board.Summary]("fixReview", "/reviews/:id/fix", "Start a board that mends a review's findings. Can take minutes.")
)

// Picked numbers some of a review's findings, from 1. With none, all are meant.
type Picked struct {
	Findings []int `json:"findings,omitempty"`
	AllowRed bool  `json:"allow_red,omitempty"` // as in the request for a board
}
