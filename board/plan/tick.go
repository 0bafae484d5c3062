package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"baton/board"
)

// Tick marks tasks done in the plan's own text, and changes no other byte.
// It reads the result back, and fails rather than return one that differs in any other way.
func Tick(source []byte, o Options, doneIDs []string) ([]byte, error) {
	ticked, err := tick(source, o, doneIDs)
	return ticked, named(err, o.Name)
}

func tick(source []byte, o Options, doneIDs []string) ([]byte, error) {
	d, err := parse(source, o)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(source) {
		return nil, fault(0, "only a UTF-8 file can be ticked", "save it as UTF-8")
	}
	edits, err := d.markDone(doneIDs)
	if err != nil {
		return nil, err
	}
	ticked := apply(source, edits)
	if after, err := parse(ticked, o); err != nil || !slices.EqualFunc(d.Tasks, after.Tasks, sameState) {
		return nil, fault(0, "these tasks cannot be ticked without changing something else", "mark them done by hand")
	}
	return ticked, nil
}

func sameState(a, b board.Task) bool { return a.ID == b.ID && a.Title == b.Title && a.Done == b.Done }

// markDone marks the draft's tasks, and returns the edits that do the same to its text.
func (d *draft) markDone(ids []string) (edits []edit, err error) {
	index := d.index()
	for _, id := range ids {
		i, known := index[id]
		switch {
		case !known:
			return nil, fault(0, fmt.Sprintf("the plan has no task %q", id), "it may have changed since the board started; mark the task done by hand")
		case d.Tasks[i].Done:
		case len(d.entries[i].tick) == 0:
			return nil, fault(d.entries[i].line, fmt.Sprintf("task %q has no box or status to tick", id), "add one, or leave the plan as it is")
		default:
			d.Tasks[i].Done, edits = true, append(edits, d.entries[i].tick...)
		}
	}
	return edits, nil
}

func (d *draft) index() map[string]int {
	index := make(map[string]int, len(d.entries))
	for i, e := range d.entries {
		index[e.ID] = i
	}
	return index
}

// apply makes edits, which are placed in the decoded text, to a source that may have a byte-order mark and CRLF.
func apply(source []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	src := string(source)
	at, decoded, newline := len(src)-len(strings.TrimPrefix(src, "\ufeff")), 0, "\n"
	if strings.Contains(src, "\r\n") {
		newline = "\r\n"
	}
	seek := func(offset int) int {
		for ; decoded < offset && at < len(src); at, decoded = at+1, decoded+1 {
			if strings.HasPrefix(src[at:], "\r\n") {
				at++
			}
		}
		return at
	}
	out, copied := make([]byte, 0, len(src)), 0
	for _, e := range edits {
		out = append(append(out, src[copied:seek(e.start)]...), strings.ReplaceAll(e.text, "\n", newline)...)
		copied = seek(e.end)
	}
	return append(out, src[copied:]...)
}

// setKey is the edit that gives a task's mapping this key and word, in the style of its id.
func setKey(task *value, src, key, word string) []edit {
	old, id := task.get(key), task.get("id")
	if id == nil || id.key.start < 0 || id.key.start >= len(src) {
		return nil
	}
	at, literal := id.key.start, word
	if src[at] == '"' {
		if key = `"` + key + `"`; word != "true" {
			literal = `"` + word + `"`
		}
	}
	switch line, _, _ := strings.Cut(src[at:min(len(src), at+1000)], "\n"); {
	case old != nil && old.start >= 0:
		return replace(old, src, word, literal)
	case task.flow:
		return []edit{{at, at, key + ": " + literal + ", "}}
	default:
		indent := strings.Repeat(" ", at-strings.LastIndexByte(src[:at], '\n')-1)
		return []edit{{at + len(line), at + len(line), "\n" + indent + key + ": " + literal}}
	}
}

// replace puts word between a value's quotes, or literal in place of a value that has none.
func replace(old *value, src, word, literal string) []edit {
	if old.is(scalar) && old.start < len(src) && strings.IndexByte(`"'`, src[old.start]) >= 0 {
		return []edit{{old.start + 1, old.start + 1 + len(old.text), word}}
	}
	if old.start == old.end {
		literal = " " + literal
	}
	return []edit{{old.start, old.end, literal}}
}
