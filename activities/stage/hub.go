package stage

import (
	"context"
	"time"

	"baton/activities/contract"
	"baton/board"
	"baton/modes"
)

// Hub is all that a runner may ask of its hub. Every call is safe to repeat, and one that takes
// a claim fails with board.ErrFenced once a later attempt has the stage.
type Hub interface {
	Knowledge

	// Hello is called every second by a runner that may not be the only one.
	Hello(ctx context.Context, p board.Presence) (Tidy, error)
	// Begin waits until the hub is working on the board, and claims the stage.
	Begin(ctx context.Context, in contract.StageInput) (Assignment, error)
	// Seize claims a stage at once, in order to stop it.
	Seize(ctx context.Context, in contract.StageInput) (Assignment, error)
	Append(ctx context.Context, c board.Claim, e board.Entry) error
	// Admit is asked before each model call.
	Admit(ctx context.Context, c board.Claim) (Admission, error)
	// Ask returns nil until a person has answered.
	Ask(ctx context.Context, ask board.Ask) (*board.Answer, error)
	// Show passes on what is happening now. Nothing is stored.
	Show(id board.StageID, s Sight)
	// Trouble stores why the board is about to pause.
	Trouble(ctx context.Context, boardID, trouble string) error
	// Finish adds what the hub sees for itself to a result, and stores it.
	Finish(ctx context.Context, c board.Claim, r board.Result) (board.Outcome, error)

	ReadHandoff(ctx context.Context, boardID, task string) (string, error)
	// Vet checks next, on top of what the stage has delegated so far, and returns the two together.
	Vet(ctx context.Context, boardID string, soFar, next board.Delegation) (board.Delegation, error)
	// Backlog searches, reads or changes the cards of the board's project.
	Backlog(ctx context.Context, c board.Claim, call board.IssueCall) ([]board.Issue, error)

	// BeginTrial waits until the hub is working on the board, and says how to test a candidate.
	BeginTrial(ctx context.Context, c board.Candidate) (Trial, error)
	FinishTrial(ctx context.Context, t Trial, runs []board.Run) error
}

// Site is where commands run, and by what rules.
type Site struct {
	Board    string        `json:"board"`
	Project  string        `json:"project"`
	Checkout string        `json:"checkout"` // the user's, which commands must not see
	Setup    string        `json:"setup,omitempty"`
	Checks   []Check       `json:"checks,omitempty"`
	Timeout  time.Duration `json:"timeout"` // of the user's own commands
	Grants   []string      `json:"grants,omitempty"`
}

// Check is a command that must pass, unless it is advisory.
type Check struct {
	Command  string `json:"command"`
	Advisory bool   `json:"advisory,omitempty"`
}

// Assignment is all that a runner needs for a stage.
type Assignment struct {
	// Outcome is set if there is nothing to run: the stage has ended, or must wait.
	Outcome *board.Outcome `json:"outcome,omitempty"`

	Site
	Claim board.Claim `json:"claim"`
	Stage board.Stage `json:"stage"`
	Task  board.Task  `json:"task"`

	Gate         modes.Gate    `json:"gate,omitzero"`
	Instructions string        `json:"instructions,omitempty"`
	Brief        string        `json:"brief,omitempty"` // the first prompt, if there are no entries yet
	Entries      []board.Entry `json:"entries,omitempty"`
	Chat         *Chat         `json:"chat,omitempty"`     // set for a chat's turn
	Failures     []string      `json:"failures,omitempty"` // the project's latest, for diagnostics

	Context *board.Context `json:"context,omitempty"` // the account of what Brief starts with
	Skills  bool           `json:"skills,omitempty"`  // there are some to load
}

// Admission says whether a worker may call its model, and what it must hear first.
type Admission struct {
	Yield    *board.Outcome  `json:"yield,omitempty"`
	Messages []board.Message `json:"messages,omitempty"`
	Limits   board.Limits    `json:"limits"`
	Grants   []string        `json:"grants,omitempty"`
}

// Sight is a change to what a stage shows live.
type Sight struct {
	Text string `json:"text,omitempty"`
	// More adds Text to what is shown. Otherwise Text and Delay replace it.
	More  bool   `json:"more,omitempty"`
	Delay string `json:"delay,omitempty"` // what the stage is waiting for
}

// Trial is a commit to test in the merge queue's workspace.
type Trial struct {
	Site
	// Purpose tells a board's trials apart. A new one ends any earlier one with the same purpose.
	Purpose string `json:"purpose"`
	Commit  string `json:"commit"`
	// Patient trials run a failing check once more.
	Patient bool `json:"patient,omitempty"`
}

// Preflight is the purpose of the trial that comes before a board starts.
const Preflight = "start"

// Passed reports whether every run that decides anything succeeded.
func Passed(runs []board.Run) bool { return Failure(runs) == nil }

// Failure is the first run that decides against a tree, or nil.
func Failure(runs []board.Run) *board.Run {
	for i, run := range runs {
		if !run.OK() && !run.Advisory {
			return &runs[i]
		}
	}
	return nil
}
