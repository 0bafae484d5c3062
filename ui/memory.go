package ui

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"baton/board"
	"baton/ui/api"
)

// Memory is what can be asked of the projects' notes.
type Memory interface {
	// Notes lists the memory of the repository that holds a path, or with "" that of all, newest first.
	Notes(ctx context.Context, repo string) ([]board.Note, error)
	AddNote(ctx context.Context, r board.NoteRequest) (board.Note, error)
	ForgetNote(ctx context.Context, id int64) error
}

func (s *Server) memoryRoutes() {
	serve(s, api.Notes, func(ctx context.Context, in api.OfMemory) ([]board.Note, error) {
		return s.Hub.Notes(ctx, in.Repo)
	})
	serve(s, api.AddNote, func(ctx context.Context, in api.With[board.NoteRequest]) (board.Note, error) {
		return s.Hub.AddNote(ctx, in.Body)
	})
	serve(s, api.ForgetNote, func(ctx context.Context, in api.OfNote) (api.None, error) {
		return api.None{}, s.Hub.ForgetNote(ctx, int64(in.Note))
	})
	s.page("/memory", func(c echo.Context) (page, error) {
		notes, err := s.Hub.Notes(c.Request().Context(), "")
		health, sick := s.Machine.Doctor(c.Request().Context())
		return page{title: "Memory", section: "/memory", live: &live{}, body: memoryPage(byProject(notes), health.Repo)}, errors.Join(err, sick)
	})
}

// byProject keeps the order of the notes, and puts the project with the newest first.
func byProject(notes []board.Note) (projects [][]board.Note) {
	for _, n := range notes {
		i := slices.IndexFunc(projects, func(p []board.Note) bool { return p[0].Project == n.Project })
		if i < 0 {
			i, projects = len(projects), append(projects, nil)
		}
		projects[i] = append(projects[i], n)
	}
	return projects
}

func originPath(from board.StageID) string {
	if from.Task == board.ChatTask {
		return fmt.Sprintf("/chats/%s?before=%d#turn-%d", url.PathEscape(from.Board), from.N+1, from.N)
	}
	return taskPath(from.Board, from.Task)
}
