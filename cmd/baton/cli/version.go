package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"baton/cmd/baton/machine"
)

func init() { register(groupOther, versionCommand) }

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Baton's version",
		Args:  takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.runs(func(context.Context, []string) error {
			version, platform := machine.Version(), runtime.GOOS+"/"+runtime.GOARCH
			return a.result(map[string]string{"version": version, "go": runtime.Version(), "platform": platform}, func() {
				a.out.Printf("baton %s (%s, %s)\n", version, runtime.Version(), platform)
			})
		}),
	}
}
