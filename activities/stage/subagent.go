package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"baton/activities/agent"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

// helper is a worker that works for this one, in its workspace and in a thread of its journal. It has
// only the rights that its own mode and all of its parent's allow, and cannot start another.
func (c *conversation) helper(thread string, mode modes.Mode) *conversation {
	sub := *c
	sub.gate.Modes, sub.gate.SubAgent, sub.gate.OnBoard = slices.Concat([]modes.Mode{mode}, c.gate.Modes), true, false
	sub.journal = c.journal.Thread(thread)
	return &sub
}

// answer gives a helper its nth request, and returns its reply. Whatever the journal already holds
// is not done again.
func (c *conversation) answer(ctx context.Context, root *os.Root, n int, request string) (string, error) {
	var requests []int
	for i, e := range c.journal.Entries {
		if e.Request {
			requests = append(requests, i)
		}
	}
	if n < len(requests) {
		return said(c.journal.Entries[:requests[n]]), nil
	}
	if n > len(requests) {
		if err := c.journal.Append(ctx, board.Entry{Kind: board.EntryPrompt, Text: request, Request: true, Head: c.work.Head}); err != nil {
			return "", err
		}
	}
	defer func(was bool) { c.readOnly = was }(c.readOnly)
	c.readOnly = !c.gate.ShellWrites()
	box := c.box(root)
	defer c.addServices(ctx, box, root)()
	_, err := c.think(ctx, box)
	if why, stuck := errors.AsType[agent.Stuck](err); stuck {
		err = tools.Mistakef("%s did not finish: %s", c.journal.Name(), why)
	}
	return said(c.journal.Entries), err
}

// said is the last thing that a worker said or submitted.
func said(entries []board.Entry) string {
	for _, e := range slices.Backward(entries) {
		switch {
		case e.Review != nil:
			lines := []string{fmt.Sprintf("Verdict: %s. %s", e.Review.Verdict(), e.Review.Summary)}
			for i, f := range e.Review.Findings {
				lines = append(lines, f.Numbered(i+1))
			}
			return strings.Join(lines, "\n")
		case e.Kind == board.EntryReply:
			return cmp.Or(agent.Answer(entries), e.Text, "(nothing)")
		}
	}
	return ""
}

// spawn is spawn_sub_agent.
func (c *conversation) spawn(root *os.Root) tools.Tool {
	return tools.SubAgent(func(ctx context.Context, key, name, prompt string) (board.Entry, error) {
		mode, err := c.registry().Get(cmp.Or(name, c.gate.Modes[0].Name))
		if err != nil {
			return board.Entry{}, tools.Mistake(err.Error())
		}
		before := c.work.Head
		text, err := c.helper(board.ThreadName(key, "sub-agent in "+mode.Name+" mode"), mode).answer(ctx, root, 1, prompt)
		return board.Entry{Text: text, Changed: c.work.Head != before}, err
	})
}

// debate has workers that can only read argue in the threads of one call. A stage has one
// session of an outside agent, so there it is no tool at all.
func (c *conversation) debate(root *os.Root) tools.Tool {
	if c.a.Stage.Agent != "" {
		return tools.Tool{}
	}
	return tools.Debate(func(ctx context.Context, key, speaker string, n int, request string) (string, error) {
		return c.helper(board.ThreadName(key, speaker), debater).answer(ctx, root, n, request)
	})
}

var debater = modes.Mode{Name: "debater", Groups: []modes.Group{modes.GroupRead, modes.GroupBrowser}, Prompt: `You take part in a short debate about a software project, so that a decision is tested before it is made. You can read the repository, and change nothing.

Rest each claim on what you have read, and cite path:line. Make the strongest honest case, name what it costs, and concede a point that the evidence settles. Keep each reply under 300 words.`}
