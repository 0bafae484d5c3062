package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"baton/board"
	"baton/ui"
)

// patience is the longest that a call waits. Clients commonly give up after a minute.
const patience = 45 * time.Second

type startArgs struct {
	Goal  string `json:"goal,omitempty" jsonschema:"What to achieve. Every worker sees it"`
	Tasks []task `json:"tasks,omitempty" jsonschema:"The work, if you have planned it"`
	Plan  string `json:"plan,omitempty" jsonschema:"In place of tasks: the path of a plan file in the repository"`
	ID    string `json:"id,omitempty" jsonschema:"The board's name. Default: made from the goal"`
}

// start is a board whose set-up and first check are running, or have failed.
type start struct {
	done chan struct{}
	err  error
}

func (s *server) startBoard(ctx context.Context, in startArgs) (status, error) {
	var r board.Request
	var p board.Preview
	err := s.Look(ctx, func(ctx context.Context, hub ui.Hub) (err error) {
		if r, err = s.request(ctx, hub, in); err == nil {
			p, err = hub.Preview(ctx, r)
		}
		return err
	})
	if err != nil {
		return status{}, err
	} else if p.Unfiltered != "" {
		return status{}, errors.New(p.Unfiltered + " Only the user can agree to that, with `sandbox: {network: open}` in their config.yaml.")
	}
	r.ID = p.ID
	s.begin(r)
	out, err := s.boardStatus(ctx, statusArgs{Board: r.ID})
	out.Notes = append(p.Notes, out.Notes...)
	return out, err
}

// request has none of the switches that loosen a board: the user's config settles those.
func (s *server) request(ctx context.Context, hub ui.Hub, in startArgs) (r board.Request, err error) {
	r = board.Request{Repo: s.Repo, Model: s.Model, ID: in.ID, Goal: strings.TrimSpace(in.Goal)}
	switch {
	case in.Plan != "" && len(in.Tasks) > 0:
		return r, errors.New("give tasks or a plan file, not both")
	case in.Plan != "":
		return s.withPlanFile(ctx, hub, r, in.Plan)
	case len(in.Tasks) > 0:
		r.Plan = &board.Plan{Tasks: plain(in.Tasks)}
		return r, vet(r.Plan.Tasks)
	}
	return r, nil
}

// begin starts a board unless it is starting already. A slow check outlasts the call that asked for it.
func (s *server) begin(r board.Request) {
	st := &start{done: make(chan struct{})}
	if earlier, known := s.starts.LoadOrStore(r.ID, st); known {
		select {
		case <-earlier.(*start).done:
			s.starts.Store(r.ID, st)
		default:
			return
		}
	}
	s.starting.Go(func() {
		defer close(st.done)
		if st.err = s.Start(s.life, r); st.err == nil {
			s.starts.Delete(r.ID)
		}
	})
}

// started waits for a board's start, if there is one, and reports whether it is over.
func (s *server) started(ctx context.Context, id string) (bool, error) {
	known, ok := s.starts.Load(id)
	if !ok {
		return true, nil
	}
	select {
	case <-known.(*start).done:
	case <-ctx.Done():
		return false, nil
	}
	if err := known.(*start).err; err != nil {
		s.starts.CompareAndDelete(id, known) // said once: the user may start it themselves
		return true, fmt.Errorf("%w\n(Flags such as --check and --allow-red belong to `baton run`, which only the user can give.)", err)
	}
	return true, nil
}

type delegateArgs struct {
	Board string `json:"board"`
	Tasks []task `json:"tasks"`
}

func (s *server) delegateTasks(ctx context.Context, in delegateArgs) (status, error) {
	tasks := plain(in.Tasks)
	if err := vet(tasks); err != nil {
		return status{}, err
	}
	if _, starting := s.starts.Load(in.Board); starting {
		return status{}, fmt.Errorf("board %s has not started yet; wait for it with board_status", in.Board)
	}
	return onBoard(ctx, s, in.Board, func(ctx context.Context, hub ui.Hub, v board.View) (status, error) {
		switch {
		case v.State.Final():
			return status{}, fmt.Errorf("board %s is %s, and takes no more tasks; once the user has accepted its work, start another", v.ID, v.State)
		case v.Dormant:
			return status{}, errors.New(dormant(v.ID))
		}
		if err := hub.Steer(ctx, v.ID, board.Command{Action: board.ActDelegate, Tasks: tasks}); err != nil {
			return status{}, err
		}
		v, err := hub.Board(ctx, v.ID)
		return s.status(v, 0), err
	})
}
