package cli

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"baton/board"
	"baton/board/plan"
	"baton/modes"
)

// taskFlags are the flags of add and edit, each with how it changes a task.
type taskFlags struct {
	cmd     *cobra.Command
	setters map[string]func(*board.Task)
}

func newTaskFlags(cmd *cobra.Command) taskFlags {
	flags, f := cmd.Flags(), taskFlags{cmd, map[string]func(*board.Task){}}
	text := func(name, usage string, set func(*board.Task, string)) {
		value := flags.String(name, "", usage)
		f.setters[name] = func(t *board.Task) { set(t, *value) }
	}
	text("title", "one `LINE`, which becomes the commit's subject", func(t *board.Task, v string) { t.Title = v })
	text("brief", "the `TEXT` that says what to do, and how to tell that it is done", func(t *board.Task, v string) { t.Brief = v })
	text("mode", "the worker's `MODE` (default: coder)", func(t *board.Task, v string) { t.Mode = v })
	text("run", "a `CMD` to run in place of an agent", func(t *board.Task, v string) { t.Run = v })
	text("check", "a `CMD` that must pass for this task", func(t *board.Task, v string) { t.Check = v })
	text("model", "this task's model, as `PROVIDER/NAME`", func(t *board.Task, v string) { t.Model = v })
	text("agent", "have the outside agent `NAME` do this task", func(t *board.Task, v string) { t.Agent = v })
	text("needs", "the `TASKS` that must land first, with commas between", func(t *board.Task, v string) {
		t.Needs = strings.Fields(strings.ReplaceAll(v, ",", " "))
	})
	touches := flags.StringArray("touches", nil, "a path or `GLOB` that the task will change; can be repeated")
	f.setters["touches"] = func(t *board.Task) { t.Touches = *touches }
	review := flags.Bool("review", true, "with --review=false, land the task without a reviewer")
	f.setters["review"] = func(t *board.Task) { t.Review = review }
	red := flags.Bool("red", false, "the task makes the board's check fail on purpose")
	f.setters["red"] = func(t *board.Task) { t.Red = *red }
	oneOf(cmd, "mode", modes.Builtin().Names()...)
	return f
}

// apply reports whether any flag was given.
func (f taskFlags) apply(t *board.Task) (given bool) {
	for name, set := range f.setters {
		if f.cmd.Flags().Changed(name) {
			set(t)
			given = true
		}
	}
	return given
}

const taskHelp = `# Save and quit to send this to the board. To change nothing, leave it as it is.
# A task has an id, and a title, brief or run. It may have: mode, needs, touches, check,
# model, agent, review: false, red: true.
`

// changeTask adds or edits a task, as the flags say, or with none as the person writes it.
func (a *app) changeTask(ctx context.Context, id string, action board.Action, task board.Task, flags taskFlags) error {
	send := func(tasks []board.Task) error {
		words := []string{map[board.Action]string{board.ActAdd: "Added", board.ActEdit: "Changed"}[action]}
		for _, t := range tasks {
			words = append(words, t.ID)
		}
		return a.send(ctx, id, board.Command{Action: action, Tasks: tasks}, strings.Join(words, " ")+".")
	}
	if flags.apply(&task) {
		return send([]board.Task{task})
	} else if !a.person.Present() {
		return refuse("there is no terminal for an editor; describe the task with flags, such as --brief TEXT")
	}
	text, err := plan.YAML(board.Plan{Tasks: []board.Task{task}})
	if err != nil {
		return err
	}
	if text = append([]byte(taskHelp), text...); action == board.ActAdd {
		text = append(text, "    title:\n    brief: |\n      \n    needs: []\n"...)
	}
	return a.person.Edit(ctx, text, func(edited []byte) error {
		if bytes.Equal(edited, text) {
			a.log.Printf("Nothing was changed.\n")
			return nil
		}
		tasks, err := readTasks(edited)
		if err != nil {
			return refusal(err)
		}
		return send(tasks)
	})
}

// readTasks reads tasks that may need others on the board, which only the hub can check.
func readTasks(data []byte) ([]board.Task, error) {
	text, err := plan.Decode(data)
	if err != nil {
		return nil, err
	}
	var written struct {
		Tasks []board.Task `json:"tasks"`
	}
	if err := yaml.UnmarshalWithOptions([]byte(text), &written, yaml.DisallowUnknownField()); err != nil {
		return nil, err
	} else if len(written.Tasks) == 0 {
		return nil, errors.New("the file holds no task; write one under `tasks:`")
	}
	return written.Tasks, nil
}
