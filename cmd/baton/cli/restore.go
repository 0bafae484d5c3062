package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"baton/cmd/baton/claim"
)

func init() { register(groupOther, restoreCommand) }

func restoreCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE",
		Short:   "Bring boards back from a backup",
		Long:    "Fill the state folder from an archive that \"baton backup\" made. No hub may be running.",
		Example: "  BATON_HOME=~/restored baton restore baton.zip",
		Args:    takes(1, 1),
		RunE: a.runs(func(ctx context.Context, args []string) error {
			if err := a.restore(ctx, args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"path": a.paths.State}, func() {
				a.out.Printf("Restored into %s. `baton status --all` lists the boards.\n", a.paths.State)
			})
		}),
	}
}

func (a *app) restore(ctx context.Context, archive string) error {
	if _, err := os.Stat(archive); err != nil {
		return refuse("%v; name a file that `baton backup` made", err)
	}
	if err := a.paths.MakeState(); err != nil {
		return refusal(err)
	}
	c, err := claim.Take(a.paths.State)
	if err != nil {
		return refusal(err)
	} else if c == nil {
		return refuse("a hub is using %s; stop it (`baton doctor` names its process), or restore into another BATON_HOME", a.paths.State)
	}
	defer c.Release()
	return a.Restore(ctx, a.paths, archive)
}
