package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/board"
	"baton/ui"
)

func init() { register(groupSteer, editCommand) }

func editCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit BOARD TASK",
		Short: "Change a task that has not finished",
		Long:  "Change a task. What no flag names stays as it is. With no flags it opens in $EDITOR.",
		Example: `  baton edit csv-export encoder
  baton edit csv-export docs --needs encoder,flag --model anthropic/claude-sonnet-5`,
		Args: takes(2, 2), ValidArgsFunction: a.completeTask(board.ActEdit),
	}
	flags := newTaskFlags(cmd)
	cmd.RunE = a.runs(func(ctx context.Context, args []string) error {
		var view board.TaskView
		err := a.look(ctx, func(ctx context.Context, hub ui.Hub) (err error) {
			view, err = hub.Task(ctx, args[0], args[1])
			return err
		})
		if err != nil {
			return err
		}
		return a.changeTask(ctx, args[0], board.ActEdit, view.Task, flags)
	})
	return cmd
}
