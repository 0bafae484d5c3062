package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/activities/sandbox"
	"baton/board"
)

// Session is one conversation with an outside agent. Unlike a model it remembers, so each request
// must be the one before with more appended, and it is for one goroutine. The caller must Close it.
type Session struct {
	Agent   Agent
	Sandbox *sandbox.Sandbox
	// Dir is where the agent keeps its state. If that is lost, it is told the conversation again.
	Dir         string
	Hidden      []string
	OpenNetwork bool
	// Spent is what the conversation has cost so far, in US dollars.
	Spent float64
	// Note stores an entry for the reader. It may correct the usage of earlier replies.
	Note func(board.Entry) error

	process *process // nil until it is needed
	meter   meter
	refused []string
}

var _ llm.Model = (*Session)(nil)

// native is what a reply keeps, so that a later process finds the session.
type native struct {
	Session sdk.SessionId `json:"acp_session"`
}

func (s *Session) folder() folder { return folder(s.Dir) }

// Window is endless: an agent compacts its own conversation.
func (s *Session) Window() int { return math.MaxInt32 }

// Complete tells the agent what is new, and returns its next call, or the text that ends its turn.
// Beside a model's errors, it fails with [Broken].
func (s *Session) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	for tries := 1; ; tries++ {
		reply, err := s.exchange(ctx, req)
		if _, unsaved := errors.AsType[unsaved](err); err == nil || unsaved || ctx.Err() != nil {
			return reply, errors.Join(err, ctx.Err())
		}
		if s.process != nil {
			err = s.process.explain(err)
		}
		if err := s.Close(); err != nil {
			return reply, err
		}
		if err := s.endure(ctx, req, err, tries); err != nil {
			return reply, err
		}
	}
}

func (s *Session) exchange(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := s.tell(ctx, req); err != nil {
		return llm.Reply{}, err
	}
	reply, err := s.listen(ctx, req)
	if err != nil {
		return reply, err
	}
	reply.Model, reply.Message.Role, reply.Usage = s.Agent.Name, llm.Assistant, s.meter.estimate(req)
	reply.Message.Text = s.Agent.redact(reply.Message.Text)
	reply.Message.Native, err = json.Marshal(native{s.process.id})
	return reply, err
}

// tell answers the call that the agent waits on. When there is more to say than that, or it waits
// no longer, it gets a prompt: the user's words must not come as part of a tool's result.
func (s *Session) tell(ctx context.Context, req llm.Request) error {
	last, p := req.Messages[len(req.Messages)-1], s.process
	if p != nil && p.waiting != nil && p.waiting.ID == last.CallID && p.waiting.wanted.Err() == nil {
		p.waiting.answer(last)
		p.waiting = nil
		return nil
	}
	if p != nil {
		ended, err := s.endTurn()
		if ended && err == nil {
			p.prompt(news(req.Messages))
			return nil
		}
		if err = errors.Join(err, s.Close()); err != nil {
			return err
		}
	}
	return s.start(ctx, req)
}

// start opens the session in a new process, and tells the agent all that it does not remember.
func (s *Session) start(ctx context.Context, req llm.Request) (err error) {
	var earlier native
	for _, m := range req.Messages {
		_ = json.Unmarshal(m.Native, &earlier) // only replies have one
	}
	if s.process, err = s.launch(ctx, req.Tools); err != nil {
		return err
	}
	opening, cancel := context.WithTimeout(ctx, s.Agent.timeout)
	defer cancel()
	defer context.AfterFunc(opening, s.process.kill)() // a request blocks if the agent is not reading
	system := req.System + "\n\n" + orientation
	remembered, err := s.process.open(opening, s.folder(), earlier.Session, system)
	if opening.Err() != nil {
		return silent(s.Agent.timeout)
	} else if err != nil {
		return err
	}
	if s.meter.base = s.Spent; s.process.id != earlier.Session {
		s.meter.base = 0
	}
	if remembered == 0 && earlier.Session != "" {
		if err := s.note(board.Usage{}, "%s has no record of its session, and is told the work so far.", s.Agent.Name); err != nil {
			return err
		}
	}
	if s.process.takesSystem() {
		system = ""
	}
	s.process.prompt(recap(system, req.Messages, remembered))
	return nil
}

// endTurn cancels any turn that is under way and counts its usage. It reports whether the agent is now at rest.
func (s *Session) endTurn() (bool, error) {
	if s.process.turn == nil {
		return true, nil
	}
	end, ended := s.process.interrupt()
	_, err := s.hear()
	return ended && end.err == nil, errors.Join(err, s.settle(end))
}

func (s *Session) settle(end ending) error {
	if s.Agent.undercounts {
		end.Usage = nil
	}
	turn, correction := s.meter.settle(end.Usage)
	if s.Spent += correction.Cost; correction == (board.Usage{}) {
		return nil
	}
	return s.note(correction, "%s counts %s for that turn.", s.Agent.Name, turn)
}

// unsaved is a failure of Note, and so none of the agent's.
type unsaved struct{ error }

func (u unsaved) Unwrap() error { return u.error }

func (s *Session) note(usage board.Usage, format string, args ...any) error {
	if err := s.Note(board.Entry{Kind: board.EntryNote, Text: fmt.Sprintf(format, args...), Usage: usage}); err != nil {
		return unsaved{err}
	}
	return nil
}

// Close ends the agent's turn, counts its usage, and leaves no process. Complete starts it again.
func (s *Session) Close() error {
	p := s.process
	if p == nil {
		return nil
	}
	ended, err := s.endTurn()
	if p.Stdin.Close(); ended {
		select { // it may be writing its session down
		case <-p.Done():
		case <-time.After(time.Second):
		}
	}
	s.refused = p.RefusedHosts()
	p.kill()
	s.process = nil
	return errors.Join(err, p.Close(), s.folder().giveBack(s.Agent))
}
