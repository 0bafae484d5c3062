package stage

import (
	"context"

	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

// Knowledge is the part of Hub that knows a board's project.
type Knowledge interface {
	// Recall searches the code at a commit, memory and the past.
	Recall(ctx context.Context, boardID, commit, query, in string) (string, error)
	// Remember saves a note from a stage's worker in a mode.
	Remember(ctx context.Context, from board.StageID, mode string, r board.NoteRequest) (board.Note, error)
	// Skill reads a skill's instructions, or another file of its folder, as far as the gate allows.
	Skill(ctx context.Context, boardID, name, file string, gate modes.Gate) (string, error)
}

// knowledge is the tools that draw on it.
func (c *conversation) knowledge() []tools.Tool {
	all := []tools.Tool{
		tools.Recall(func(ctx context.Context, query, in string) (string, error) {
			return c.hub.Recall(ctx, c.a.Board, c.work.Head, query, in)
		}),
		tools.Remember(func(ctx context.Context, r board.NoteRequest) (board.Note, error) {
			return c.hub.Remember(ctx, c.a.Claim.StageID, c.gate.Modes[0].Name, r)
		}),
	}
	if !c.a.Skills {
		return all
	}
	return append(all, tools.Skill(func(ctx context.Context, name, file string) (string, error) {
		return c.hub.Skill(ctx, c.a.Board, name, file, c.gate)
	}))
}
