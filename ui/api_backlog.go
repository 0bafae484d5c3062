package ui

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// Backlog is what can be asked of the projects' cards. A change to one is an event with no board.
type Backlog interface {
	// Issues leaves out bodies and plans.
	Issues(ctx context.Context, q board.IssueQuery) ([]board.Issue, error)
	Issue(ctx context.Context, id int64) (board.Issue, error)
	FileIssue(ctx context.Context, repo string, c board.IssueChange) (board.Issue, error)
	ChangeIssue(ctx context.Context, id int64, c board.IssueChange) (board.Issue, error)
}

func (s *Server) backlogOperations() {
	serve(s, api.Issues, func(ctx context.Context, in board.IssueQuery) ([]board.Issue, error) {
		return s.Hub.Issues(ctx, in)
	})
	serve(s, api.Issue, func(ctx context.Context, in api.OfIssue) (board.Issue, error) {
		return s.Hub.Issue(ctx, in.N)
	})
	serve(s, api.FileIssue, func(ctx context.Context, in api.With[api.NewIssue]) (board.Issue, error) {
		return s.Hub.FileIssue(ctx, in.Body.Repo, in.Body.IssueChange)
	})
	serve(s, api.ChangeIssue, func(ctx context.Context, in api.ToIssue) (board.Issue, error) {
		return s.Hub.ChangeIssue(ctx, in.N, in.Body)
	})
}
