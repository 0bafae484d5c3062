package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"baton/board"
	"baton/ui"
)

// What one reply holds at most, so that it fits a model's context.
const (
	maxRows   = 100
	maxReport = 60 << 10
	maxOutput = 2 << 10 // of one check
)

type status struct {
	ID       string      `json:"id"`
	State    board.State `json:"state"`
	Reason   string      `json:"reason,omitempty"`
	Goal     string      `json:"goal,omitempty"`
	Branch   string      `json:"branch,omitempty"`
	Progress string      `json:"progress,omitempty"`
	Page     string      `json:"page,omitempty"`
	Notes    []string    `json:"notes,omitempty"`
	Tasks    []card      `json:"tasks,omitempty"`
	Next     int         `json:"next_offset,omitempty"`
}

type card struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Mode   string      `json:"mode"`
	State  board.State `json:"state"`
	Reason string      `json:"reason,omitempty"`
	Commit string      `json:"commit,omitempty"`
}

func cardOf(c board.Card) card { return card{c.ID, c.Title, c.Mode, c.State, c.Reason, c.Commit} }

func summary(b board.Summary) status {
	return status{ID: b.ID, State: b.State, Reason: b.Reason, Goal: board.Headline(b.Goal, 200), Branch: b.Branch,
		Progress: fmt.Sprintf("%d of %d tasks finished, for %s", b.Finished, b.Total, b.Usage)}
}

func dormant(id string) string {
	return fmt.Sprintf("No hub is working on board %s. The user can carry it on with `baton resume %[1]s`.", id)
}

func (s *server) status(v board.View, offset int) status {
	out := summary(v.Summary)
	if origin := s.Origin(); origin != "" {
		out.Page = origin + "/boards/" + v.ID
	}
	if out.Notes = v.Notices; v.State == board.Done {
		out.Notes = append(out.Notes, fmt.Sprintf("The work is on %s. The user takes it into their branch with `baton accept %s`.", v.Branch, v.ID))
	} else if v.Dormant && !v.State.Final() {
		out.Notes = append(out.Notes, dormant(v.ID))
	}
	for _, ask := range v.Asks[:min(len(v.Asks), maxRows)] {
		out.Notes = append(out.Notes, fmt.Sprintf("Task %s waits for the user, on the board's page or in `baton resume %s`: %s", ask.Task, v.ID, board.Clip(ask.Text, 500)))
	}
	var open, finished []card
	for _, c := range slices.Concat(v.Orchestrator, v.Tasks) {
		if c.State.Final() {
			finished = append(finished, cardOf(c))
		} else {
			open = append(open, cardOf(c))
		}
	}
	offset = min(max(offset, 0), len(open)+len(finished))
	if out.Tasks = append(open, finished...)[offset:]; len(out.Tasks) > maxRows {
		out.Tasks, out.Next = out.Tasks[:maxRows], offset+maxRows
	}
	return out
}

type statusArgs struct {
	Board  string `json:"board"`
	Wait   bool   `json:"wait,omitempty" jsonschema:"Wait up to 45 seconds for the board to finish or to need the user"`
	Offset int    `json:"offset,omitempty" jsonschema:"The next_offset of an earlier reply, for more tasks"`
}

func (s *server) boardStatus(ctx context.Context, in statusArgs) (status, error) {
	deadline := time.Now().Add(patience)
	waiting, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	if over, err := s.started(waiting, in.Board); !over || err != nil {
		return status{ID: in.Board, State: "starting", Reason: "Set-up and the check are running on HEAD. Call board_status to wait for them."}, err
	}
	return onBoard(ctx, s, in.Board, func(ctx context.Context, hub ui.Hub, v board.View) (_ status, err error) {
		if in.Wait && !v.Dormant {
			v, err = settle(ctx, hub, v.ID, deadline)
		}
		return s.status(v, in.Offset), err
	})
}

// settle reads a board once it has stopped moving or asks for something, or else at the deadline.
func settle(ctx context.Context, hub ui.Hub, id string, deadline time.Time) (board.View, error) {
	watching, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	events, err := hub.Watch(watching)
	for open := err == nil; ; {
		if v, err := hub.Board(ctx, id); err != nil || !open || v.Settled() || len(v.Asks) > 0 {
			return v, err
		}
		for event := (board.Event{}); open && (event.Board != id || event.Journal); {
			event, open = <-events
		}
	}
}

type boardList struct {
	Boards []status `json:"boards"`
}

func (s *server) listBoards(ctx context.Context, _ struct{}) (list boardList, err error) {
	err = s.Look(ctx, func(ctx context.Context, hub ui.Hub) error {
		overview, err := hub.Overview(ctx)
		list.Boards = []status{}
		for _, b := range overview.Boards {
			if s.ours(b) && len(list.Boards) < maxRows {
				list.Boards = append(list.Boards, summary(b))
			}
		}
		return err
	})
	return list, err
}

type boardArgs struct {
	Board string `json:"board"`
}

func (s *server) boardReport(ctx context.Context, in boardArgs) (string, error) {
	return onBoard(ctx, s, in.Board, func(ctx context.Context, hub ui.Hub, v board.View) (string, error) {
		report, err := hub.Report(ctx, v.ID)
		return board.Clip(report.Markdown(), maxReport), err
	})
}
