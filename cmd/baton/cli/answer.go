package cli

import (
	"context"
	"slices"

	"baton/board"
	"baton/board/plan"
	"baton/cmd/baton/console"
	"baton/ui"
)

// answer puts one ask to the person.
func (f *follower) answer(ctx context.Context, hub ui.Hub, ask board.Ask, still bool) (board.Command, error) {
	if tasks, changed := f.edited[ask.ID]; changed {
		ask.Tasks = tasks
	}
	f.log.Lines(describeAsk(ask)...)
	if ask.Kind == board.AskDiff {
		diff, _ := hub.Diff(ctx, f.board, board.DiffQuery{Task: ask.Task, Limit: -1}) // reading file by file reports a failure
		f.log.Lines(changeTable(diff.Changes)...)
	}
	c, leave := board.Command{Task: ask.Task, Ask: ask.ID}, "later"
	if still {
		leave = "quit"
	}
	for {
		choice, err := f.choose(ctx, ask, leave, &c)
		switch choice {
		case 't':
			c.Action = board.ActTell
		case 'y', 'a':
			c.Action, c.Always, c.Tasks = board.ActApprove, choice == 'a', f.edited[ask.ID]
		case 'n':
			c.Action = board.ActDeny
			c.Text, err = f.person.Text(ctx, "What should it do instead? (Enter for no message)")
		case 's':
			c.Action = board.ActSkip
		case 'f':
			err = f.reviewTask(ctx, hub, &c)
		case 'e':
			f.editAsked(ctx, ask)
		case 'b':
			f.log.Lines(briefs(ask.Tasks)...)
			continue
		case 'l', 'q':
			f.later[ask.ID], f.quit = true, choice == 'q'
		}
		return c, err
	}
}

// choose returns an option's first letter, or 't' with the answer to a question in c.
func (f *follower) choose(ctx context.Context, ask board.Ask, leave string, c *board.Command) (byte, error) {
	switch {
	case ask.Kind == board.AskQuestion:
		text, err := f.person.Text(ctx, "Your answer (Enter to "+map[string]string{"later": "leave it for later", "quit": "quit"}[leave]+"):")
		if c.Text = text; err != nil {
			return 0, err
		} else if text == "" {
			return leave[0], nil
		}
		return 't', nil
	case ask.Kind == board.AskPlan:
		return f.person.Choose(ctx, "Start?", "yes", "briefs", "edit", "no", leave)
	case ask.Kind == board.AskDiff:
		return f.person.Choose(ctx, "Land it?", "file by file", "yes", "no", leave)
	case ask.Kind == board.AskLimit:
		return f.person.Choose(ctx, "Go on?", "yes", "no", leave)
	case ask.Kind == board.AskTrouble:
		return f.person.Choose(ctx, "Try again?", "yes", "skip the task", leave)
	case ask.Grant != "":
		return f.person.Choose(ctx, "Allow it?", "yes, once", "always on this board", "no", leave)
	}
	return f.person.Choose(ctx, "Allow it?", "yes", "no", leave)
}

func briefs(tasks []board.Task) (lines []console.Line) {
	for _, t := range tasks {
		lines = append(lines, console.Line{console.Bold.Of(t.ID + "  "), console.Plain.Of(t.Title)})
		lines = append(lines, console.Quote(console.Plain, t.Brief)...)
		if t.Check != "" {
			lines = append(lines, console.Quote(console.Cyan, "check: "+t.Check)...)
		}
	}
	return lines
}

func (f *follower) editAsked(ctx context.Context, ask board.Ask) {
	if tasks, err := f.editPlan(ctx, ask.Tasks); err != nil {
		f.log.Printf("The tasks are as they were: %v\n", err)
	} else {
		f.edited[ask.ID] = tasks
	}
}

// editPlan lets the person change the orchestrator's tasks in their editor.
func (a *app) editPlan(ctx context.Context, tasks []board.Task) (edited []board.Task, err error) {
	text, err := plan.YAML(board.Plan{Tasks: tasks})
	if err != nil {
		return nil, err
	}
	err = a.person.Edit(ctx, append([]byte("# Change, add or remove tasks, then save and quit.\n"), text...), func(text []byte) error {
		result, err := plan.Read(text, plan.Options{Name: "line"})
		edited = result.Tasks
		return err
	})
	return edited, err
}

// reviewTask makes c an approval if the person keeps every file of the task, and else a denial.
func (f *follower) reviewTask(ctx context.Context, hub ui.Hub, c *board.Command) error {
	diff, err := hub.Diff(ctx, f.board, board.DiffQuery{Task: c.Task, Limit: -1})
	if err != nil {
		return err
	}
	kept, err := f.reviewFiles(ctx, hub, f.board, c.Task, diff.Changes, nil)
	if err != nil {
		return err
	}
	for _, change := range diff.Changes {
		if !slices.Contains(kept, change) {
			c.Rejected = append(c.Rejected, change.Path)
		}
	}
	if c.Action = board.ActApprove; len(c.Rejected) > 0 {
		c.Action = board.ActDeny
		c.Text, err = f.person.Text(ctx, "What should change? (Enter for no message)")
	}
	return err
}
