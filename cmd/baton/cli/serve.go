package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"baton/cmd/baton/claim"
	"baton/ui"
	"baton/ui/client"
)

func init() { register(groupStart, serveCommand) }

func serveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the hub and the web board",
		Long: `Run the hub and the web board until Ctrl-C, and print a link that signs in.
Every open board carries on. Other commands join this hub.`,
		Example: `  baton serve
  BATON_LISTEN=127.0.0.1:8080 baton serve
  baton serve --temporal temporal.internal:7233 --listen-tls :7443 --runners 0`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.cluster.addFlags(cmd)
	board := cmd.Flags().String("background", "", "be the hub that --detach leaves behind")
	cmd.Flags().Lookup("background").Hidden = true
	cmd.RunE = a.runs(func(ctx context.Context, _ []string) error {
		switch err := a.cluster.check(cmd); {
		case err != nil:
			return err
		case !cmd.Flags().Changed("background"):
			return a.serve(ctx)
		case *board != "":
			return a.drive(ctx, job{board: *board, kind: claim.Background})
		}
		return a.connect(ctx, claim.Background, func(context.Context, *link) error { return nil })
	})
	return cmd
}

func (a *app) serve(ctx context.Context) error {
	if _, err := a.machine().Config.Load(); err != nil {
		return err
	}
	for {
		err := a.connect(ctx, claim.Served, a.serveOn)
		if ctx.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
			a.log.Printf("\nStopped. Open boards carry on at the next `baton serve` or `baton resume`.\n")
			return nil
		} else if !errors.Is(err, client.ErrGone) {
			return err
		}
	}
}

func (a *app) serveOn(ctx context.Context, l *link) error {
	l.letGo()
	if a.cluster.Temporal != "" && !l.hosting && l.Kind == claim.Served {
		return refuse("a hub is running already, as process %d; stop it to change its settings", l.PID)
	}
	if err := a.announce(l); err != nil {
		return err
	}
	switch {
	case l.hosting:
		a.log.Printf("The link signs you in, so keep it to yourself. Ctrl-C stops the hub, and loses nothing.\n")
		<-ctx.Done()
		return nil
	case l.Kind == claim.Served:
		a.log.Printf("The hub was running already, as process %d.\n", l.PID)
		return nil
	}
	a.log.Printf("Process %d is the hub for now. This one takes over, with every open board, when that ends.\n", l.PID)
	return awaitGone(ctx, l)
}

func (a *app) announce(l *link) error {
	signIn := ui.SignInURL(l.URL, l.Token, "/")
	return a.result(map[string]string{"url": l.URL, "link": signIn}, func() { a.out.Printf("Baton is at %s\n", signIn) })
}
