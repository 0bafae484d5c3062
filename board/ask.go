package board

import (
	"fmt"
	"strings"
	"time"
)

// AskKind says what a stage wants from a person.
type AskKind string

// The kinds of ask.
const (
	AskQuestion AskKind = "question" // answered with text
	AskApproval AskKind = "approval" // of one tool call
	AskLimit    AskKind = "limit"    // to go on past a stage's limit
	AskDiff     AskKind = "diff"     // to land the task's change
	AskPlan     AskKind = "plan"     // to start the orchestrator's tasks
	AskTrouble  AskKind = "trouble"  // to try again once the machine is mended
)

// Ask is something that a stage cannot go on without. A task has at most one that is open.
type Ask struct {
	ID int64 `json:"id"`
	StageID
	// Key names the ask within its stage, so that the stage finds the answer when it runs again.
	Key    string  `json:"key"`
	Kind   AskKind `json:"kind"`
	Text   string  `json:"text"`
	Detail string  `json:"detail,omitempty"` // such as the command to approve
	// Grant is what a yes for the rest of the board remembers, if there can be one.
	Grant  string    `json:"grant,omitempty"`
	Tasks  []Task    `json:"tasks,omitempty"` // of a plan
	At     time.Time `json:"at"`
	Answer *Answer   `json:"answer,omitempty"`
}

// Answer is a person's reply to an ask.
type Answer struct {
	Yes    bool   `json:"yes"`
	Always bool   `json:"always,omitempty"`
	Text   string `json:"text,omitempty"`
	Tasks  []Task `json:"tasks,omitempty"` // the plan as they edited it
}

// HostGrant is the grant that lets a board's workers reach a host.
func HostGrant(host string) string { return "host:" + host }

// Comment is a person's remark on a line of a diff.
type Comment struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Feedback is everything that a command has to say to a worker, as one message.
func (c Command) Feedback() string {
	lines := []string{c.Text}
	for _, path := range c.Rejected {
		lines = append(lines, fmt.Sprintf("- The change to %s is rejected.", path))
	}
	for _, comment := range c.Comments {
		lines = append(lines, fmt.Sprintf("- %s:%d: %s", comment.File, comment.Line, comment.Text))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
