package plan

import (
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
		if it.needs == nil {
			it.needs = refs.resolve(strings.Join(dependencyClauses(r.doc.prose(it.at, r.ends[it])), ", "), it.at+1)
		}
		if err := refs.need(e, it.needs); err != nil {
			return err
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
