package contract

import "baton/board"

// The names that chats use.
const (
	ChatWorkflow = "Chat"
	NudgeSignal  = "nudge" // to a chat: its turns have changed, so read them again
	NextTurn     = "NextTurn"
	EndTurn      = "EndTurn"
)

// ChatID is the id of a chat's workflow.
func ChatID(id string) string { return "chat/" + id }

// Turn is the turn that a chat is to take or to stop. With N of 0 there is none.
type Turn struct {
	StageInput
	Stop  bool `json:"stop,omitempty"`
	Prods int  `json:"prods,omitempty"`
}

// TurnEnd is how a turn ended, or why it waits.
type TurnEnd struct {
	Turn    Turn          `json:"turn"`
	Outcome board.Outcome `json:"outcome"`
}
