package plan

import (
	"cmp"
	"slices"
	"strings"
)

// order links the tasks as their format asks.
func (r *boxReader) order() error {
	if r.takesBareBoxes() {
		return r.topToBottom()
	}
	refs := newReferences(r.draft)
	for _, e := range r.entries {
		if err := r.stated(e, refs); err != nil {
			return err
		}
		r.group(e)
	}
	r.noteLines(danglingNote, refs.unknown)
	sequence, err := r.inWaves(refs)
	if err != nil {
		return err
	}
	r.Sequential = !slices.ContainsFunc(r.entries, func(e *entry) bool { return e.group != nil || len(e.Needs) > 0 })
	return r.inTurn(sequence)
}

// stated adds the dependencies that a task, or a parent of it, spells out.
func (r *boxReader) stated(e *entry, refs *references) error {
	owners := []*item{r.taken[e]}
	for _, prefix := range prefixesOf(e.ID) {
		if parent := r.parents[prefix]; parent != nil {
			owners = append(owners, parent)
		}
	}
	for _, it := range owners {
		if it.clauses == nil {
			it.clauses = dependencyClauses(r.doc.prose(it.at, r.ends[it]))
		}
		for _, clause := range it.clauses {
			if err := refs.need(e, refs.resolve(clause, it.at+1)); err != nil {
				return err
			}
		}
	}
	return nil
}

// peers is what tasks marked as parallel must share to run together.
type peers struct {
	section *section
	parent  string
	red     bool
}

func (r *boxReader) group(e *entry) {
	it := r.taken[e]
	switch {
	case r.Format == "speckit" && hasTag(it.words, "[p]"):
		e.group = peers{section: it.section, red: e.Red}
	case r.Format == "kiro" && hasTag(it.words, "(p)"):
		e.group = peers{it.section, e.ID[:max(strings.LastIndexByte(e.ID, '.'), 0)], e.Red}
	}
}

// inWaves puts the tasks in the order of Kiro's waves, if there are any. A task that no wave lists, such as
// a checkpoint, runs alone after all the tasks above it.
func (r *boxReader) inWaves(refs *references) ([]*entry, error) {
	sequence := slices.Clone(r.entries)
	if r.Format != "kiro" {
		return sequence, nil
	}
	waves, err := r.doc.waves()
	if err != nil {
		return nil, err
	}
	slots, unknown := r.waveSlots(waves, refs)
	if len(slots) == 0 {
		return sequence, nil
	}
	r.noteLines("waves name tasks that are not in the plan", unknown)
	latest := -1
	for _, e := range r.entries {
		if slot, listed := slots[e]; listed {
			e.group, latest = slot, max(latest, slot+1)
		} else {
			e.group, slots[e] = nil, latest
		}
	}
	slices.SortStableFunc(sequence, func(a, b *entry) int { return cmp.Compare(slots[a], slots[b]) })
	return sequence, nil
}

// waveSlots gives each listed task an even number, which leaves room between waves. A task listed by
// its own id goes there, wherever its parent is listed.
func (r *boxReader) waveSlots(waves []*value, refs *references) (slots map[*entry]int, unknown []int) {
	slots, named := map[*entry]int{}, map[string]bool{}
	for n, wave := range waves {
		for _, task := range cmp.Or(wave.get("tasks"), wave.get("taskIds"), wave).list() {
			id, _ := cutOutlineID(cmp.Or(task.str("id"), strings.TrimSpace(task.text)) + ". ")
			if id == "" {
				id, _ = cutOutlineID(task.text)
			}
			members := refs.byID[strings.ToLower(id)]
			if len(members) == 0 {
				unknown = append(unknown, task.line)
			}
			if named[id] {
				continue
			}
			named[id] = true
			for _, e := range members {
				if _, placed := slots[e]; !placed || e.ID == id {
					slots[e] = 2 * n
				}
			}
		}
	}
	return slots, unknown
}

// wavesLine finds the "waves" key of a fenced block that no box follows, or returns -1.
func (doc *document) wavesLine() int {
	for i, l := range slices.Backward(doc.lines) {
		if l.isBox() {
			break
		}
		if l.hidden && strings.HasPrefix(strings.ToLower(strings.TrimLeft(l.text[:min(len(l.text), 20)], "{ ")), `"waves"`) {
			return i
		}
	}
	return -1
}

func (doc *document) waves() ([]*value, error) {
	from := doc.wavesLine()
	if from < 0 {
		return nil, nil
	}
	inside := func(i int) bool {
		_, isFence := doc.lines[i].fence()
		return doc.lines[i].hidden && !isFence
	}
	to := from
	for from > 0 && inside(from-1) {
		from--
	}
	for to+1 < len(doc.lines) && inside(to+1) {
		to++
	}
	roots, err := parseJSON(doc.only(from, to+1))
	if err != nil {
		return nil, err
	}
	return roots[0].get("waves").list(), nil
}

// only is the text of a range of lines, at the same lines and offsets as in the file.
func (doc *document) only(from, to int) string {
	last := doc.lines[to-1]
	return blankBefore(doc.text[:last.start+len(last.raw)], doc.lines[from].start)
}

// prose joins the lines of a range that are not code.
func (doc *document) prose(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		if l := &doc.lines[i]; !l.hidden && l.text != "" {
			if name, _ := l.field(); l.continues() && name == "" {
				out.WriteByte(' ')
			} else {
				out.WriteByte('\n')
			}
			out.WriteString(l.text)
		}
	}
	return out.String()
}
