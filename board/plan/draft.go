package plan

import (
	"fmt"

	"baton/board"
)

// draft is a plan while it is read. Each task still knows where it was written.
type draft struct {
	Result
	entries []*entry
}

// entry is a task and its place in the source.
type entry struct {
	board.Task
	line   int
	fields map[string]int // the line of each field that has its own
	tick   []edit         // what marks the task done
}

// edit replaces the bytes from start to end of the decoded text.
type edit struct {
	start, end int
	text       string
}

func newDraft(format string) *draft {
	return &draft{Result: Result{Plan: board.Plan{Format: format}}}
}

// add refuses the first task past the limit, so that the rest of a huge plan is never read.
func (d *draft) add(e *entry) error {
	if len(d.entries) == board.MaxTasks {
		return tooManyTasks(e.line)
	}
	d.entries = append(d.entries, e)
	return nil
}

func tooManyTasks(line int) error {
	return fault(line, fmt.Sprintf("there are over %d tasks, the most that a board holds", board.MaxTasks), "split the plan")
}

func (d *draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// finish fills in the plan's tasks and holds them to the board's rules.
func (d *draft) finish(o Options) error {
	if len(d.entries) == 0 {
		return fault(0, "the plan has no tasks", "add some, or start from a goal with --goal")
	}
	d.Tasks = make([]board.Task, len(d.entries))
	for i, e := range d.entries {
		e.Needs, e.Touches = distinct(e.Needs), distinct(e.Touches)
		d.Tasks[i] = e.Task
	}
	if p := board.Validate(d.Tasks); p != nil {
		if p.Index < 0 {
			return fault(0, p.Cause, p.Fix)
		}
		return fault(d.entries[p.Index].lineOf(p.Field), p.Cause, p.Fix)
	}
	return d.checkModes(o.KnownMode)
}

func (d *draft) checkModes(known func(string) error) error {
	for _, e := range d.entries {
		if known == nil || e.Mode == "" {
			continue
		}
		if err := known(e.Mode); err != nil {
			return fault(e.lineOf("mode"), fmt.Sprintf("task %q: %v", e.ID, err), "")
		}
	}
	return nil
}

func (e *entry) lineOf(field string) int {
	if line, ok := e.fields[field]; ok {
		return line
	}
	return e.line
}

// distinct keeps the first of each word, in order.
func distinct(words []string) []string {
	var kept []string
	seen := make(map[string]bool, len(words))
	for _, word := range words {
		if !seen[word] {
			seen[word], kept = true, append(kept, word)
		}
	}
	return kept
}
