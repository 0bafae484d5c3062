package stage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"baton/activities/agent"
	"baton/activities/git"
	"baton/activities/llm"
	"baton/board"
	"baton/board/plan"
	"baton/modes"
)

// Chat is what a chat's turn has that a board's stage does not.
type Chat struct {
	// Earlier is the conversation before this turn.
	Earlier []board.Entry `json:"earlier,omitempty"`
	// Modes are the custom ones, which a sub-agent or a plan may name.
	Modes []modes.Mode `json:"modes,omitempty"`
}

func (c *conversation) registry() *modes.Registry {
	if c.a.Chat == nil {
		return modes.Builtin()
	}
	return modes.Builtin().With(c.a.Chat.Modes...)
}

// run runs a worker. Off a board it ends on a plain reply, once Baton finds no fault with its files.
// A provider's refusal fails a chat's turn: the next is free to use another model.
func (c *conversation) run(ctx context.Context, w agent.Worker) (board.Entry, error) {
	if c.a.Chat == nil {
		return c.route(ctx, w)
	}
	began := c.a.Stage.Work.Head
	if c.gate.SubAgent {
		began = c.journal.Entries[0].Head
		if _, absent := c.repo.Tree(ctx, began); absent != nil { // it began on another runner
			began = c.work.Head
		}
	} else {
		w.Earlier = c.a.Chat.Earlier
	}
	w.Doubt = func(ctx context.Context) (string, error) { return c.faults(ctx, began) }
	last, err := c.route(ctx, w)
	if refusal, ok := errors.AsType[*llm.Refusal](err); ok && !c.gate.SubAgent {
		err = agent.Stuck(strings.ReplaceAll(refusal.Error(), "resume the board", "go on"))
	}
	return last, err
}

// faults says what is wrong with the files that have changed since a commit, or "".
func (c *conversation) faults(ctx context.Context, began string) (string, error) {
	if left, err := c.repo.Unresolved(ctx, c.work.Head, c.a.Stage.Conflicts); err != nil || len(left) > 0 && !c.gate.SubAgent {
		return "These conflicts are not resolved yet: " + few(left) + ".", err
	}
	if c.work.Head == began {
		return "", nil
	}
	_, changed, forbidden, err := c.repo.Only(ctx, began, c.work.Head, c.gate.MayEdit)
	if err != nil || len(forbidden) > 0 {
		return "Your mode may not change " + few(forbidden) + ". Put these back as they were.", err
	}
	if c.gate.Modes[0].Name != "plan" {
		return "", nil
	}
	_, faults, err := ReadPlans(ctx, c.repo, c.work.Head, changed, c.registry())
	if len(faults) == 0 {
		return "", err
	}
	return "Baton cannot run this plan. Write the file again, with the fault mended:\n" + strings.Join(faults, "\n"), err
}

// maxPlans is the most plans that are read from one turn's files.
const maxPlans = 10

// ReadPlans reads those of the files that are in a folder for plans. Notes in prose are neither plans nor faults.
func ReadPlans(ctx context.Context, repo *git.Repo, commit string, files []string, known *modes.Registry) (plans []board.Drafted, faults []string, err error) {
	planMode, _ := modes.Builtin().Get("plan")
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !planMode.Edit.Match(file) })
	for _, file := range files[:min(len(files), maxPlans)] {
		data, err := repo.Show(ctx, commit, file, plan.MaxSize+1)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		read, err := plan.Read(data, plan.Options{Name: file, KnownMode: func(name string) error {
			_, err := known.Get(name)
			return err
		}})
		switch structured := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))); {
		case err == nil && len(read.Tasks) > 0:
			plans = append(plans, board.Drafted{Path: file, Plan: read.Plan})
		case structured && (err == nil || errors.Is(err, plan.ErrProse)):
			faults = append(faults, file+": it holds no tasks; list them under `tasks:`")
		case structured:
			faults = append(faults, err.Error())
		}
	}
	return plans, faults, nil
}
