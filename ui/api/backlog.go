package api

import "baton/board"

// The operations on the backlog. A board starts from a card when its request names it as issue.
var (
	Issues      = Get[board.IssueQuery, []board.Issue]("listIssues", "/issues", "Cards without their bodies and plans: the latest to change first, or the best match for q.")
	Issue       = Get[OfIssue, board.Issue]("getIssue", "/issues/:n", "A card, whole.")
	FileIssue   = Post[With[NewIssue], board.Issue]("fileIssue", "/issues", "Add a card to a repository's backlog.")
	ChangeIssue = Post[ToIssue, board.Issue]("changeIssue", "/issues/:n", "Change the fields that the body has. An empty plan takes the plan off.")
)

// OfIssue names a card.
type OfIssue struct {
	N int64 `param:"n"`
}

// ToIssue is a change to a card.
type ToIssue struct {
	N    int64 `param:"n"`
	Body board.IssueChange
}

// NewIssue is a card for the checkout at an absolute path.
type NewIssue struct {
	Repo string `json:"repo"`
	board.IssueChange
}
