package demo

import (
	"context"
	"slices"
	"strings"
	"time"

	"baton/activities/llm/scripted"
	"baton/board"
	"baton/modes"
)

// pace is the time to a word, which is about how fast a real model writes.
const pace = 60 * time.Millisecond

// Script is the demo's model. It decides from the request alone, so it carries on after a restart.
func Script(_ context.Context, r scripted.Request) scripted.Reply {
	steps := stepsFor(r)
	if len(steps) == 0 || r.Turn() >= len(steps) {
		return say("This is not in my script.", scripted.Call(modes.Handoff, board.Handoff{Outcome: board.ClaimFailed,
			Summary: "The demo's model only knows its own script, and this step is not in it. Use a real model for other work."}))
	}
	return steps[r.Turn()]
}

func stepsFor(r scripted.Request) []scripted.Reply {
	switch {
	case r.Task == board.PlanTask:
		return planning()
	case strings.HasPrefix(r.Task, "_validate"):
		return validation()
	case r.Mode == "reviewer":
		return reviewing(r)
	case r.Mode == "debugger":
		return repairs()[r.Task]
	case reports[r.Task] != "" && strings.Contains(strings.ToLower(firstMessage(r)), "merge conflict"):
		return resolution(r)
	}
	return building()[r.Task]
}

func firstMessage(r scripted.Request) string {
	if len(r.Messages) == 0 {
		return ""
	}
	return r.Messages[0].Text
}

// hasRead reports whether a tool has shown the worker this text.
func hasRead(r scripted.Request, text string) bool {
	return slices.ContainsFunc(r.Results(), func(result string) bool { return strings.Contains(result, text) })
}

// say is a reply that explains itself, then makes its calls.
func say(text string, calls ...scripted.Reply) scripted.Reply {
	reply := scripted.Reply{Text: text, Pace: pace}
	for _, call := range calls {
		reply.Calls = append(reply.Calls, call.Calls...)
	}
	return reply
}

type args = map[string]string

func read(path string) scripted.Reply { return scripted.Call(modes.ReadFile, args{"path": path}) }

func write(path, content string) scripted.Reply {
	return scripted.Call(modes.WriteFile, args{"path": path, "content": content})
}

// create writes the file of that name in the folder work.
func create(path string) scripted.Reply { return write(path, file("work/"+path)) }

func edit(path, old, replacement string) scripted.Reply {
	return scripted.Call(modes.EditFile, args{"path": path, "old": old, "new": replacement})
}

// insert adds text after a line that a file has once.
func insert(path, after, text string) scripted.Reply { return edit(path, after, after+text) }

func runTests() scripted.Reply { return scripted.Call(modes.RunCommand, args{"command": check}) }

func handOff(text string, h board.Handoff) scripted.Reply {
	h.Outcome = board.ClaimDone
	return say(text, scripted.Call(modes.Handoff, h))
}
