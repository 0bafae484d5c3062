package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
)

func init() { register(groupOther, backupCommand) }

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "backup [FILE]",
		Short:   "Save every board, with its work, to an archive",
		Long:    "Save every board, with its transcripts and its work, to a new archive. The hub may be running.",
		Example: "  baton backup\n  baton backup ~/baton.zip",
		Args:    takes(0, 1),
		RunE: a.runs(func(ctx context.Context, args []string) error {
			archive, err := filepath.Abs(cmp.Or(arg(args, 0), time.Now().Format("baton-20060102-150405.zip")))
			if err != nil {
				return err
			}
			if _, err := os.Lstat(archive); err == nil {
				return refuse("%s exists, and a backup replaces nothing; name a new file", archive)
			}
			if err := a.Backup(ctx, a.paths, archive); err != nil {
				return err
			}
			return a.result(map[string]string{"path": archive}, func() { a.out.Printf("Saved %s\n", archive) })
		}),
	}
}
