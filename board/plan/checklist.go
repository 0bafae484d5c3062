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

func (doc *document) readBoxes(format string, items []*item) (*draft, error) {
	r := &boxReader{draft: newDraft(format), doc: doc, items: items, parents: map[string]*item{}, shared: map[*item]string{}, taken: map[*entry]*item{}}
	tasks := r.choose()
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
	if len(r.entries) == 0 {
		return nil, ErrProse
	}
	r.Goal = doc.goal(items[0].at)
	return r.draft, r.order()
}

// choose picks the boxes that are tasks, and notes those that belong to no task.
func (r *boxReader) choose() (tasks []*item) {
	if r.Format != "checklist" {
		identify(r.Format, r.items)
	}
	holds := r.findParents()
	onlyAsides := !slices.ContainsFunc(r.items, func(it *item) bool { return !it.aside })
	inTask, seen := map[*item]bool{}, map[string]bool{}
	var left []int
	var marks []*item
	for _, it := range r.items {
		switch inTask[it] = inTask[it.outer]; {
		case r.parents[it.id] != nil || it.id == "" && holds[it] && !inTask[it]:
			inTask[it] = it.id != "" // its loose boxes are part of its text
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
	r.noteLines("boxes that are not tasks were left out", left)
	number(tasks, r.Format)
	return tasks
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

// bodyEnd is where the text under a box stops: at a heading, a rule, or prose that is not indented under it.
func (doc *document) bodyEnd(at, limit int) int {
	own := &doc.lines[at]
	for i := at + 1; i < limit; i++ {
		l := &doc.lines[i]
		if l.hidden || l.text == "" || l.indent > own.indent {
			continue
		}
		_, bullet := cutBullet(l.text)
		if wrapped := l.continues() && doc.lines[i-1].text != ""; l.isRule() || !bullet && !wrapped && l.text[0] != '_' {
			return i
		}
	}
	return limit
}

// number gives ids to tasks that have none. A checklist keeps its own numbers if every box has a different one.
func number(tasks []*item, format string) {
	used := map[string]bool{"": true}
	for _, it := range tasks {
		id, _ := cutOutlineID(it.text)
		used[id] = true
	}
	own, last, extra := format == "checklist" && len(used) == len(tasks)+1, "0", 0
	for i, it := range tasks {
		switch {
		case own:
			it.id, it.words = cutOutlineID(it.text)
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

var labels = pattern(`(?i)^(?:[*\x60]*(?:\[(?:P|US ?\d+[a-z]?)\]|\(P\))[*\x60]*\s*)+`)

func (r *boxReader) entry(it *item) *entry {
	text, body := r.textOf(it)
	e := &entry{line: it.at + 1, tick: []edit{it.tick}}
	e.ID, e.Done = it.id, it.done
	e.Title = board.Headline(clip(plain(text[len(labels().FindString(clip(text, 100))):]), 500), 120)
	e.Touches = r.doc.pathsIn(it.at, r.ends[it])
	e.Red = writesFailingTest(text, body) || r.doc.testsComeFirst(it, text)
	var about []string
	for _, prefix := range prefixesOf(it.id) {
		about = append(about, r.about(r.parents[prefix]))
	}
	if it.outer != nil && it.outer.id == "" {
		about = append(about, r.about(it.outer))
	}
	if it.optional {
		about = append(about, "The plan marks this task as optional.")
	}
	if e.Brief = paragraphs(text, body, paragraphs(about...), r.doc.contextOf(it.section)); e.Brief == e.Title {
		e.Brief = ""
	}
	return e
}

// textOf splits what a box says into its first paragraph and the rest.
func (r *boxReader) textOf(it *item) (text, body string) {
	end := max(r.ends[it], it.at+1)
	text, next := it.words, it.at+1
	if r.doc.lines[it.at].level == 0 {
		text, next = r.doc.paragraph(it.words, it.at, end)
	}
	if strings.Count(text, "**")%2 == 1 && strings.HasPrefix(it.text, "**") {
		text = strings.Replace(text, "**", "", 1) // the bold began before the id
	}
	return text, r.doc.excerpt(next, end)
}

// about is what a parent tells each of its tasks.
func (r *boxReader) about(parent *item) string {
	if _, known := r.shared[parent]; !known && parent != nil {
		text, body := r.textOf(parent)
		r.shared[parent] = clip(paragraphs("Part of: "+strings.TrimSpace(parent.id+" "+plain(text)), body), 2000)
	}
	return r.shared[parent]
}

// contextOf names the headings above a task, each with the text that opens it. The plan's title is its goal.
func (doc *document) contextOf(s *section) string {
	if s.level <= 1 || s.context != "" {
		return s.context
	}
	end := s.at + 1
	for end < len(doc.lines) && !doc.lines[end].isHeading() && !doc.lines[end].isBox() {
		end++
	}
	s.context = paragraphs(doc.contextOf(s.outer), "Section: "+s.title, clip(doc.excerpt(s.at+1, end), 1000))
	return s.context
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
