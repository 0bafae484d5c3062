package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/board"
)

const (
	maxTries     = 3
	longestWait  = 10 * time.Minute
	authRequired = -32000 // the protocol's error code
)

// Broken is the error of an agent that keeps crashing, failing or falling silent. It says how.
type Broken string

func (b Broken) Error() string { return string(b) }

type silent time.Duration

func (s silent) Error() string { return fmt.Sprint("it said nothing for ", time.Duration(s)) }

type exited struct {
	code   int
	stderr string
}

func (e *exited) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it exited with status %d: %s", e.code, strings.TrimSpace(board.Clip(e.stderr, 1500))), ": ")
}

// The protocol has a code only for being signed out. For the rest there are the providers' words.
const (
	signedOut = `\b401\b|unauthorized|authenticat|api.?key|not logged in|/login`
	unpaid    = `credit balance|insufficient_quota`
	passing   = `\b(429|50[0234]|529)\b|rate.?limit|usage.?limit|hit your.*limit|overloaded|high demand|connection error|fetch failed|unable to connect|stream disconnected`
)

// endure decides what a failure means. It returns nil when it is time to try again.
func (s *Session) endure(ctx context.Context, req llm.Request, failure error, tries int) error {
	cause, wait := failure.Error(), time.Duration(0)
	reported, isReport := errors.AsType[*sdk.RequestError](failure)
	if isReport {
		cause = strings.TrimSpace(reported.Message + " " + string(reported.Data))
	}
	cause = s.Agent.redact(board.Clip(cause, 2000))
	says := func(pattern string) bool {
		return isReport && regexp.MustCompile("(?i)"+pattern).MatchString(fmt.Sprint(reported.Code, " ", cause))
	}
	switch {
	case says(unpaid):
		return &llm.Refusal{Model: s.Agent.Name, Cause: board.Headline(cause, 300), Fix: "Mend that with its provider, then resume the board"}
	case says(signedOut) || isReport && reported.Code == authRequired:
		return &llm.Refusal{Model: s.Agent.Name, Cause: "it is not signed in (" + board.Headline(cause, 300) + ")",
			Fix: cmp.Or(s.Agent.signIn, "Sign in, and list its env and files under agents in config.yaml") + ", then resume the board"}
	case says(passing):
		wait = min(time.Second<<min(2*tries, 10), longestWait)
	case tries >= maxTries:
		return Broken(fmt.Sprintf("agent %s failed %d times in a row: %s%s", s.Agent.Name, tries, cause, s.refusals()))
	}
	if req.OnWait != nil {
		req.OnWait(fmt.Sprintf("starting %s again: %s%s", s.Agent.Name, board.Headline(cause, 200), s.refusals()))
		defer req.OnWait("")
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

func (s *Session) refusals() string {
	if len(s.refused) == 0 {
		return ""
	}
	return fmt.Sprintf(" (the sandbox refused %s; agents.%s.hosts in config.yaml allows a host)", strings.Join(s.refused, ", "), s.Agent.Name)
}
