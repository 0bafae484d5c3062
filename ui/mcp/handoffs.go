package mcp

import (
	"context"
	"fmt"

	"baton/board"
	"baton/ui"
)

type taskArgs struct {
	Board string `json:"board"`
	Task  string `json:"task"`
}

type handoffs struct {
	card
	Brief  string  `json:"brief,omitempty"`
	Stages []stage `json:"stages"`
}

// stage is what a stage left. Only a check that failed keeps its output.
type stage struct {
	Kind    board.StageKind   `json:"stage"`
	Mode    string            `json:"mode,omitempty"`
	Outcome board.OutcomeKind `json:"outcome"`
	Reason  string            `json:"reason,omitempty"`
	Handoff *board.Handoff    `json:"handoff,omitempty"`
	Review  *board.Review     `json:"review,omitempty"`
	Verdict board.Verdict     `json:"verdict,omitempty"`
	Files   []string          `json:"files,omitempty"`
	Checks  []string          `json:"checks,omitempty"`
}

func (s *server) readHandoffs(ctx context.Context, in taskArgs) (handoffs, error) {
	return onBoard(ctx, s, in.Board, func(ctx context.Context, hub ui.Hub, v board.View) (handoffs, error) {
		if !board.ValidID(in.Task) && !board.Leads(in.Task) {
			return handoffs{}, fmt.Errorf("board %s has no task %q; board_status names those that it has", v.ID, in.Task)
		}
		t, err := hub.Task(ctx, v.ID, in.Task)
		out := handoffs{cardOf(t.Card), board.Clip(t.Task.Brief, maxOutput), []stage{}}
		for _, st := range t.Stages {
			if st.Result != nil {
				out.Stages = append(out.Stages, stageOf(st))
			}
		}
		return out, err
	})
}

func stageOf(s board.Stage) stage {
	r := s.Result
	out := stage{Kind: s.Kind, Mode: s.Mode, Outcome: r.Outcome.Kind, Reason: board.Clip(r.Reason, maxOutput), Handoff: r.Handoff, Review: r.Review, Files: r.Files[:min(len(r.Files), maxRows)]}
	if r.Review != nil {
		out.Verdict = r.Review.Verdict()
	}
	for _, run := range r.Runs {
		text := run.String()
		if !run.OK() {
			text += "\n" + board.Clip(run.Output, maxOutput)
		}
		out.Checks = append(out.Checks, text)
	}
	return out
}
