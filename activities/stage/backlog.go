package stage

import (
	"context"
	"os"

	"baton/activities/tools"
	"baton/board"
)

// issues is the tool that reaches the project's backlog.
func (c *conversation) issues(root *os.Root) tools.Tool {
	return tools.Files{Root: root}.Issues(func(ctx context.Context, call board.IssueCall) ([]board.Issue, error) {
		return c.hub.Backlog(ctx, c.a.Claim, call)
	})
}
