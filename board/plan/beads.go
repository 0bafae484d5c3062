package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/board"
)

// bead is one issue of a Beads file.
type bead struct {
	*value
	task     *entry // nil for an epic or bookkeeping
	parent   *bead
	children []*bead
	blockers []*bead
	depth    int
}

func isBead(v *value) bool {
	return v.get("issue_type") != nil || v.get("id") != nil && v.get("title") != nil && v.get("status") != nil && v.get("tasks") == nil
}

func readBeads(records []*value, src string) (*draft, error) {
	d := newDraft("beads")
	beads, byID, err := d.latest(records)
	if err != nil {
		return nil, err
	}
	var left, shelved []int
	for _, b := range beads {
		if !b.isWork() {
			left = append(left, b.line)
			continue
		}
		b.task = b.entry(src)
		if err := d.add(b.task); err != nil {
			return nil, err
		}
		if isShelved(b.value) {
			shelved = append(shelved, b.line)
		}
	}
	d.noteLines("epics, deleted issues and bookkeeping are not tasks", left)
	d.noteLines(shelvedNote, shelved)
	if err := d.relate(beads, byID); err != nil {
		return nil, err
	}
	for _, b := range beads {
		if b.task != nil && b.parent != nil {
			b.task.Brief = paragraphs(b.task.Brief, "Part of: "+clip(b.parent.str("title"), 200), clip(b.parent.str("description"), 2000))
		}
	}
	if err := linkBeads(beads); err != nil {
		return nil, err
	}
	return d, d.bridge()
}

// latest keeps the newest record of each issue, as a merge can leave several.
func (d *draft) latest(records []*value) (beads []*bead, byID map[string]*bead, err error) {
	byID = map[string]*bead{}
	var older []int
	for _, v := range records {
		id := v.str("id")
		switch b := byID[id]; {
		case v.str("_type") != "" && v.str("_type") != "issue" || id == "" && v.get("_schema") != nil:
		case id == "":
			return nil, nil, fault(v.line, "this Beads issue has no id", "add one, or remove the line")
		case b == nil:
			byID[id] = &bead{value: v}
			beads = append(beads, byID[id])
		case updated(v).Before(updated(b.value)):
			older = append(older, v.line)
		case updated(v).After(updated(b.value)) || v.str("title") == b.str("title") && v.str("status") == b.str("status"):
			older, b.value = append(older, b.line), v
		default:
			return nil, nil, repeatedID(id, v.line, b.line)
		}
	}
	d.noteLines("older copies of issues were left out", older)
	return beads, byID, nil
}

func updated(v *value) time.Time {
	at, _ := time.Parse(time.RFC3339, v.str("updated_at")) // with none, a record is as old as can be
	return at
}

func (b *bead) isWork() bool {
	kinds := []string{"epic", "molecule", "convoy", "gate", "merge-request", "message", "event", "agent", "role", "rig", "slot"}
	return !slices.Contains(kinds, strings.ToLower(b.str("issue_type"))) && !b.isDeleted() && !strings.EqualFold(b.str("status"), "pinned") &&
		!slices.ContainsFunc([]string{"ephemeral", "wisp", "is_template"}, func(key string) bool { return b.str(key) == "true" })
}

func (b *bead) isDeleted() bool { return strings.EqualFold(b.str("status"), "tombstone") }

func (b *bead) entry(src string) *entry {
	e := &entry{line: b.line, tick: setKey(b.value, src, "status", "closed")}
	e.ID, e.Title, e.Done = b.str("id"), b.str("title"), strings.EqualFold(b.str("status"), "closed") || isFinished(b.value)
	e.Brief = paragraphs(b.prose("description"), labelled("Design", b.prose("design")),
		labelled("Acceptance criteria", b.prose("acceptance_criteria")), labelled("Notes", b.prose("notes")))
	e.Red = writesFailingTest(e.Title, b.str("description"))
	e.Touches = asTouches(mentionedPaths(e.Title + "\n" + b.str("description")))
	return e
}

