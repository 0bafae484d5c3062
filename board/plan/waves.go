package plan

import (
	"cmp"
	"slices"
	"strings"
)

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
