package board

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// StageKind names the steps that a task goes through.
type StageKind string

// The stages, in order.
const (
	StageWork    StageKind = "work"
	StageCheck   StageKind = "check"
	StageReview  StageKind = "review"
	StageConfirm StageKind = "confirm" // by the user
	StageLand    StageKind = "land"
)

// StageID names one stage for all time. N counts a task's stages from 1, across retries.
type StageID struct {
	Board string `json:"board"`
	Task  string `json:"task"`
	N     int    `json:"n"`
}

func (id StageID) String() string { return fmt.Sprintf("%s/%s/%d", id.Board, id.Task, id.N) }

// Work is a task's change: Head is Base, or one commit on top of it.
type Work struct {
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
}

// Empty reports whether the work changes nothing.
func (w Work) Empty() bool { return w.Head == w.Base }

// OutcomeKind is how a stage ended, or why it stopped before its end.
type OutcomeKind string

// The ways in which a stage ends.
const (
	Passed      OutcomeKind = "passed"
	GaveUp      OutcomeKind = "gave_up" // the worker said so or looped, or a run command failed
	CheckFailed OutcomeKind = "check_failed"
	Held        OutcomeKind = "held"
	HeldForBug  OutcomeKind = "held_for_bug"
	Rejected    OutcomeKind = "rejected" // by the user, who said what to change
	Conflicted  OutcomeKind = "conflicted"
	MergeFailed OutcomeKind = "merge_failed"
	Stopped     OutcomeKind = "stopped" // cancelled or skipped
)

// The ways in which a stage stops and is taken up again.
const (
	Asked   OutcomeKind = "asked"   // it waits for a person
	Yielded OutcomeKind = "yielded" // the board is paused, or must be
)

// Retried is the cause of the stage that a failed task starts again with.
const Retried OutcomeKind = "retried"

// Outcome is all that a workflow learns from a stage. It holds no text.
type Outcome struct {
	Kind      OutcomeKind `json:"kind"`
	Work      Work        `json:"work,omitzero"`       // from a work stage
	Sensitive bool        `json:"sensitive,omitempty"` // the work needs the user's yes
	Queue     string      `json:"queue,omitempty"`     // of the runner that has the workspace, where there are several
	Commit    string      `json:"commit,omitempty"`    // from landing
	Pause     Pause       `json:"pause,omitempty"`     // with Yielded: why the board must pause
}

// Stage is a stage as stored.
type Stage struct {
	StageID
	Kind   StageKind   `json:"kind"`
	Mode   string      `json:"mode,omitempty"`
	Cause  OutcomeKind `json:"cause,omitempty"` // of a repair
	Model  string      `json:"model,omitempty"`
	Agent  string      `json:"agent,omitempty"`
	Runner string      `json:"runner,omitempty"` // the last to work on it, unless that was the hub
	Work   Work        `json:"work"`             // as the stage found it
	// Conflicts are the files that held conflict markers when the stage began.
	Conflicts []string  `json:"conflicts,omitempty"`
	Usage     Usage     `json:"usage"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"`
	Result    *Result   `json:"result,omitempty"`
}

// Result is what a stage leaves: the worker's word, and what Baton saw for itself.
type Result struct {
	Outcome    Outcome     `json:"outcome"`
	Handoff    *Handoff    `json:"handoff,omitempty"`
	Review     *Review     `json:"review,omitempty"`
	Delegation *Delegation `json:"delegation,omitempty"`
	Runs       []Run       `json:"runs,omitempty"`
	Files      []string    `json:"files,omitempty"`     // of the task's whole diff
	Conflicts  []string    `json:"conflicts,omitempty"` // that kept it from landing
	Flags      []Flag      `json:"flags,omitempty"`
	// Told is what the user said to the worker meanwhile.
	Told []string `json:"told,omitempty"`
	// Reason says why it did not pass. The first line goes on the card.
	Reason string `json:"reason,omitempty"`
}

// Run is one execution of a check, set-up or run command.
type Run struct {
	Command  string        `json:"command"`
	ExitCode int           `json:"exit_code"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Advisory bool          `json:"advisory,omitempty"` // the board is red, so a failure decides nothing
	Flaky    bool          `json:"flaky,omitempty"`    // it passed only when run again
	Output   string        `json:"output,omitempty"`
	Took     time.Duration `json:"took"`
}

// OK reports whether the command succeeded.
func (r Run) OK() bool { return r.ExitCode == 0 && !r.TimedOut }

func (r Run) String() string {
	how := fmt.Sprintf("exited with status %d", r.ExitCode)
	switch {
	case r.TimedOut:
		how = "timed out"
	case r.Flaky:
		how = "failed, then passed when run again"
	case r.OK():
		how = "passed"
	}
	return fmt.Sprintf("`%s` %s", Headline(r.Command, 80), how)
}

// Change is one file of a diff.
type Change struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	Status  string `json:"status"` // added, modified, deleted or renamed
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
	Size    int64  `json:"size"`
}

var complaint = pattern(`(?im)^.*(--- FAIL|\bFAIL(ED)?\b.*\S|\berror\b.*\S|panic|\w\.\w+:\d+:\d+: ).*$`)

// Gist is how the command ended, with its first complaint, or else the last thing that it said.
func (r Run) Gist() string {
	output := strings.TrimSpace(r.Output)
	if output == "" {
		return r.String()
	}
	return r.String() + ": " + Headline(cmp.Or(complaint().FindString(output), output[strings.LastIndexByte(output, '\n')+1:]), 120)
}