// relate fills in each issue's parent and blockers.
func (d *draft) relate(beads []*bead, byID map[string]*bead) error {
	var dangling []int
	for _, b := range beads {
		for _, dep := range b.get("dependencies").list() {
			kind := strings.ToLower(cmp.Or(dep.str("type"), dep.str("dependency_type"), "blocks"))
			blocks := slices.Contains([]string{"blocks", "blocked-by", "waits-for", "conditional-blocks"}, kind)
			switch other := byID[cmp.Or(dep.str("depends_on_id"), dep.str("id"), dep.text)]; {
			case other == nil && blocks:
				dangling = append(dangling, b.line)
			case other == nil || other == b || other.isDeleted() || b.isDeleted():
			case blocks:
				b.blockers = append(b.blockers, other)
			case kind == "parent-child" && b.parent == nil && !other.within(b):
				b.parent, other.children = other, append(other.children, b)
			}
		}
	}
	d.noteLines(danglingNote, dangling)
	for _, b := range beads {
		for up := b.parent; up != nil; up = up.parent {
			if b.depth++; b.depth > MaxDepth {
				return tooDeep(b.line)
			}
		}
	}
	return nil
}

// within reports whether b is other, or lies under it.
func (b *bead) within(other *bead) bool {
	for depth := 0; b != nil && depth <= MaxDepth; b, depth = b.parent, depth+1 {
		if b == other {
			return true
		}
	}
	return false
}

// waitsFor lists b's blockers and its parents'. An epic that waits for its own children does not make them
// wait for each other, and a child does not wait for the epic that it is part of.
func (b *bead) waitsFor() (all []*bead) {
	for up := b; up != nil; up = up.parent {
		for _, blocker := range up.blockers {
			if (up == b || !blocker.within(up)) && (blocker.task != nil && blocker != b || !b.within(blocker)) {
				all = append(all, blocker)
			}
		}
	}
	return all
}

// parts are what must finish for b to: an epic is its children, and whatever it waits for.
func (b *bead) parts() []*bead {
	if b.task != nil {
		return b.waitsFor()
	}
	return append(b.waitsFor(), b.children...)
}

// linkBeads makes the tasks that each issue blocks wait for it, or, if it is an epic, for its tasks.
func linkBeads(beads []*bead) error {
	var blockers []*bead
	blocked, seen, work := map[*bead][]*entry{}, map[*bead]bool{}, 0
	var visit func(b *bead) // in dependency order, which link relies on
	visit = func(b *bead) {
		if seen[b] || work > 10*board.MaxEdges {
			return
		}
		seen[b] = true
		parts := b.parts()
		work += len(parts)
		for _, part := range parts {
			visit(part)
		}
		for _, part := range parts {
			if last := blocked[part]; b.task != nil && (last == nil || last[len(last)-1] != b.task) {
				if blocked[part] = append(last, b.task); last == nil {
					blockers = append(blockers, part)
				}
			}
		}
	}
	for _, b := range beads {
		visit(b)
	}
	for _, b := range blockers {
		tasks := b.tasks(map[*bead]bool{}, &work)
		if work += len(tasks) + len(blocked[b]); work > 10*board.MaxEdges {
			return fault(b.line, fmt.Sprintf("the blockers of epics expand to over %d dependencies", board.MaxEdges), "list only direct ones")
		}
		link(tasks, blocked[b])
	}
	return nil
}

// tasks are those that stand for b. The blockers of an epic with children are left to the children, which inherit them.
func (b *bead) tasks(seen map[*bead]bool, work *int) (tasks []*entry) {
	if *work++; seen[b] {
		return nil
	}
	if seen[b] = true; b.task != nil {
		return []*entry{b.task}
	}
	parts := b.children
	if len(parts) == 0 {
		parts = b.blockers
	}
	for _, part := range parts {
		tasks = append(tasks, part.tasks(seen, work)...)
	}
	return tasks
}
