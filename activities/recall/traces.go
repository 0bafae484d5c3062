package recall

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"baton/board"
	"baton/modes"
)

// A trace's strength halves every halfLife, and again with every halfCount handoffs that follow it.
const (
	halfLife  = 7 * 24 * time.Hour
	halfCount = 100
	faint     = 0.15 // below this, only the recall tool finds it
	maxTrace  = 900  // bytes of one that is at full strength

	maxNotes, maxDecisions, maxTraces = 20, 4, 5
)

// recollections are the notes, decisions and traces that bear on the request.
func (a *assembly) recollections(ctx context.Context) []piece {
	const title, why = "Memory, decisions and traces", "of this project"
	records, err := a.known(ctx)
	if err != nil {
		return []piece{leftOut(board.FromMemory, title, why, err.Error())}
	}
	if because := a.barred(modes.Recall); because != "" && len(records) > 0 { // they may quote any file
		return []piece{leftOut(board.FromMemory, title, why, because)}
	}
	of := map[board.Source][]*record{}
	for _, r := range records {
		// A brief has the handoffs of some tasks and its own task's review, but no answers.
		told := r.stage.Board == a.Stage.Board && slices.Contains(a.Told, r.stage.Task) && (r.source == board.FromTrace || r.stage.Task == a.Stage.Task && !r.answer)
		if !told {
			of[r.source] = append(of[r.source], r)
		}
	}
	return slices.Concat(a.notes(of[board.FromMemory]), a.decisions(of[board.FromDecision]), a.traces(of[board.FromTrace], time.Now()))
}

// picks collects records, each once and up to a limit.
type picks struct {
	limit  int
	taken  []*record
	pieces []piece
}

func (ps *picks) add(r *record, why, text string) {
	if len(ps.taken) < ps.limit && !slices.ContainsFunc(ps.taken, func(other *record) bool { return other.sum == r.sum }) {
		ps.taken, ps.pieces = append(ps.taken, r), append(ps.pieces, newPiece(r.source, r.title+", "+r.at.Format(time.DateOnly), why, text))
	}
}

const matches = "matches the request"

// notes are those that match, those linked to them, and then the newest: a convention shares no word with most tasks.
func (a *assembly) notes(notes []*record) []piece {
	ps := picks{limit: maxNotes}
	for _, s := range best(a.findRecords(a.query, notes, 1), maxNotes/3) {
		ps.add(s.item, matches, s.item.text)
	}
	for _, r := range slices.Clone(ps.taken) {
		for _, linked := range linkedTo(r, notes) {
			ps.add(linked, fmt.Sprint("linked to note ", r.note.ID), linked.text)
		}
	}
	for _, r := range notes {
		ps.add(r, "among the newest notes", r.text)
	}
	if rest := len(notes) - len(ps.taken); rest > 0 {
		return append(ps.pieces, leftOut(board.FromMemory, fmt.Sprintf("Older notes (%d)", rest), "in this project's memory", "they match the request less; recall finds them"))
	}
	return ps.pieces
}

// decisions are the user's answers on this board, and the answers and reviews that match.
func (a *assembly) decisions(decisions []*record) []piece {
	ps := picks{limit: maxDecisions}
	for _, s := range best(a.findRecords(a.query, decisions, a.need()), maxDecisions-1) {
		ps.add(s.item, matches, board.Clip(s.item.text, maxTrace))
	}
	for _, r := range decisions {
		if r.answer && r.stage.Board == a.Stage.Board && r.stage.Task != board.ChatTask {
			ps.add(r, "you answered it on this board", board.Clip(r.text, maxTrace))
		}
	}
	return ps.pieces
}

// traces are recent handoffs that bear on the request or hold findings. The fainter one is, the less of it is shown.
func (a *assembly) traces(handoffs []*record, now time.Time) []piece {
	type trace struct {
		*record
		why  string
		fade float64
	}
	matching := best(a.findRecords(a.query, handoffs, a.need()), 2*maxTraces)
	var ranking []scored[trace]
	for later, r := range handoffs {
		t := trace{record: r, fade: math.Pow(0.5, max(0, now.Sub(r.at).Hours())/halfLife.Hours()+float64(later)/halfCount)}
		if t.fade < faint {
			break
		}
		var bearing float64
		switch rank := slices.IndexFunc(matching, func(s scored[*record]) bool { return s.item == r }); {
		case rank >= 0:
			t.why, bearing = matches, 1-0.04*float64(rank)
		case slices.ContainsFunc(r.files, a.touched):
			t.why, bearing = "changed files that this task will", 0.8
		case r.lesson:
			t.why, bearing = "has findings for later tasks", 0.4
		}
		if bearing*t.fade >= faint {
			ranking = append(ranking, scored[trace]{t, bearing * t.fade})
		}
	}
	ps := picks{limit: maxTraces}
	for _, s := range best(ranking, len(ranking)) {
		t := s.item
		ps.add(t.record, fmt.Sprintf("%s; at %.0f%% of its strength", t.why, 100*t.fade), start(t.text, int(maxTrace*max(t.fade, 0.3))))
	}
	return ps.pieces
}

func (a *assembly) touched(file string) bool {
	return slices.ContainsFunc(a.Touches, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, file) || strings.HasPrefix(file, strings.TrimSuffix(pattern, "/")+"/")
	})
}

func start(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
