package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"baton/board"
)

var (
	taskHeading = pattern(`(?i)^[^\pL\pN]*(?:(?:task|任务|任務|タスク|tarea|tarefa|tâche|aufgabe|задача)[ #]*([a-z]{0,4}[.-]?\d\w*(?:[.-][a-z0-9]+)*|\b[a-m]\b)|(t\d{3}[a-z]?\b))[~ ]*([-:：.)–—]*)`)
	stepStart   = pattern(`(?i)^[^\pL\pN]*(?:step|步骤|ステップ) *\d`)
	titleNoise  = pattern(`(?i)^(?:implementation )?(?:tasks?|plan)\s*(?:[:：–—-]\s*|$)|[\s:–—-]*implementation plan$`)
)

// heading is a task written as a heading, with all the lines below it.
type heading struct {
	at, end   int
	id, title string
	bare      bool // no colon or dash follows the id
}

func (doc *document) heading(at int) (heading, bool) {
	if doc.lines[at].level == 0 {
		return heading{}, false
	}
	title := doc.lines[at].title()
	m := taskHeading().FindStringSubmatch(title[:min(len(title), 120)])
	if m == nil || len(m[1]) == 1 && m[1] > "9" && m[3] == "" {
		return heading{}, false
	}
	return heading{at: at, id: cmp.Or(m[1], strings.ToUpper(m[2])), title: strings.TrimSpace(title[len(m[0]):]), bare: m[3] == ""}, true
}

// taskHeadings finds the headings that are tasks. A heading that returns to a task, as "Task 2 notes" does, is not one.
func (doc *document) taskHeadings() (found []heading) {
	var all []heading
	shown := map[string]bool{}
	for i := range doc.lines {
		if h, ok := doc.heading(i); ok {
			all, shown[h.id] = append(all, h), shown[h.id] || !doc.lines[i].hidden
		}
	}
	levels := map[string]int{}
	for n, h := range all {
		l := &doc.lines[h.at]
		if l.hidden && !shown[h.id] && len(found) > 0 && doc.isSwallowed(h, found[len(found)-1], shown) {
			end := len(doc.lines)
			if n+1 < len(all) {
				end = all[n+1].at
			}
			doc.hideCode(h.at, end)
		}
		if level, seen := levels[h.id]; !l.hidden && (!seen || !h.bare && l.level <= level) {
			found, levels[h.id] = append(found, h), l.level
		}
	}
	if len(found) > 0 && doc.lines[found[0].at].level == 1 && (len(found) == 1 || doc.lines[found[1].at].level > 1) {
		found = found[1:] // the plan's title
	}
	return doc.withEnds(found)
}

// isSwallowed reports a fenced heading that is plainly the next task: its number follows the last one's,
// and either its fence is broken or the numbers would otherwise have a gap.
func (doc *document) isSwallowed(h, last heading, shown map[string]bool) bool {
	n, err := strconv.Atoi(last.id)
	l := &doc.lines[h.at]
	return err == nil && h.id == strconv.Itoa(n+1) && l.level == doc.lines[last.at].level && (doc.doubt(l) > 0 || shown[strconv.Itoa(n+2)])
}

// withEnds ends each task at the next heading of its level, but not before its last step:
// a heading above that is sample text that slipped out of its fence. It drops tasks that only hold numbered ones.
func (doc *document) withEnds(found []heading) (tasks []heading) {
	for n, h := range found {
		level, limit := doc.lines[h.at].level, len(doc.lines)
		if n+1 < len(found) {
			next := found[n+1]
			if limit = next.at; doc.lines[limit].level > level && strings.HasPrefix(next.id, h.id+".") {
				continue
			}
		}
		h.end = limit
		for i := limit - 1; i > h.at && !doc.lines[i].isStep(); i-- {
			if doc.lines[i].isHeading() && doc.lines[i].level <= level {
				h.end = i
			}
		}
		tasks = append(tasks, h)
	}
	return tasks
}

func (l *line) isStep() bool {
	if l.isBox() {
		return stepStart().MatchString(clip(l.box.text, 40))
	}
	return !l.hidden && (l.level > 0 || strings.HasPrefix(l.text, "**")) && stepStart().MatchString(clip(l.text, 40))
}

// hasSteps reports the marks of a superpowers task.
func (doc *document) hasSteps(h heading) bool {
	return slices.ContainsFunc(doc.lines[h.at+1:h.end], func(l line) bool {
		name, _ := l.field()
		return name == "files" && l.indent <= 0 || l.isStep()
	})
}

func (doc *document) readHeadings(headings []heading) (*draft, error) {
	d := newDraft("superpowers")
	if strings.HasPrefix(headings[0].id, "T0") && !doc.hasSteps(headings[0]) {
		d.Format = "speckit"
	}
	if err := d.addHeadings(doc, headings); err != nil {
		return nil, err
	}
	return d, d.topToBottom()
}

func (d *draft) addHeadings(doc *document, headings []heading) error {
	if len(headings) > board.MaxTasks {
		return tooManyTasks(headings[board.MaxTasks].at + 1)
	}
	var left []int
	ids, from := map[string]bool{}, 0
	for _, h := range headings {
		d.entries, ids[h.id] = append(d.entries, doc.headingEntry(h)), true
		left, from = append(left, doc.boxLines(from, h.at)...), h.end
	}
	d.noteLines("boxes outside any task were left out", append(left, doc.boxLines(from, len(doc.lines))...))
	d.Goal, d.specs = doc.goal(headings[0].at), doc.specs(headings[0].at)
	level := doc.lines[headings[0].at].level
	return cmp.Or(d.dropRepeats(), doc.checkFences(func(l *line) bool {
		if l.level != level {
			return false
		}
		m := taskHeading().FindStringSubmatch(clip(l.title(), 120))
		return m != nil && !ids[m[1]+m[2]]
	}))
}

func (doc *document) boxLines(from, to int) (numbers []int) {
	for i := from; i < to; i++ {
		if doc.lines[i].isBox() {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func (doc *document) headingEntry(h heading) *entry {
	e := &entry{line: h.at + 1, at: h}
	e.ID, e.Title, e.Brief = h.id, h.title, doc.excerpt(h.at+1, h.end)
	e.Touches = doc.listedPaths(h)
	e.Red = doc.endsRed(h)
	body := doc.lines[h.at:h.end]
	steps := slices.ContainsFunc(body, func(l line) bool { return l.isBox() && l.isStep() })
	for i, l := range body {
		if l.isBox() && (body[0].box != nil && i == 0 || body[0].box == nil && (!steps || l.isStep())) {
			if e.Done = len(e.tick) == 0 && l.box.done; !l.box.done {
				e.tick = append(e.tick, l.box.tick)
			}
		}
	}
	return e
}
