package ui

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"baton/board"
	"baton/ui/markup"
)

// A diff opens as a list of files, and each file's patch is fetched when it comes into view.
const (
	unfoldedFiles = 40
	unfoldedLines = 800
	patchSize     = 200 << 10
	fullPatchSize = 2 << 20
)

// diffLook is a diff as a page lists it.
type diffLook struct {
	board, task string
	head        string
	changes     []board.Change
	findings    []board.Finding
	notes       map[string][]string // warnings, by path
	// choice, if set, gives each file a checkbox.
	choice *fileChoice
}

// fileChoice is a checkbox that puts a file's path in a form's list.
type fileChoice struct {
	form, name, label string
	checked           bool
}

func (s *Server) diffPages() {
	s.part("/boards/:id/tasks/:task/diff", s.taskDiff)
	s.part("/boards/:id/tasks/:task/patch", s.patch)
	s.part("/boards/:id/patch", s.patch)
	s.part("/boards/:id/acceptance", s.acceptance)
	s.part("/boards/:id/moved", func(c echo.Context) (templ.Component, error) {
		view, err := s.Hub.Board(c.Request().Context(), c.Param("id"))
		return moved(view.ID, c.QueryParam("tip"), view.Tip), err
	})
}

func (s *Server) taskDiff(c echo.Context) (templ.Component, error) {
	ctx := c.Request().Context()
	view, err := s.Hub.Task(ctx, c.Param("id"), c.Param("task"))
	if err != nil {
		return nil, err
	}
	t := taskLook{view}
	diff, err := s.Hub.Diff(ctx, t.Board.ID, board.DiffQuery{Task: t.Card.ID, Limit: -1})
	d := diffLook{board: t.Board.ID, task: t.Card.ID, head: diff.Head, changes: diff.Changes, findings: t.findings(), notes: flagNotes(t.Card.Flags)}
	if t.asks(board.AskDiff) {
		d.choice = &fileChoice{form: askID(*t.Ask), name: "rejected", label: "Reject"}
	}
	return taskDiff(d), err
}

func (s *Server) acceptance(c echo.Context) (templ.Component, error) {
	a, err := s.Hub.Acceptance(c.Request().Context(), c.Param("id"))
	if board.CodeOf(err) != "" {
		return s.unacceptable(c, err)
	}
	d := diffLook{board: a.Board, head: a.Tip, changes: a.Changes, notes: flagNotes(a.Flags)}
	d.choice = &fileChoice{form: "accept", name: "paths", label: "Accept", checked: true}
	for _, path := range a.Conflicts {
		d.notes[path] = append(d.notes[path], "conflicts with your branch")
	}
	for _, path := range a.InTheWay {
		d.notes[path] = append(d.notes[path], "your own uncommitted file is in the way")
	}
	return acceptance(a, d), err
}

// unacceptable shows the board's diff with the reason why it cannot be accepted now.
func (s *Server) unacceptable(c echo.Context, why error) (templ.Component, error) {
	diff, err := s.Hub.Diff(c.Request().Context(), c.Param("id"), board.DiffQuery{Limit: -1})
	return unacceptable(why.Error(), diffLook{board: c.Param("id"), head: diff.Head, changes: diff.Changes}), err
}

func flagNotes(flags []board.Flag) map[string][]string {
	notes := map[string][]string{}
	for _, f := range flags {
		notes[f.Subject] = append(notes[f.Subject], f.Text)
	}
	return notes
}

func (d diffLook) totals() (added, deleted int) {
	for _, c := range d.changes {
		added, deleted = added+c.Added, deleted+c.Deleted
	}
	return added, deleted
}

func findingsIn(findings []board.Finding, path string) []board.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f board.Finding) bool { return f.File != path })
}

// patchPath changes with what the patch shows, which makes the browser fetch it again.
func (d diffLook) patchPath(c board.Change) string {
	version := fmt.Sprint(short(d.head), "-", len(d.findings))
	return withQuery(taskPath(d.board, d.task)+"/patch", "path", c.Path, "v", version)
}

func fileID(path string) string {
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("f%x", sum[:6])
}

// filePatch is the lines of one file, with findings at the lines that they are about.
type filePatch struct {
	path, source string
	lines        []markup.Line
	findings     map[int][]board.Finding // by place in lines; -1 for those whose line is not shown
	comments     bool
	cut, full    bool
}

func (s *Server) patch(c echo.Context) (templ.Component, error) {
	ctx, id, task := c.Request().Context(), c.Param("id"), c.Param("task")
	p := filePatch{path: c.QueryParam("path"), source: c.Request().URL.RequestURI(), comments: task != "", full: c.QueryParam("full") != ""}
	diff, err := s.Hub.Diff(ctx, id, board.DiffQuery{Task: task, Paths: []string{p.path}, Limit: pick(p.full, fullPatchSize, patchSize)})
	p.lines, p.cut = markup.Lines(diff.Patch), diff.Cut
	if err != nil || task == "" {
		return patch(p), err
	}
	view, err := s.Hub.Task(ctx, id, task)
	p.findings, p.comments = map[int][]board.Finding{}, view.Board.Kind != board.KindReview
	for _, f := range findingsIn(taskLook{view}.findings(), p.path) {
		i := slices.IndexFunc(p.lines, func(l markup.Line) bool { return l.New == f.Line && (l.Kind == markup.Added || l.Kind == markup.Same) })
		p.findings[i] = append(p.findings[i], f)
	}
	return patch(p), err
}
