package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"baton/board"
)

func init() { register(groupSteer, setCommand) }

func setCommand(a *app) *cobra.Command {
	c := &board.Command{Action: board.ActSet}
	cmd := &cobra.Command{
		Use:     "set [BOARD] LIMIT...",
		Short:   "Change a board's parallelism, budget or stage limits",
		Example: "  baton set --parallel 8\n  baton set csv-export --budget 100 --stage-calls 400",
		Args:    takes(0, 1), ValidArgsFunction: a.completeBoard,
		RunE: a.runs(func(ctx context.Context, args []string) error {
			return a.steer(ctx, arg(args, 0), func(_ context.Context, v board.View) (board.Command, string, error) {
				l := v.Limits.With(c.Limits)
				now := fmt.Sprintf("%d at once; $%.2f, or %s tokens of unknown price; %d calls and %d minutes a stage",
					l.Parallel, l.Budget, humanize.Comma(l.Tokens), l.StageCalls, l.StageMinutes)
				if c.Limits == (board.Limits{}) {
					return *c, "", refuse("name a limit to change, such as --parallel 8; board %s has: %s", v.ID, now)
				}
				return *c, "Board " + v.ID + " now has: " + now + ".", nil
			})
		}),
	}
	limitFlags(cmd, &c.Limits)
	return cmd
}
