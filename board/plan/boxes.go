package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	criteria  = pattern(`^(?:(?:success|acceptance|completion|exit) (?:criteria|metrics)|definition of done|(?:self-|code )?review checklist|成功标准|验收标准|完了条件)`)
	legendKey = pattern(`^(?:(?:status |task )?legend|status key|图例|凡例)$`)
	legendBox = pattern("(?i)^[-=–—:*` ]*(?:to ?do|done|pending|open|not started|in[ -]progress|completed?|incomplete|blocked|skipped|optional|未开始|进行中|已完成)(?: tasks?)?[*`. ]*$")
)

// item is a box that shows, with its place in the outline.
type item struct {
	*box
	at      int   // its line, from 0
	outer   *item // the box that it is indented under
	section *section
	aside   bool     // part of a legend or a list of criteria
	id      string   // as the format reads it
	words   string   // the text after the id
	needs   []*entry // the tasks that it says it depends on, once read
}

// section is the headings above a box and the text that opens them.
type section struct {
	at, level   int
	title       string
	outer       *section
	aside       bool
	context     string // filled in when a task first needs it
	judged, red bool   // whether it asks for failing tests, once judged
}

func (doc *document) boxes() (items []*item) {
	var outer *item
	sec, labelled := &section{at: -1}, false
	for i := range doc.lines {
		l := &doc.lines[i]
		if l.hidden || l.text == "" {
			continue
		}
		for outer != nil && doc.closes(l, outer) {
			outer = outer.outer
		}
		switch {
		case l.box != nil:
			outer = &item{box: l.box, at: i, outer: outer, section: sec, words: l.box.text}
			outer.aside = sec.aside || labelled || len(l.box.text) < 40 && legendBox().MatchString(l.box.text)
			items = append(items, outer)
		case l.level > 0:
			sec, labelled = sec.open(l, i), false
		case l.indent == 0 && l.text[0] != '-':
			name, value := l.field()
			labelled = value == "" && criteria().MatchString(name)
		}
	}
	return items
}

// closes reports whether l ends what is indented under it. One stray space is not an indent.
func (doc *document) closes(l *line, it *item) bool {
	own := &doc.lines[it.at]
	if own.level > 0 || l.level > 0 {
		return l.indent <= own.indent
	}
	if _, bullet := cutBullet(l.text); l.box == nil && !bullet && doc.lines[it.at+1].start == l.start {
		return false // a wrapped line that lost its indent
	}
	return l.indent <= own.indent+1
}

func (s *section) open(l *line, at int) *section {
	for s.level >= l.level {
		s = s.outer
	}
	name := strings.ToLower(strings.TrimFunc(l.title(), func(r rune) bool { return !unicode.IsLetter(r) }))
	aside := s.aside || l.level > 1 && (criteria().MatchString(name) || legendKey().MatchString(name))
	return &section{at: at, level: l.level, title: clip(l.title(), 200), outer: s, aside: aside}
}

// boxFormat names the format by the ids that its boxes carry.
func (doc *document) boxFormat(items []*item) string {
	var outermost, spec, whole, dotted int
	for _, it := range items {
		if it.outer == nil && !it.aside {
			outermost++
		}
		if id, _ := cutSpecKitID(it.text); id != "" {
			spec++
		} else if id, _ := cutOutlineID(it.text); strings.Contains(id, ".") {
			dotted++
		} else if id != "" && it.outer == nil {
			whole++
		}
	}
	common := func(n int) bool { return n > 0 && 2*n >= outermost || n >= 5 }
	switch {
	case common(spec) && spec >= whole+dotted:
		return "speckit"
	case common(whole+dotted) && (whole > 0 && dotted > 0 || doc.hasKiroMarks(items)):
		return "kiro"
	case common(dotted):
		return "openspec"
	}
	return "checklist"
}

func (doc *document) hasKiroMarks(items []*item) bool {
	if slices.ContainsFunc(items, func(it *item) bool { return it.optional || hasTag(it.text, "(p)") }) || doc.wavesLine() >= 0 {
		return true
	}
	return slices.ContainsFunc(doc.lines, func(l line) bool {
		if !strings.HasSuffix(l.text, "_") && !strings.HasSuffix(l.text, "*") {
			return false
		}
		name, _ := l.field()
		return slices.Contains([]string{"requirements", "requirement", "depends", "需求", "要件"}, name)
	})
}

func hasTag(text, tag string) bool { return strings.Contains(strings.ToLower(text), tag) }

// identify gives each box its id in the format. Steps numbered 1, 2, 3 under a task are not tasks.
func identify(format string, items []*item) {
	steps := map[*item]int{}
	for _, it := range items {
		id, words := cutID(format, it.text)
		if it.outer != nil && it.outer.id != "" && id == strconv.Itoa(steps[it.outer]+1) {
			steps[it.outer]++
			continue
		}
		it.id, it.words = id, words
	}
}
