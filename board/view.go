package board

import "time"

// Summary is a board without its tasks.
type Summary struct {
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	State  State  `json:"state"`
	Reason string `json:"reason"`
	Pause  Pause  `json:"pause,omitempty"`
	Branch string `json:"branch"`
	Goal   string `json:"goal"`
	Repo   string `json:"repo"`
	Model  string `json:"model,omitempty"`
	// Check is the board's command. With none, only tasks' own checks test anything.
	Check    string    `json:"check,omitempty"`
	Red      bool      `json:"red,omitempty"`
	Tip      string    `json:"tip"`
	Total    int       `json:"total"`
	Finished int       `json:"finished"` // done, skipped or cancelled
	Usage    Usage     `json:"usage"`
	Limits   Limits    `json:"limits"`
	Created  time.Time `json:"created"`
	Changed  time.Time `json:"changed"` // when its state last changed
	// Workflow is its page in Temporal's UI, if the hub knows of one.
	Workflow string `json:"workflow,omitempty"`
	// Dormant boards are open, but no hub is working on them: resume starts them again.
	Dormant bool `json:"dormant,omitempty"`
}

// View is a board with a card for each task.
type View struct {
	Summary
	Tasks []Card `json:"tasks"`
	// Orchestrator has a card for each time that the orchestrator was woken.
	Orchestrator []Card        `json:"orchestrator,omitempty"`
	Asks         []Ask         `json:"asks,omitempty"`
	Notices      []string      `json:"notices,omitempty"`
	Left         time.Duration `json:"left,omitempty"` // an estimate, once a task has finished
	Actions      []Action      `json:"actions,omitempty"`
}

// Settled reports whether nothing more will happen on the board without a person.
func (v View) Settled() bool {
	if v.State != Paused {
		return !v.State.Moving()
	}
	for _, cards := range [][]Card{v.Tasks, v.Orchestrator} {
		for _, card := range cards {
			if card.State == Running || card.State == Landing {
				return false
			}
		}
	}
	return true
}

// Card is a task at a glance.
type Card struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Mode     string    `json:"mode"` // the task's own; "run" for a command
	State    State     `json:"state"`
	Stage    StageKind `json:"stage"`
	Reason   string    `json:"reason"`
	Needs    []string  `json:"needs"`
	Commit   string    `json:"commit"`
	Worker   string    `json:"worker,omitempty"` // the mode at work now
	Repairs  int       `json:"repairs,omitempty"`
	Critical bool      `json:"critical,omitempty"` // on the longest remaining path
	Flags    []Flag    `json:"flags,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Since    time.Time `json:"since,omitzero"` // in this state
	Actions  []Action  `json:"actions,omitempty"`
}

// TaskView is all about one task, but for its transcripts and its diff.
type TaskView struct {
	Board  Summary `json:"board"`
	Card   Card    `json:"card"`
	Task   Task    `json:"task"`
	Stages []Stage `json:"stages"`
	Ask    *Ask    `json:"ask,omitempty"`
	// Unread are the user's messages that no worker has seen yet.
	Unread []Message `json:"unread,omitempty"`
}

// Overview is the home page: what needs a person, then every board, newest first.
type Overview struct {
	Inbox  []Need    `json:"inbox"`
	Boards []Summary `json:"boards"`
}

// Need is one thing that waits for a person: an ask, a failed task, or a board that has stopped.
type Need struct {
	Board   string    `json:"board"`
	Task    string    `json:"task,omitempty"`
	Title   string    `json:"title"`
	State   State     `json:"state"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	Ask     *Ask      `json:"ask,omitempty"`
	Actions []Action  `json:"actions,omitempty"`
}

// MaxPage is the most entries in one page of a transcript.
const MaxPage = 200

// Page picks part of a transcript: the entries that follow After if it is set (0 for the first),
// else the last ones before Before, else the last ones.
type Page struct {
	After  *int `json:"after,omitempty"`
	Before int  `json:"before,omitempty"`
	Limit  int  `json:"limit,omitempty"`
}

// Transcript is a page of a stage's journal, oldest first.
type Transcript struct {
	Entries []Entry `json:"entries"`
	Total   int     `json:"total"`
	// Live is the reply that is streaming in, or the output of the command that is running.
	Live string `json:"live,omitempty"`
}

// Diff is what a board or a task has changed.
type Diff struct {
	Work
	Changes []Change `json:"changes"` // always all of them
	Patch   string   `json:"patch"`   // of the files asked for
	Cut     bool     `json:"cut,omitempty"`
}

// DiffQuery picks a diff: a task's, or with no task the board's.
type DiffQuery struct {
	Task  string   `json:"task,omitempty"`
	Paths []string `json:"paths,omitempty"` // all if empty
	Limit int      `json:"limit,omitempty"` // bytes of patch; negative for none
}

// Event says that something has changed, for whoever shows it to read it again.
type Event struct {
	Board string `json:"board"`
	Task  string `json:"task,omitempty"`
	// Journal events change only a transcript, its live text and usage.
	Journal bool `json:"journal,omitempty"`
	// State is set when the board's own state has changed.
	State State `json:"state,omitempty"`
	// Alert is set when a person should be told: done, needs_you or budget.
	Alert string `json:"alert,omitempty"`
	Text  string `json:"text,omitempty"` // of the alert
}
