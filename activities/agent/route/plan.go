package route

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"baton/activities/agent"
	"baton/activities/llm"
	"baton/board"
	"baton/modes"
)

const (
	maxRounds = 2
	// maxLooks is how many replies an adviser may spend on reading before it is told to answer.
	maxLooks = 12
	maxSteps = 30
	// advised is the budget of a request, and of a plan, in what an adviser is sent.
	advised = 48 << 10
)

// consult has an adviser answer, on a thread of its own. If it cannot, that is noted and the answer is "".
func (r *Router) consult(ctx context.Context, duty Duty, round int, request string) (string, error) {
	w := r.Adviser(board.ThreadName(fmt.Sprint(duty.Step, "-", round), string(duty.Role)), duty.Role, advisers[duty.Role])
	if _, failed := w.Journal.Last(func(e board.Entry) bool { return e.Kind == board.EntryNote && e.Failed }); failed {
		return "", nil
	}
	if len(w.Journal.Entries) == 0 {
		if err := w.Journal.Append(ctx, board.Entry{Kind: board.EntryPrompt, Request: true, Text: fmt.Sprintf("Round %d.\n\n%s", round, request)}); err != nil {
			return "", err
		}
	}
	model, err := r.Open(r.Seat(duty.Role))
	if err == nil {
		seat(&w, model, func() Duty { return duty })
		w.Before = hurried(w)
		_, err = w.Run(ctx)
	}
	_, refused := errors.AsType[*llm.Refusal](err)
	if _, stuck := errors.AsType[agent.Stuck](err); refused || stuck {
		return "", w.Journal.Append(ctx, failure(duty, err))
	}
	return strings.TrimSpace(agent.Answer(w.Journal.Entries)), err
}

// hurried keeps an adviser from doing the executor's reading for it.
func hurried(w agent.Worker) func(context.Context) error {
	return func(ctx context.Context) error {
		looks := len(slices.DeleteFunc(slices.Clone(w.Journal.Entries), func(e board.Entry) bool { return e.Kind != board.EntryReply }))
		switch last := w.Journal.Entries[len(w.Journal.Entries)-1]; {
		case looks > maxLooks+1:
			return agent.Stuck(fmt.Sprintf("it had no answer after %d replies", looks))
		case looks >= maxLooks && last.Kind == board.EntryResult:
			if err := w.Journal.Append(ctx, board.Entry{Kind: board.EntryPrompt, Text: "You have read enough. Answer now, with no tool call."}); err != nil {
				return err
			}
		}
		return w.Before(ctx)
	}
}

// plan has the planner and the validator settle a plan, and hands it to the worker.
func (r *Router) plan(ctx context.Context) error {
	duty, due := r.duty(board.StepPlan)
	if !due || r.has(func(e board.Entry) bool { return e.Routed.Step == board.StepPlan }) {
		return nil
	}
	var plan, objection string
	for round := 1; round == 1 || objection != "" && round <= maxRounds; round++ {
		draft, err := r.consult(ctx, duty, round, r.brief()+section("Your last plan", plan)+section("The validator's objections", objection))
		if err != nil {
			return err
		} else if draft == "" {
			break
		}
		plan = board.Clip(draft, advised)
		if objection, err = r.validate(ctx, round, plan); err != nil {
			return err
		}
	}
	if plan == "" {
		return nil
	}
	complexity := cmp.Or(factsIn(r.Worker.Journal.Entries).Complexity, "not classified")
	text := fmt.Sprintf(handing, complexity) + section("The plan", plan) + section("Objections to it that still stand", objection)
	return r.Worker.Journal.Append(ctx, board.Entry{Kind: board.EntryPrompt, Routed: board.Routed{Step: board.StepPlan}, Text: text, Todos: stepsIn(plan)})
}

// validate returns the validator's objections to a plan, or "".
func (r *Router) validate(ctx context.Context, round int, plan string) (string, error) {
	duty, due := r.duty(board.StepValidate)
	if !due {
		return "", nil
	}
	answer, err := r.consult(ctx, duty, round, r.brief()+section("The plan", plan))
	if approves(answer) {
		return "", err
	}
	return board.Clip(answer, advised/4), err
}

var verdicts = regexp.MustCompile(`(?im)^\W*(?:verdict\W*)?(approve|revise)d?\b`)

// approves takes an answer with no verdict, or with both, for an objection.
func approves(answer string) bool {
	found := verdicts.FindAllStringSubmatch(answer, -1)
	return len(found) > 0 && !slices.ContainsFunc(found, func(m []string) bool { return strings.EqualFold(m[1], "revise") })
}

var numbered = regexp.MustCompile(`(?im)^ ?(?:#+ )?\**(?:step )?(\d+)[.):]\**[ \t]+(.+)$`)

// stepsIn reads the numbered list in a plan.
func stepsIn(plan string) (steps []board.Todo) {
	for _, m := range numbered.FindAllStringSubmatch(plan, -1) {
		if m[1] == strconv.Itoa(len(steps)+1) && len(steps) < maxSteps {
			steps = append(steps, board.Todo{Text: board.Headline(strings.ReplaceAll(m[2], "**", ""), 160)})
		}
	}
	return steps
}

// doubt holds the planner's answer in plan mode to Baton's own checks, and then to the validator.
func (r *Router) doubt(ctx context.Context) (string, error) {
	if r.Worker.Doubt != nil {
		if why, err := r.Worker.Doubt(ctx); why != "" || err != nil {
			return why, err
		}
	}
	round := 1
	if r.has(func(e board.Entry) bool { return e.Denied && strings.HasPrefix(e.Text, objecting) }) {
		round = maxRounds
	}
	entries := r.Worker.Journal.Entries
	objection, err := r.validate(ctx, round, board.Clip(agent.Answer(entries)+written(entries), advised))
	switch {
	case objection == "" || err != nil:
		return "", err
	case round < maxRounds:
		return objecting + objection, nil
	case entries[len(entries)-1].Kind == board.EntryNote:
		return "", nil
	}
	return "", r.Worker.Journal.Append(ctx, board.Entry{Kind: board.EntryNote, Text: "After two rounds the validator still objects. Weigh this before you run the plan:\n\n" + objection})
}

// written is the files that a journal's calls wrote, each as it was last.
func written(entries []board.Entry) (text string) {
	calls, files := map[string]board.Call{}, map[string]string{}
	for _, e := range entries {
		for i, call := range e.Calls {
			calls[board.CallKey(e.Seq, i)] = call
		}
		var file struct{ Path, Content string }
		if e.Kind == board.EntryResult && e.Tool == modes.WriteFile && !e.Failed && !e.Denied && json.Unmarshal([]byte(calls[e.Call].Arguments), &file) == nil {
			files[file.Path] = file.Content
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		text += section("The file "+path, files[path])
	}
	return text
}
