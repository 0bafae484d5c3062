package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"baton/board"
)

var (
	dependsOn = pattern(`^(?:(?:depends|dependency|dependencies)(?:[ _-]on)?|blocked by)\b[*_:： ]*`)
	clauseEnd = pattern(`[;|\n]|\. |\bblocks\b|\bparallel\b|\bnot\b|\brequirements?\b`)
	reference = pattern(`(\s*(?:[-–—~]|\.\.+|through|to)\s*)?\b([a-z]{0,4}-?\d\w*(?:[.-][a-z0-9]+)*)`)
)

// dependencyClauses finds what follows each "depends on" that speaks of the task itself: in brackets,
// or at the start of a line or sentence. The result is in lower case.
func dependencyClauses(text string) (clauses []string) {
	text = strings.ToLower(text)
	for _, word := range []string{"depend", "blocked by"} {
		for at := 0; ; at += len(word) {
			next := strings.Index(text[at:], word)
			if next < 0 {
				break
			}
			at += next
			before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:at], " *_"))
			if lead := dependsOn().FindString(clip(text[at:], 40)); lead != "" && !unicode.IsLetter(before) && !unicode.IsDigit(before) {
				rest := text[at+len(lead):]
				clause, size := ownClause(rest)
				clauses, at = append(clauses, clause), at+len(lead)+size-len(word)
			}
		}
	}
	return clauses
}

// ownClause reads to the closing bracket or the end of the line, and skips remarks in brackets.
func ownClause(text string) (clause string, size int) {
	var kept strings.Builder
	for depth := 0; size < len(text) && text[size] != '\n' && depth >= 0; size++ {
		switch c := text[size]; {
		case c == '(' || c == '[' && size > 0:
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0:
			kept.WriteByte(c)
		}
	}
	clause = kept.String()
	if end := clauseEnd().FindStringIndex(clause); end != nil {
		clause = clause[:end[0]]
	}
	return strings.Trim(clause, "*_ ."), size
}

// references turns ids written in a plan's text into its tasks.
type references struct {
	d       *draft
	byID    map[string][]*entry // in lower case; a parent's id stands for all its tasks
	place   map[*entry]int
	unknown []int // lines that name no task
	edges   int
}

func newReferences(d *draft) *references {
	r := &references{d: d, byID: map[string][]*entry{}, place: map[*entry]int{}}
	index := d.index()
	for i, e := range d.entries {
		r.place[e] = i
		for _, id := range append(prefixesOf(e.ID), e.ID) {
			if _, isTask := index[id]; !isTask || id == e.ID {
				r.byID[strings.ToLower(id)] = append(r.byID[strings.ToLower(id)], e)
			}
		}
	}
	return r
}

// resolve reads the ids and ranges in a clause. It stops early past the limit, which need then reports.
// The result is never nil.
func (r *references) resolve(clause string, line int) []*entry {
	var last []*entry
	found, end := []*entry{}, -1
	for _, m := range reference().FindAllStringSubmatchIndex(clause, -1) {
		id := clause[m[4]:m[5]]
		tasks := r.lookUp(id)
		if len(tasks) == 0 && r.looksLikeID(id) {
			r.unknown = append(r.unknown, line)
		}
		if m[2] >= 0 && m[2] == end && len(last) > 0 && len(tasks) > 0 {
			tasks = r.between(last, tasks)
		}
		if found, last, end = append(found, tasks...), tasks, m[1]; len(found) > board.MaxEdges {
			break
		}
	}
	return found
}

// lookUp finds an id, or a range written with a bare dash, such as t001-t003 or t001-003.
func (r *references) lookUp(id string) []*entry {
	if tasks := r.byID[id]; tasks != nil || len(id) > 160 {
		return tasks
	}
	for at, c := range id {
		if first := r.byID[id[:at]]; c == '-' && first != nil {
			for _, to := range []string{id[at+1:], id[:1] + id[at+1:]} {
				if last := r.byID[to]; last != nil {
					return r.between(first, last)
				}
			}
		}
	}
	return nil
}

func (r *references) between(first, last []*entry) []*entry {
	from, to := r.place[first[0]], r.place[last[len(last)-1]]
	if from > to {
		return slices.Concat(first, last)
	}
	return r.d.entries[from : to+1]
}

// looksLikeID reports a word that starts as this plan's ids do.
func (r *references) looksLikeID(word string) bool {
	own := strings.ToLower(r.d.entries[0].ID)
	return word[0] == own[0] || unicode.IsDigit(rune(word[0])) && unicode.IsDigit(rune(own[0]))
}

func (r *references) need(e *entry, tasks []*entry) error {
	if r.edges += len(tasks); r.edges > board.MaxEdges {
		return tooManyEdges(e.line)
	}
	for _, task := range tasks {
		if task != e {
			e.Needs = append(e.Needs, task.ID)
		}
	}
	return nil
}

func tooManyEdges(line int) error {
	return fault(line, fmt.Sprintf("there are over %d dependencies, the most that a board holds", board.MaxEdges), "list only direct ones")
}
