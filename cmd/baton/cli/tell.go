package cli

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"baton/board"
)

func init() { register(groupSteer, tellCommand) }

func tellCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "tell [BOARD [TASK]] MESSAGE",
		Short: "Send a worker a message, or answer its question",
		Long:  "Send a message to a task's worker, or with no task to every worker under way. It arrives before\nthe worker's next model call. If the task that you name has asked a question, this is the answer.",
		Example: `  baton tell csv-export encoder "Use encoding/csv; do not quote by hand."
  baton tell "The fixtures have moved to testdata/."`,
		Args: takes(1, math.MaxInt), ValidArgsFunction: a.completeTask(board.ActTell),
		RunE: a.runs(func(ctx context.Context, args []string) error {
			names := args[:min(2, len(args)-1)]
			c := board.Command{Action: board.ActTell, Task: arg(names, 1), Text: strings.Join(args[len(names):], " ")}
			return a.steer(ctx, arg(names, 0), func(_ context.Context, v board.View) (board.Command, string, error) {
				if strings.TrimSpace(c.Text) == "" || c.Task == "" && (c.Text == v.ID || hasTask(v, c.Text)) {
					return c, "", refuse(`the message is missing; write: baton tell %s [TASK] "MESSAGE"`, v.ID)
				}
				return c, "Told " + cmp.Or(c.Task, "the workers of board "+v.ID) + ".", nil
			})
		}),
	}
}
