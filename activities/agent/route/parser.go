package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"baton/activities/agent"
	"baton/activities/llm"
	"baton/board"
	"baton/modes"
)

const (
	// longOutput is the size from which a tool's output is condensed.
	longOutput = 12 << 10
	// verbatim is how much of its start and end, where the exit status is, stays as it was.
	verbatim = 1200
	// classified is how much of a request is enough to classify it.
	classified = 6 << 10
)

// condensable tools give logs and pages. What the others give is needed exactly, as for an edit.
var condensable = []string{modes.RunCommand, modes.WebFetch}

// parse puts one question to the parser, and returns the note that records the answer. The parser
// only saves time and money, so its failure, or an outage that would have to be waited out, is a failed note.
func (r *Router) parse(ctx context.Context, duty Duty, system, text string) (board.Entry, error) {
	if err := r.Worker.Before(ctx); err != nil {
		return board.Entry{}, err
	}
	asking, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	id := r.Worker.Request
	var reply llm.Reply
	model, err := r.Open(r.Seat(duty.Role))
	if err == nil {
		reply, err = model.Complete(asking, llm.Request{
			System: system, Messages: []llm.Message{{Role: llm.User, Text: text}}, Effort: string(duty.Effort), Board: id.Board, Task: id.Task, Mode: string(duty.Role),
			OnWait: func(reason string) {
				if reason, _, _ = strings.Cut(reason, "; trying again"); reason != "" {
					giveUp(errors.New(reason))
				}
			},
		})
	}
	if err != nil {
		return failure(duty, cmp.Or(context.Cause(asking), err)), ctx.Err()
	}
	note := agent.Replied(board.EntryNote, reply)
	note.Routed, note.Failed = duty.routed(), reply.Truncated
	return note, nil
}

func failure(duty Duty, why error) board.Entry {
	text := why.Error()
	if refusal, ok := errors.AsType[*llm.Refusal](why); ok {
		text = refusal.Model + ": " + refusal.Cause // its fix is for a board that has paused
	}
	return board.Entry{Kind: board.EntryNote, Routed: duty.routed(), Failed: true, Text: fmt.Sprintf("Going on without the %s: %s", duty.Role, text)}
}

func (r *Router) classify(ctx context.Context) error {
	duty, due := r.duty(board.StepClassify)
	if !due || r.has(func(e board.Entry) bool { return e.Routed.Step == board.StepClassify }) {
		return nil
	}
	note, err := r.parse(ctx, duty, classifying, r.request(classified))
	if err != nil {
		return err
	}
	if found := complexityIn(note.Text); note.Usage.Calls > 0 && found != "" {
		note.Routed.Complexity, note.Failed, note.Text = found, false, "The request is "+string(found)+"."
	} else if note.Usage.Calls > 0 {
		note.Failed, note.Text = true, fmt.Sprintf("The answer, %q, names no one complexity, so no step is skipped.", board.Headline(note.Text, 80))
	}
	return r.Worker.Journal.Append(ctx, note)
}

var complexities = regexp.MustCompile(`\b(not |non-?)?(trivial|simple|standard|complex)\b`)

// complexityIn is the one complexity that an answer names, or "".
func complexityIn(answer string) board.Complexity {
	named := slices.Compact(complexities.FindAllString(strings.ToLower(answer), -1))
	if len(named) != 1 || strings.HasPrefix(named[0], "no") {
		return ""
	}
	return board.Complexity(named[0])
}

// condense comes before each of the worker's model calls. It shortens only what the worker has not
// seen yet, so what was sent before is sent again byte for byte.
func (r *Router) condense(ctx context.Context) error {
	duty, due := r.duty(board.StepCondense)
	reply, _ := r.Worker.Journal.Last(func(e board.Entry) bool { return e.Kind == board.EntryReply })
	for i, call := range reply.Calls {
		key := board.CallKey(reply.Seq, i)
		last, _ := r.Worker.Journal.Last(func(e board.Entry) bool { return e.Call == key })
		if due && last.Kind == board.EntryResult && len(last.Text) >= longOutput && slices.Contains(condensable, call.Name) {
			if err := r.shorten(ctx, duty, call, last); err != nil {
				return err
			}
		}
	}
	return r.Worker.Before(ctx)
}

func (r *Router) shorten(ctx context.Context, duty Duty, call board.Call, result board.Entry) error {
	note, err := r.parse(ctx, duty, condensing, fmt.Sprintf("%s\n\n# The call\n\n%s %s\n\n# Its output\n\n%s", r.request(2<<10), call.Name, board.Clip(call.Arguments, 1<<10), result.Text))
	if err != nil {
		return err
	}
	switch short := strings.TrimSpace(note.Text); {
	case note.Usage.Calls == 0:
	case note.Failed || short == "" || len(short) > len(result.Text)/2:
		note.Failed, note.Text = true, "The condensed output was empty, unfinished or too long, so the whole is used."
	default:
		note.Text = fmt.Sprintf("(Another model condensed these %d bytes. For exact text, ask for less, as with grep or tail.)\n%s\n\n(Its start and end, as they were:)\n%s",
			len(result.Text), short, board.Clip(result.Text, verbatim))
	}
	note.Call, note.Tool = result.Call, call.Name
	return r.Worker.Journal.Append(ctx, note)
}
