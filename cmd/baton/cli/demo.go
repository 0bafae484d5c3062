package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/board"
	"baton/cmd/baton/demo"
	"baton/ui"
)

func init() { register(groupStart, demoCommand) }

func demoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a board run on a sample project, with a scripted model",
		Long: `Run a goal on a small sample project in Baton's state folder. It needs Go and git, but no key.
The model's replies are scripted. The tools, checks, reviews and merges are real.`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.runs(func(ctx context.Context, _ []string) error { return a.demo(ctx) }),
	}
}

func (a *app) demo(ctx context.Context) error {
	if err := a.paths.MakeState(); err != nil {
		return refusal(err)
	}
	var r board.Request
	err := a.look(ctx, func(ctx context.Context, hub ui.Hub) (err error) {
		r, err = demo.Request(ctx, hub, a.paths.State)
		return err
	})
	if err != nil {
		return refusal(err)
	}
	j := a.creation(r)
	create := j.begin
	j.begin = func(ctx context.Context, l *link) error {
		a.words().Printf("Watch it at %s\n", ui.SignInURL(l.URL, l.Token, "/"))
		a.log.Printf("\nThis is a demo: the model's replies are scripted, and all else is real.\nProject  %s\nGoal     %s\n\n", r.Repo, board.Headline(r.Goal, 200))
		return create(ctx, l)
	}
	j.after = func(ctx context.Context, l *link) {
		if l.hosting && a.person.Present() {
			a.log.Printf("\nThe page stays up until Ctrl-C: %s\n", a.page(l, "/boards/"+r.ID))
			<-ctx.Done()
		}
	}
	return a.drive(ctx, j)
}
