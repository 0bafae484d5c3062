package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"baton/board"
)

// boxReader reads the formats whose tasks are boxes: Spec Kit, Kiro, OpenSpec and plain checklists.
type boxReader struct {
	*draft
	doc     *document
	items   []*item
	ends    map[*item]int    // where the text of each task or parent must stop
	parents map[string]*item // by id
	shared  map[*item]string // each parent's text
	taken   map[*entry]*item
}

func (doc *document) readBoxes(format string, items []*item, headings []heading) (*draft, error) {
	r := &boxReader{draft: newDraft(format), doc: doc, items: items, parents: map[string]*item{}, shared: map[*item]string{}, taken: map[*entry]*item{}}
	tasks, left := r.choose()
	if len(tasks) > board.MaxTasks {
		return nil, tooManyTasks(tasks[board.MaxTasks].at + 1)
	}
	for _, it := range tasks {
		e := r.entry(it)
		r.entries, r.taken[e] = append(r.entries, e), it
	}
	if err := cmp.Or(r.dropRepeats(), r.checkHidden()); err != nil {
		return nil, err
	}
	r.noteLines("boxes that are not tasks were left out", r.addDetails(headings, left))
	if len(r.entries) == 0 {
		return nil, ErrProse
	}
	r.Goal = doc.goal(items[0].at)
	return r.draft, r.order()
}

// choose picks the boxes that are tasks, and returns the lines of those that belong to no task.
func (r *boxReader) choose() (tasks []*item, left []int) {
	if r.Format != "checklist" {
		identify(r.Format, r.items)
	}
	holds := r.findParents()
	onlyAsides := !slices.ContainsFunc(r.items, func(it *item) bool { return !it.aside })
	inTask, seen := map[*item]bool{}, map[string]bool{}
	var marks []*item
	for _, it := range r.items {
		switch inTask[it] = inTask[it.outer]; {
		case r.parents[it.id] != nil || it.id == "" && holds[it] && !inTask[it]:
			inTask[it] = r.parents[it.id] == it && !r.takesBareBoxes() // its loose boxes are then part of its text
		case it.id != "" && (!it.aside || !seen[it.id]):
			tasks, inTask[it], seen[it.id] = append(tasks, it), true, true
		case inTask[it]:
			continue
		case it.id == "" && r.takesBareBoxes() && (!it.aside || onlyAsides) && it.text != "":
			tasks, inTask[it] = append(tasks, it), true
		default:
			left = append(left, it.at+1)
		}
		marks = append(marks, it)
	}
	r.setEnds(marks)
	number(tasks, r.Format)
	return tasks, left
}

// addDetails gives a task the text under a heading with its id, where a plan lists its tasks and then
// describes each. It returns the lines of left that lie under no such heading.
func (r *boxReader) addDetails(headings []heading, left []int) []int {
	index, used := r.index(), map[int]bool{}
	for _, h := range headings {
		if i, known := index[h.id]; known && r.Format != "checklist" {
			e := r.entries[i]
			if at := e.line - 1; at < h.at || at >= h.end {
				e.Brief, e.Touches = paragraphs(e.Brief, r.doc.excerpt(h.at+1, h.end)), append(e.Touches, r.doc.listedPaths(h)...)
				for _, line := range r.doc.boxLines(h.at, h.end) {
					used[line] = true
				}
				delete(index, h.id)
			}
		}
	}
	return slices.DeleteFunc(left, func(line int) bool { return used[line] })
}

func (r *boxReader) takesBareBoxes() bool { return r.Format == "checklist" || r.Format == "openspec" }

// findParents records the boxes whose number starts another's, and returns those that hold a numbered box.
func (r *boxReader) findParents() (holds map[*item]bool) {
	holds, prefixes := map[*item]bool{}, map[string]bool{}
	for _, it := range r.items {
		for up := it.outer; up != nil && it.id != "" && !holds[up]; up = up.outer {
			holds[up] = true
		}
		for _, prefix := range prefixesOf(it.id) {
			prefixes[prefix] = r.Format != "speckit"
		}
	}
	for _, it := range r.items {
		if prefixes[it.id] && r.parents[it.id] == nil {
			r.parents[it.id] = it
		}
	}
	return holds
}

// prefixesOf "1.2.3" are "1" and "1.2".
func prefixesOf(id string) (prefixes []string) {
	for i, c := range id {
		if c == '.' {
			prefixes = append(prefixes, id[:i])
		}
	}
	return prefixes
}

func (r *boxReader) setEnds(marks []*item) {
	r.ends = make(map[*item]int, len(marks))
	next := len(r.doc.lines)
	for _, it := range slices.Backward(marks) {
		r.ends[it], next = r.doc.bodyEnd(it.at, next), it.at
	}
}

// number gives ids to tasks that have none. A checklist keeps its own ids if every box has a different one.
func number(tasks []*item, format string) {
	used := map[string]bool{"": true}
	for _, it := range tasks {
		id, _ := cutAnyID(it.text)
		used[id] = true
	}
	own, last, extra := format == "checklist" && len(used) == len(tasks)+1 && len(tasks) > 1, "0", 0
	for i, it := range tasks {
		switch {
		case own:
			it.id, it.words = cutAnyID(it.text)
		case format == "checklist":
			it.id = strconv.Itoa(i + 1)
		case it.id == "":
			extra++
			it.id = fmt.Sprintf("%s-%d", last, extra)
		default:
			last, extra = it.id, 0
		}
	}
}

// checkHidden looks for tasks that a broken fence or a missing box would drop.
func (r *boxReader) checkHidden() error {
	index := r.index()
	unseen := func(text string) bool {
		id, _ := cutID(r.Format, text)
		_, seen := index[id]
		return id != "" && !seen && r.parents[id] == nil && !strings.Contains(id, "-")
	}
	var boxless []int
	for i, l := range r.doc.lines {
		if text, bullet := cutBullet(l.text); bullet && l.box == nil && !l.hidden && l.indent <= 2 && r.Format != "checklist" && unseen(text) {
			boxless = append(boxless, i+1)
		}
	}
	r.noteLines("items with an id but no box are not tasks", boxless)
	return r.doc.checkFences(func(l *line) bool { return l.box != nil && (r.Format == "checklist" || unseen(l.box.text)) })
}
