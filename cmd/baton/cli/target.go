package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/cmd/baton/machine"
	"baton/ui"
)

// find reads the board with this id, or with none the current repository's latest.
func (a *app) find(ctx context.Context, hub ui.Hub, id string) (board.View, error) {
	if id == "" {
		return a.latest(ctx, hub)
	}
	view, err := hub.Board(ctx, id)
	if board.CodeOf(err) != board.NotFound {
		return view, err
	}
	if latest, _ := a.latest(ctx, hub); hasTask(latest, id) {
		return view, board.Errorf(board.NotFound, "%[1]s is a task, and its board goes first: write `%[2]s %[1]s`", id, latest.ID)
	}
	return view, err
}

func (a *app) latest(ctx context.Context, hub ui.Hub) (board.View, error) {
	overview, err := hub.Overview(ctx)
	if err != nil {
		return board.View{}, err
	}
	root := machine.Checkout(ctx, a.repo)
	for _, b := range overview.Boards {
		if b.Repo == root && b.Kind == board.KindBoard {
			return hub.Board(ctx, b.ID)
		}
	}
	if len(overview.Boards) == 0 {
		return board.View{}, board.Errorf(board.NotFound, "there are no boards yet; start one with `baton run`, or try `baton demo`")
	}
	return board.View{}, board.Errorf(board.NotFound, "no board belongs to %s; name one, such as %s, from `baton status --all`", a.repo, overview.Boards[0].ID)
}

// view is find, for a command that needs nothing else from the hub yet.
func (a *app) view(ctx context.Context, id string) (view board.View, err error) {
	err = a.look(ctx, func(ctx context.Context, hub ui.Hub) error {
		view, err = a.find(ctx, hub, id)
		return err
	})
	return view, err
}

// looksAt makes the RunE of a command that only looks at the board in its first argument.
func (a *app) looksAt(show func(ctx context.Context, hub ui.Hub, v board.View, args []string) error) func(*cobra.Command, []string) error {
	return a.runs(func(ctx context.Context, args []string) error {
		return a.look(ctx, func(ctx context.Context, hub ui.Hub) error {
			view, err := a.find(ctx, hub, arg(args, 0))
			if err != nil {
				return err
			}
			return show(ctx, hub, view, args)
		})
	})
}

func hasTask(v board.View, id string) bool {
	return slices.ContainsFunc(slices.Concat(v.Tasks, v.Orchestrator), func(c board.Card) bool { return c.ID == id })
}

// completeBoard offers board ids for the first argument.
func (a *app) completeBoard(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeTask("")(cmd, args, prefix)
}

// completeTask offers board ids, then the ids of the tasks that allow an action, or with "" of all.
func (a *app) completeTask(action board.Action) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		offer := func(id string, state board.State, title string) {
			if strings.HasPrefix(id, prefix) {
				offers = append(offers, cobra.CompletionWithDesc(id, state.Words()+": "+console.Clean(board.Headline(title, 60))))
			}
		}
		if len(args) > 1 || a.prepare() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		_ = a.look(cmd.Context(), func(ctx context.Context, hub ui.Hub) error { // a shell has no use for the error
			if len(args) == 0 {
				overview, err := hub.Overview(ctx)
				for _, b := range overview.Boards {
					offer(b.ID, b.State, b.Goal)
				}
				return err
			}
			view, err := hub.Board(ctx, args[0])
			for _, card := range slices.Concat(view.Tasks, view.Orchestrator) {
				if action == "" || slices.Contains(card.Actions, action) {
					offer(card.ID, card.State, card.Title)
				}
			}
			return err
		})
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
