package board

import (
	"cmp"
	"time"
)

// ChatTask is the one task of a chat. Its stage N is the chat's turn N.
const ChatTask = "chat"

// Strip is the modes that a chat offers at a glance, in the order in which they cycle.
var Strip = []string{"general", "build", "plan", "debug", "ask", "reviewer"}

// Opener is the step that opened a chat.
type Opener string

// The openers, besides none.
const (
	ForPlanning Opener = "planning"
	ForReview   Opener = "review"
	ForSetUp    Opener = "setup"
)

// Mode is the mode that the step calls for, or "".
func (o Opener) Mode() string {
	return map[Opener]string{ForPlanning: "plan", ForReview: "reviewer", ForSetUp: "onboarding"}[o]
}

// Chat is what a chat has besides its board.
type Chat struct {
	Chosen string `json:"chosen,omitempty"` // the mode that the person picked
	Opener Opener `json:"opener,omitempty"`
	// Model and Profile are as the person asked. Left out, each turn follows the config.
	Model   string `json:"model,omitempty"`
	Profile string `json:"profile,omitempty"`
	Parent  string `json:"parent,omitempty"` // the chat that it was forked from
}

// Mode is the mode of the chat's next message.
func (c Chat) Mode() string { return cmp.Or(c.Chosen, c.Opener.Mode(), Strip[0]) }

// ChatRequest asks for a new chat.
type ChatRequest struct {
	ID     string `json:"id,omitempty"` // made from the title if empty
	Repo   string `json:"repo"`         // an absolute path in the user's checkout
	Title  string `json:"title,omitempty"`
	Mode   string `json:"mode,omitempty"`
	Opener Opener `json:"opener,omitempty"`
	// Board names a board whose landed work the chat starts with, as its own changes.
	Board   string `json:"board,omitempty"`
	Model   string `json:"model,omitempty"`
	Profile string `json:"profile,omitempty"`
	Limits  Limits `json:"limits,omitzero"`
	// Text, if set, is sent as the first message, with Key as in Speech.
	Text string `json:"text,omitempty"`
	Key  string `json:"key,omitempty"`
	// Selected goes with Text, as in Speech.
	Selected []string `json:"selected,omitempty"`
}

// Speech is what a person types into a chat: a message, or `/mode NAME` with or without one.
type Speech struct {
	Text string `json:"text"`
	// Key makes sending again harmless: a chat takes each key once.
	Key string `json:"key,omitempty"`
	// Selected are files to give the worker with the message.
	Selected []string `json:"selected,omitempty"`
}

// ForkRequest asks for a copy of a chat as it was after one of its turns.
type ForkRequest struct {
	ID   string `json:"id,omitempty"`
	Turn int    `json:"turn,omitempty"` // 0 for the last that has ended
}

// Turn is one message and what came of it.
type Turn struct {
	N    int       `json:"n"`
	Mode string    `json:"mode"`
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// Selected are the files that the person sent with it.
	Selected []string `json:"selected,omitempty"`
	// State is running, needs_you or paused, and in the end done, failed or cancelled.
	// A turn that is behind another is shown as waiting.
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	Pause  Pause  `json:"pause,omitempty"`
	// Merges is set on a turn whose job is to merge the user's commits where they conflict.
	Merges bool `json:"merges,omitempty"`
	// Stopping is set once the person has asked for the turn to stop.
	Stopping bool `json:"stopping,omitempty"`
	// Prods counts what the person has done about it, so that an older wait cannot undo that.
	Prods int `json:"prods,omitempty"`
	// News is what Baton did with the chat's files before the turn, or after it.
	News string `json:"news,omitempty"`

	Answer string    `json:"answer,omitempty"` // the last reply, or as much as had come
	Review *Review   `json:"review,omitempty"`
	Files  []string  `json:"files,omitempty"` // that this turn changed
	Plans  []Drafted `json:"plans,omitempty"`
	Work   Work      `json:"work,omitzero"` // all of the chat's changes after it
	Model  string    `json:"model,omitempty"`
	Usage  Usage     `json:"usage,omitzero"`
}

// Ended reports whether nothing more will come of the turn.
func (t Turn) Ended() bool { return t.State.Final() || t.State == Failed }

// Drafted is a plan that a turn wrote.
type Drafted struct {
	Path  string `json:"path"`
	Plan  Plan   `json:"plan"`
	Board string `json:"board,omitempty"` // that was started from it
}

// PlanRun asks for a board from a plan that a turn wrote.
type PlanRun struct {
	Turn     int    `json:"turn"`
	Path     string `json:"path"`
	AllowRed bool   `json:"allow_red,omitempty"`
}

// ChatPage is the most turns in one view of a chat.
const ChatPage = 20

// ChatView is a chat with a page of its turns. Its State is done while it waits for a message.
type ChatView struct {
	Summary
	Mode    string   `json:"mode"`
	Modes   []string `json:"modes"` // all that it can switch to
	Profile string   `json:"profile"`
	Parent  string   `json:"parent,omitempty"`
	Base    string   `json:"base"`  // the user's commit that it sees
	Turns   []Turn   `json:"turns"` // oldest first
	Last    int      `json:"last"`  // the number of its latest turn
	Ask     *Ask     `json:"ask,omitempty"`
	Delay   string   `json:"delay,omitempty"` // what the running turn is waiting for
	Notice  string   `json:"notice,omitempty"`
	Flags   []Flag   `json:"flags,omitempty"`
}

// HasChanges reports whether the chat holds work that the user has not accepted.
func (v ChatView) HasChanges() bool { return v.Tip != v.Base }

// Turn finds a turn on the page.
func (v ChatView) Turn(n int) (Turn, bool) {
	for _, t := range v.Turns {
		if t.N == n {
			return t, true
		}
	}
	return Turn{}, false
}

// Stage names the stage that holds a turn's journal.
func (v ChatView) Stage(n int) StageID { return StageID{v.ID, ChatTask, n} }

// The actions that only a chat has. It also takes approve, deny, tell, resume, retry, cancel, set, sync and allow.
const (
	ActDiscard Action = "discard" // its changes
)
