package tools

import (
	"context"
	"fmt"
	"strings"

	"baton/board"
	"baton/board/plan"
	"baton/modes"
)

// What one result of the issues tool holds at most.
const (
	maxCards    = 30
	maxPlanText = 16 << 10
)

type issuesArgs struct {
	Action   string `json:"action" jsonschema:"search, read, file or update"`
	Query    string `json:"query,omitempty" jsonschema:"search: words; leave out for the latest cards"`
	ID       int64  `json:"id,omitempty" jsonschema:"read, update: the card's number"`
	Title    string `json:"title,omitempty"`
	Body     string `json:"body,omitempty" jsonschema:"Markdown, for a reader who saw none of this conversation. It replaces the old body"`
	State    string `json:"state,omitempty" jsonschema:"open or closed"`
	Plan     string `json:"plan,omitempty" jsonschema:"A plan to attach: Baton's YAML, or a Markdown checklist"`
	PlanPath string `json:"plan_path,omitempty" jsonschema:"In place of plan: the plan's file in the workspace"`
}

// Issues is the issues tool. backlog makes each change once, however often it is given the same key.
func (f Files) Issues(backlog func(context.Context, board.IssueCall) ([]board.Issue, error)) Tool {
	const description = "The project's backlog of cards, from which the user starts boards. Search before you file one."
	return Define(modes.Issues, description, func(args issuesArgs) (action Action, err error) {
		if args.Action = strings.ToLower(strings.TrimSpace(args.Action)); args.PlanPath != "" {
			args.PlanPath = f.Resolve(args.PlanPath)
			action.Reads = []string{args.PlanPath}
		}
		action.Subject = args.Action
		action.Run = func(ctx context.Context, a Attempt) (board.Entry, error) {
			call, err := f.issueCall(a.Key, args)
			if err != nil {
				return board.Entry{}, err
			}
			cards, err := backlog(ctx, call)
			if err != nil {
				return board.Entry{}, Refused(err)
			}
			return board.Entry{Text: tellOfCards(args.Action, cards)}, nil
		}
		return action, args.check()
	})
}

func (args issuesArgs) check() error {
	switch numbered := args.Action == "read" || args.Action == "update"; {
	case !numbered && args.Action != "search" && args.Action != "file":
		return Mistake("action must be search, read, file or update.")
	case numbered && args.ID <= 0:
		return Mistake("Give the card's id. Search finds it.")
	case args.Action == "file" && args.ID != 0:
		return Mistake("A new card gets its own id. To change a card, use update.")
	case args.Plan != "" && args.PlanPath != "":
		return Mistake("Give plan or plan_path, not both.")
	}
	return nil
}

func (f Files) issueCall(key string, args issuesArgs) (board.IssueCall, error) {
	switch args.Action {
	case "search":
		return board.IssueCall{Words: args.Query, State: args.State}, nil
	case "read":
		return board.IssueCall{ID: args.ID}, nil
	}
	if args.PlanPath != "" {
		data, err := f.content(args.PlanPath)
		if err != nil {
			return board.IssueCall{}, err
		}
		if args.Plan, err = plan.Decode(data); err != nil || strings.TrimSpace(args.Plan) == "" {
			return board.IssueCall{}, Mistakef("%s holds no text that could be a plan.", args.PlanPath)
		}
	}
	return board.IssueCall{Key: key, ID: args.ID, Change: &board.IssueChange{Title: given(args.Title), Body: given(args.Body), State: given(args.State), Plan: given(args.Plan)}}, nil
}

// given takes an empty argument for one that was left out: some models fill in every field.
func given(text string) *string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return &text
}

func tellOfCards(action string, cards []board.Issue) string {
	switch {
	case len(cards) == 0:
		return "No card matches."
	case action == "read":
		text := fmt.Sprintf("%s\nFiled by: %s\n\n%s", cards[0].Line(), cards[0].Author, cards[0].Body)
		if cards[0].Plan != "" {
			text += "\n\nPlan:\n" + board.Clip(cards[0].Plan, maxPlanText)
		}
		return text
	case action != "search":
		return "Saved " + cards[0].Line()
	}
	var lines []string
	for _, card := range cards[:min(len(cards), maxCards)] {
		lines = append(lines, card.Line())
	}
	if len(cards) > maxCards {
		lines = append(lines, fmt.Sprintf("(%d more; search with rarer words.)", len(cards)-maxCards))
	}
	return strings.Join(lines, "\n")
}
