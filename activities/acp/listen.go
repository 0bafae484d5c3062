package acp

import (
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/board"
)

// An agent that goes past one of these without a call of Baton's tools has its reply cut off, so
// that limits, pauses and the worker's eye for loops come into play.
const (
	maxSteps = 50
	maxText  = 1 << 20
)

// listen waits for a call, or for the end of the turn.
func (s *Session) listen(ctx context.Context, req llm.Request) (reply llm.Reply, err error) {
	for p, steps := s.process, 0; steps < maxSteps && len(reply.Message.Text) < maxText; {
		end, err := p.next(ctx, s.Agent.timeout)
		h, unsaved := s.hear()
		if err = errors.Join(err, unsaved); err != nil {
			return reply, err
		}
		steps += s.steps(h)
		if reply.Message.Text += h.text; h.text != "" && req.OnText != nil {
			req.OnText(h.text)
		}
		if p.waiting != nil {
			reply.Message.Calls = []llm.Call{p.waiting.Call}
			break
		}
		if end != nil {
			if more, err := s.conclude(*end, reply.Message.Text); !more {
				return reply, err
			}
			p.prompt("Go on.")
		}
	}
	return reply, nil
}

// steps counts the signs of a model call that got nowhere. The known agents report usage once or
// twice for each; another might with every word.
func (s *Session) steps(h heard) int {
	if s.Agent.lock != nil {
		return len(h.own) + h.failed + h.reports
	}
	return len(h.own) + h.failed
}

// next waits for any sign of life. A call is left in p.waiting.
func (p *process) next(ctx context.Context, timeout time.Duration) (*ending, error) {
	select {
	case <-p.stir:
	case p.waiting = <-p.door.calls:
		p.catchUp()
	case end := <-p.turn:
		p.turn = nil
		return &end, nil
	case <-time.After(timeout):
		return nil, silent(timeout)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, nil
}

// hear takes in what the agent has said.
func (s *Session) hear() (h heard, err error) {
	h = s.process.take()
	s.meter.hear(h)
	for _, title := range h.own {
		err = errors.Join(err, s.note(board.Usage{}, "%s turned to a tool of its own, which has no way to the workspace: %s", s.Agent.Name, s.Agent.redact(title)))
	}
	return h, err
}

// conclude counts a turn that the agent has ended. It reports whether the agent was still at
// work, and stopped only because its turns are limited.
func (s *Session) conclude(end ending, said string) (more bool, err error) {
	worked := s.meter.replies > 0
	if end.err != nil && strings.Contains(end.err.Error(), "Reached maximum number of turns") { // Claude's way to say it
		end.err, end.StopReason = nil, sdk.StopReasonMaxTurnRequests
	}
	if s.Agent.failsInText && end.err == nil && !worked && end.Usage == nil {
		end.err = &sdk.RequestError{Message: said}
	}
	err = errors.Join(end.err, s.settle(end))
	return err == nil && worked && end.StopReason == sdk.StopReasonMaxTurnRequests, err
}
