package hub

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"baton/activities/recall"
	"baton/board"
	"baton/modes"
)

// library holds the knowledge of each project that has been asked about.
type library struct {
	mu   sync.Mutex
	open map[string]*recall.Project
}

func (h *Hub) knowledge(ctx context.Context, project string) (*recall.Project, error) {
	p, err := h.Projects.Open(ctx, project)
	if err != nil {
		return nil, err
	}
	l := &h.library
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[string]*recall.Project{}
	}
	if l.open[project] == nil {
		l.open[project] = recall.Open(project, p.Dir, p.Repo, h.Store)
	}
	return l.open[project], nil
}

func (l *library) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, known := range l.open {
		if err := known.Close(); err != nil {
			slog.Warn("close a search index", "project", id, "error", err)
		}
	}
}

// dropIndex frees a project's search index, which is made again when it is next needed.
func (h *Hub) dropIndex(ctx context.Context, project string) error {
	known, err := h.knowledge(ctx, project)
	if err != nil {
		return err
	}
	h.library.mu.Lock()
	defer h.library.mu.Unlock()
	delete(h.library.open, project)
	return known.Drop()
}

func (h *Hub) recallSettings() recall.Settings {
	if h.Recalling == nil {
		return recall.Settings{}
	}
	return h.Recalling()
}

// addContext puts context before a worker's first message, on a board and in a chat alike.
func (h *Hub) addContext(ctx context.Context, e *errand) error {
	if len(e.Entries) > 0 || e.Outcome != nil {
		e.Skills = len(recall.SkillNames(skillRoot(e.board), e.Gate, h.recallSettings())) > 0
		return nil
	}
	known, err := h.knowledge(ctx, e.board.Project)
	if err != nil {
		return err
	}
	r, err := h.contextRequest(ctx, e)
	if err != nil {
		return err
	}
	a := known.Assemble(ctx, r, h.recallSettings())
	e.Brief, e.Context, e.Skills = a.Text+e.Brief, a.Account, len(a.Skills) > 0
	return ctx.Err()
}

func (h *Hub) contextRequest(ctx context.Context, e *errand) (recall.Request, error) {
	r := recall.Request{
		Stage: e.Stage.StageID, Gate: e.Gate, Model: e.Stage.Model, Text: strings.TrimSpace(e.spec.Title + "\n" + e.spec.Brief), Touches: e.spec.Touches,
		Commit: e.Stage.Work.Head, Base: e.board.Base, Checkout: skillRoot(e.board), Told: append([]string{e.spec.ID}, e.spec.Needs...),
		Instructions: e.Instructions, Reviews: e.Stage.Kind == board.StageReview,
	}
	if r.Commit == "" {
		r.Commit = e.board.Tip.Commit
	}
	for _, file := range e.board.Rules.Context {
		r.Selected = append(r.Selected, recall.Selection{Path: file, Why: "the plan lists it as context"})
	}
	if board.Leads(e.spec.ID) {
		r.Text = e.board.Goal
	} else if e.board.Kind == board.KindReview {
		r.Text = "" // its title names a range of commits, and no topic
	}
	if e.Chat == nil {
		return r, nil
	}
	turn, err := h.Store.Turn(ctx, e.board.ID, e.Stage.N)
	r.Text, r.Earlier = turn.Text, e.Chat.Earlier
	for _, file := range turn.Selected {
		r.Selected = append(r.Selected, recall.Selection{Path: file, Why: "you selected it"})
	}
	return r, err
}

// Recall searches the code at a commit, and the memory and past of a board's project.
func (h *Hub) Recall(ctx context.Context, id, commit, query, in string) (string, error) {
	b, err := h.Store.Board(ctx, id)
	if err != nil {
		return "", err
	}
	known, err := h.knowledge(ctx, b.Project)
	if err != nil {
		return "", err
	}
	return known.Search(ctx, commit, query, in, h.recallSettings())
}

// Skill reads a skill of a board's repository, or of the user's.
func (h *Hub) Skill(ctx context.Context, id, name, file string, gate modes.Gate) (string, error) {
	b, err := h.Store.Board(ctx, id)
	if err != nil {
		return "", err
	}
	return recall.Skill(skillRoot(b), name, file, gate, h.recallSettings())
}

// skillRoot is where a board's skills come from. A review has none of the repository's: the
// checkout may be the very change that is under review.
func skillRoot(b board.Board) string {
	if b.Kind == board.KindReview {
		return ""
	}
	return b.Repo
}
