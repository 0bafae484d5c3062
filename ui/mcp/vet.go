package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"baton/board"
	"baton/modes"
	"baton/ui"
)

// task is all that a client may say of a task.
type task struct {
	ID      string   `json:"id" jsonschema:"Short and unique: letters, digits, dot, dash, underscore"`
	Title   string   `json:"title" jsonschema:"One line; it becomes the commit's subject"`
	Brief   string   `json:"brief" jsonschema:"What to do and how to tell that it is done. The worker sees none of your conversation"`
	Mode    string   `json:"mode,omitempty" jsonschema:"coder (default), debugger, architect or reviewer; the last two change nothing"`
	Needs   []string `json:"needs,omitempty" jsonschema:"Ids of tasks that must land first"`
	Touches []string `json:"touches,omitempty" jsonschema:"Paths or globs that it will change; tasks that overlap do not run together"`
}

func plain(tasks []task) []board.Task {
	out := make([]board.Task, len(tasks))
	for i, t := range tasks {
		out[i] = board.Task{ID: t.ID, Title: t.Title, Brief: t.Brief, Mode: t.Mode, Needs: t.Needs, Touches: t.Touches}
	}
	return out
}

// vet refuses what only the user may ask of a task.
func vet(tasks []board.Task) error {
	for _, t := range tasks {
		var what string
		switch {
		case t.Check != "": // it would run unasked, whatever the user's permissions and sandbox
			what = "has a check of its own"
		case t.Mode != "" && !slices.Contains([]string{"coder", "debugger", "architect", "reviewer"}, modes.Canonical(t.Mode)):
			what = "is in " + t.Mode + " mode"
		case t.Run != "":
			what = "runs a command in place of an agent"
		case t.Review != nil && !*t.Review:
			what = "turns its review off"
		case t.Red:
			what = "lets the board's check fail"
		case t.Model != "" || t.Agent != "":
			what = "picks its own model or agent"
		default:
			continue
		}
		return usersOwn(fmt.Sprintf("task %q %s", t.ID, what))
	}
	return nil
}

func usersOwn(what string) error {
	return fmt.Errorf("%s, which only the user may ask for; they can start this plan with `baton run`", what)
}

// withPlanFile adds a plan to r. The client may have written the file, so it is held to the same
// limits as tasks, and what was vetted is what is sent.
func (s *server) withPlanFile(ctx context.Context, hub ui.Hub, r board.Request, path string) (_ board.Request, err error) {
	if r.PlanPath, err = s.inside(path); err != nil {
		return r, err
	}
	read, err := hub.Preview(ctx, r)
	if err != nil {
		return r, err
	} else if read.Prose {
		return r, fmt.Errorf("%s holds no tasks; give tasks, or a goal that names the file", path)
	}
	if err := vet(read.Plan.Tasks); err != nil {
		return r, err
	}
	r.Plan = &board.Plan{Goal: read.Plan.Goal, Context: read.Plan.Context, Tasks: read.Plan.Tasks}
	usual, err := hub.Preview(ctx, r)
	if err == nil && (read.Plan.Check != usual.Plan.Check || read.Plan.Setup != usual.Plan.Setup) {
		err = usersOwn("the plan replaces the repository's check or set-up command")
	}
	return r, err
}

// inside is path from the repository's root, unless it leads out of there, even by a link.
func (s *server) inside(path string) (string, error) {
	root, err := os.OpenRoot(s.Repo)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if relative, err := filepath.Rel(s.Repo, path); err == nil {
		path = relative
	}
	if _, err := root.Stat(path); err != nil {
		return "", fmt.Errorf("the plan must be a file in %s: %w", s.Repo, err)
	}
	return filepath.Clean(path), nil
}
