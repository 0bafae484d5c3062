package client

import (
	"context"

	"baton/board"
	"baton/ui/api"
)

// The methods in this file are those of ui.Backlog, which states their contracts.

func (c *Client) Issues(ctx context.Context, q board.IssueQuery) ([]board.Issue, error) {
	return Call(ctx, c, api.Issues, q)
}

func (c *Client) Issue(ctx context.Context, id int64) (board.Issue, error) {
	return Call(ctx, c, api.Issue, api.OfIssue{N: id})
}

func (c *Client) FileIssue(ctx context.Context, repo string, change board.IssueChange) (board.Issue, error) {
	return Call(ctx, c, api.FileIssue, api.With[api.NewIssue]{Body: api.NewIssue{Repo: repo, IssueChange: change}})
}

func (c *Client) ChangeIssue(ctx context.Context, id int64, change board.IssueChange) (board.Issue, error) {
	return Call(ctx, c, api.ChangeIssue, api.ToIssue{N: id, Body: change})
}
