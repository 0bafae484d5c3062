package board

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// The limits of one card.
const (
	MaxIssueTitle = 200 // characters
	MaxIssueBody  = 64 << 10
	MaxIssuePlan  = 4 << 20
)

// The states of a card. A query may also ask for IssueAny.
const (
	IssueOpen   = "open"
	IssueClosed = "closed"
	IssueAny    = "all"
)

// Issue is a card of a project's backlog.
type Issue struct {
	ID      int64  `json:"id"`
	Project string `json:"-"`
	Repo    string `json:"repo"`
	State   string `json:"state"`
	Title   string `json:"title"`
	// A list leaves out Body and Plan. Plan is the text of one, in any format that a board starts from.
	Body  string `json:"body,omitempty"`
	Plan  string `json:"plan,omitempty"`
	Tasks int    `json:"tasks,omitempty"` // of the plan
	// Author is "user", or the board or chat whose worker filed it.
	Author string `json:"author"`
	// Board is the latest that was started from the card.
	Board      string    `json:"board,omitempty"`
	BoardState State     `json:"board_state,omitempty"`
	Created    time.Time `json:"created"`
	Changed    time.Time `json:"changed"`
}

// Goal is the card as a board's goal.
func (i Issue) Goal() string { return strings.TrimSpace(i.Title + "\n\n" + i.Body) }

// Startable is nil if a board may start from the card.
func (i Issue) Startable() error {
	switch {
	case i.State == IssueClosed:
		return Errorf(Conflict, "card %d is closed; reopen it first", i.ID)
	case i.Board != "" && !i.BoardState.Final():
		return Errorf(Conflict, "board %s is working on card %d; follow it with `baton resume %[1]s`, or cancel it first", i.Board, i.ID)
	}
	return nil
}

// Line is the card at a glance.
func (i Issue) Line() string { return fmt.Sprintf("#%d %s (%s)", i.ID, i.Title, i.Facts()) }

// Facts are the card's state, its plan and its board.
func (i Issue) Facts() string {
	var plan, started string
	if i.Tasks > 0 {
		plan = fmt.Sprintf("%d-task plan", i.Tasks)
	}
	if i.Board != "" {
		started = fmt.Sprintf("board %s: %s", i.Board, i.BoardState.Words())
	}
	return joinGiven(", ", i.State, plan, started)
}

// IssueChange files a card, or changes the fields that it has. An empty Plan takes the plan off.
type IssueChange struct {
	Title *string `json:"title,omitempty"`
	Body  *string `json:"body,omitempty"`
	State *string `json:"state,omitempty"`
	Plan  *string `json:"plan,omitempty"`
}

// Apply makes a change to a card, unless it would leave the card wrong. tasks counts those of the new plan.
func (c IssueChange) Apply(i *Issue, tasks int) error {
	if c.Title != nil {
		i.Title = strings.Join(strings.Fields(*c.Title), " ")
	}
	if c.Body != nil {
		i.Body = strings.TrimSpace(*c.Body)
	}
	if c.State != nil {
		i.State = strings.ToLower(strings.TrimSpace(*c.State))
	}
	if c.Plan != nil {
		if i.Plan, i.Tasks = *c.Plan, tasks; tasks == 0 {
			i.Plan = ""
		}
	}
	switch {
	case i.Title == "":
		return Errorf(Invalid, "a card needs a title")
	case utf8.RuneCountInString(i.Title) > MaxIssueTitle:
		return Errorf(Invalid, "the title is over %d characters; put the detail in the body", MaxIssueTitle)
	case len(i.Body) > MaxIssueBody:
		return Errorf(Invalid, "the body is over %d KB; put the detail in a file in the repository, and name it", MaxIssueBody>>10)
	case i.State != IssueOpen && i.State != IssueClosed:
		return Errorf(Invalid, "a card cannot be %q; it is open or closed", Headline(i.State, 40))
	case c == IssueChange{}:
		return Errorf(Invalid, "there is nothing to change; give a title, a body, a state or a plan")
	}
	return nil
}

// IssueQuery picks cards: the latest to change first or, with Words, the best match for any of them first.
type IssueQuery struct {
	Repo  string `query:"repo"` // a checkout's absolute path, or "" for every project
	Words string `query:"q"`
	State string `query:"state"` // open by default
}

// IssueCall is a worker's use of the backlog: a change if it has one, else the reading of a card if
// it has an ID, else a search. A change with no ID files a card.
type IssueCall struct {
	Key    string       `json:"key"` // of the tool call: the same one changes a card once
	ID     int64        `json:"id,omitempty"`
	Change *IssueChange `json:"change,omitempty"`
	Words  string       `json:"words,omitempty"`
	State  string       `json:"state,omitempty"`
}
