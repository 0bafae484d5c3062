package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/board"
)

const (
	maxEpisodes = 3000    // of each kind that are searched, newest first
	maxRecord   = 3 << 10 // bytes
)

// record is a note, a handoff, a review or an answer, as it is searched and shown.
type record struct {
	source      board.Source
	title, text string
	stage       board.StageID
	at          time.Time
	note        board.Note
	lesson      bool     // it holds findings, which were written for later tasks
	answer      bool     // it is the user's
	files       []string // that it changed or speaks of
	bag         bag
	sum         int64
}

// past keeps a project's records, ready to search. They stay out of the index file, so that what is
// deleted from the store is gone.
type past struct {
	mu       sync.Mutex
	births   []string
	episodes []*record // newest first
	others   map[string]*record
}

// known lists all that the store holds of the project now. It reads and prepares only what is new.
func (p *Project) known(ctx context.Context) ([]*record, error) {
	p.past.mu.Lock()
	defer p.past.mu.Unlock()
	notes, errNotes := p.store.Notes(ctx, p.id)
	answers, errAnswers := p.store.Answers(ctx, p.id, maxEpisodes)
	if err := cmp.Or(errNotes, errAnswers, p.catchUp(ctx)); err != nil {
		return nil, fmt.Errorf("read the project's memory: %w", err)
	}
	var records []*record
	var l lexer
	for _, n := range notes {
		records = append(records, noteRecord(n))
	}
	for _, e := range answers {
		records = append(records, answerRecord(e))
	}
	prepared := make(map[string]*record, len(records))
	for _, r := range records {
		raw := r.text
		if same := p.past.others[raw]; same != nil {
			r.text, r.bag, r.sum = same.text, same.bag, same.sum
		} else {
			r.prepare(&l)
		}
		prepared[raw] = r
	}
	p.past.others = prepared
	return append(records, p.past.episodes...), nil
}

// catchUp adds the stages that have ended since the last call. It starts again if a board has been removed.
func (p *Project) catchUp(ctx context.Context) error {
	births, err := p.store.Births(ctx, p.id)
	if err != nil {
		return err
	}
	had := p.past.episodes
	if slices.ContainsFunc(p.past.births, func(b string) bool { _, lives := slices.BinarySearch(births, b); return !lives }) {
		had = nil
	}
	var from time.Time
	if len(had) > 0 {
		from = had[0].at
	}
	episodes, err := p.store.Episodes(ctx, p.id, from, maxEpisodes)
	if err != nil {
		return err
	}
	var fresh []*record
	var l lexer
	for _, e := range episodes {
		if !e.At.Equal(from) || !slices.ContainsFunc(had, func(r *record) bool { return r.stage == e.StageID }) {
			fresh = append(fresh, episodeRecord(e).prepare(&l))
		}
	}
	fresh = append(fresh, had...)
	p.past.births, p.past.episodes = births, fresh[:min(len(fresh), maxEpisodes)]
	return nil
}

func (r *record) prepare(l *lexer) *record {
	r.text = board.Clip(redact(strings.TrimSpace(r.text), nil), maxRecord)
	r.bag, r.sum = l.bag(r.text), sum(r.text)
	return r
}

func noteRecord(n board.Note) *record {
	return &record{source: board.FromMemory, title: fmt.Sprintf("Note %d, from %s", n.ID, n.Origin()), text: n.Text, at: n.At, note: n}
}

func answerRecord(e board.Episode) *record {
	ask, verdict := e.Ask, ""
	if ask.Kind != board.AskQuestion {
		verdict = map[bool]string{true: "Yes. ", false: "No. "}[ask.Answer.Yes]
	}
	return &record{source: board.FromDecision, title: "The user's answer in " + e.Words(), stage: e.StageID, at: e.At, answer: true,
		text: fmt.Sprintf("Asked: %s\nAnswered: %s%s", board.Clip(strings.TrimSpace(ask.Text+" "+ask.Detail), maxRecord/3), verdict, ask.Answer.Text)}
}

func episodeRecord(e board.Episode) *record {
	r := &record{source: board.FromTrace, stage: e.StageID, at: e.At, files: e.Files}
	lines := []string{"Task: " + e.Title}
	if h := e.Handoff; h != nil {
		r.title, r.lesson = fmt.Sprintf("The %s's handoff (%s) in %s", e.Mode, h.Outcome, e.Words()), len(h.Findings) > 0
		for _, finding := range h.Findings {
			lines = append(lines, "- "+finding)
		}
		lines = append(lines, h.Summary)
	} else {
		r.source, r.title = board.FromDecision, fmt.Sprintf("The review (%s) in %s", e.Review.Verdict(), e.Words())
		for _, f := range e.Review.Findings {
			lines, r.files = append(lines, fmt.Sprintf("- %s %s at %s:%d: %s", f.Priority, f.Kind, f.File, f.Line, f.Issue)), append(r.files, f.File)
		}
	}
	if len(e.Files) > 0 {
		lines = append(lines, "Files changed: "+strings.Join(e.Files[:min(len(e.Files), 12)], ", "))
	}
	r.text = strings.Join(lines, "\n")
	return r
}

// weigh finds how rare each of a query's terms is among records, and their usual length.
func weigh(q query, records []*record) (w weights, usual float64) {
	w = weights{}
	for _, term := range q.terms {
		having := 0
		for _, r := range records {
			having += min(r.bag.count[term], 1)
		}
		w[term] = rarity(having, len(records))
	}
	for _, r := range records {
		usual += float64(r.bag.words) / float64(len(records))
	}
	return w, usual
}

// nearEnough is the cosine below which a record is not worth showing, even as the closest.
const nearEnough = 0.35

// findRecords ranks the records that share at least need terms with a query, or are close to it in meaning.
func (p *Project) findRecords(q query, records []*record, need int) []scored[*record] {
	var byWords, byMeaning []scored[*record]
	w, usual := weigh(q, records)
	for _, r := range records {
		if w.shared(r.bag) >= max(need, 1) {
			byWords = append(byWords, scored[*record]{r, w.score(r.bag, usual)})
		}
		if cosine := q.meaning.cosine(p.vectors.of(r.sum)); cosine >= nearEnough {
			byMeaning = append(byMeaning, scored[*record]{r, cosine})
		}
	}
	return fuse(best(byWords, 50), best(byMeaning, 3))
}
