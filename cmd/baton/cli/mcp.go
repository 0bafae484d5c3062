package cli

import (
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"baton/board"
	"baton/cmd/baton/claim"
	"baton/cmd/baton/console"
	"baton/cmd/baton/machine"
	"baton/ui/mcp"
)

func init() { register(groupOther, mcpCommand) }

func mcpCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent or an editor start and read boards, over MCP",
		Long: `Serve the Model Context Protocol on stdin and stdout, for this repository alone.
The client can start a board, add tasks to it, and read its status, handoffs and report.
It cannot approve, accept or loosen anything. Its boards go on after it has gone.`,
		Example: `  claude mcp add baton -- baton mcp
  baton mcp --repo ~/src/shop   # as the command in an editor's MCP settings`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.runs(func(ctx context.Context, _ []string) error {
			root := machine.Checkout(ctx, a.repo)
			if root == "" {
				return refuse("%s is not in a git repository; name one with `baton mcp --repo DIR`", a.repo)
			} else if a.person.Present() {
				a.log.Printf("Waiting for an MCP client on stdin. This command is for an editor or an agent to start; Ctrl-C ends it.\n")
			}
			return mcp.Serve(ctx, mcp.Options{
				Repo: root, Model: a.getenv("BATON_MODEL"), Version: machine.Version(), Look: a.look, Start: a.detachSilently,
				Origin: func() string { address, _ := claim.Find(a.paths.State); return address.URL },
			}, &sdk.StdioTransport{})
		}),
	}
}

// detachSilently is `run --detach` with nothing printed: stdout carries the protocol, and the
// client may read stderr, where a link that signs in could appear.
func (a *app) detachSilently(ctx context.Context, r board.Request) error {
	silent := *a
	silent.out, silent.log = console.NewPrinter(io.Discard, a.getenv), console.NewPrinter(io.Discard, a.getenv)
	return silent.detach(ctx, silent.creation(r))
}
