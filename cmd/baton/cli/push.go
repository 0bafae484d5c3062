package cli

import (
	"cmp"
	"context"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
)

// pushBranch is accept with --push or --pr.
func (c *accepting) pushBranch(ctx context.Context, v board.View) error {
	if err := c.look(ctx, func(ctx context.Context, hub ui.Hub) error { return c.confirmPush(ctx, hub, v) }); err != nil {
		return err
	}
	return c.act(ctx, func(ctx context.Context, l *link) error {
		c.pushing.Tip = v.Tip
		pushed, err := l.Push(ctx, v.ID, c.pushing)
		if err != nil {
			return err
		}
		c.words().Printf("Pushed %s to %s.\n", pushed.Branch, pushed.Remote)
		if pushed.URL != "" {
			c.words().Printf("%s\n", pushed.URL)
		}
		return c.result(pushed, func() {})
	})
}

func (c *accepting) confirmPush(ctx context.Context, hub ui.Hub, v board.View) error {
	diff, err := hub.Diff(ctx, v.ID, board.DiffQuery{Limit: -1})
	if err != nil {
		return err
	}
	c.log.Lines(append(headline(v), changeTable(diff.Changes)...)...)
	for _, card := range v.Tasks {
		for _, flag := range card.Flags {
			c.log.Line(console.Yellow.Of("! "+card.ID+": "), console.Plain.Of(flag.Text))
		}
	}
	question := "Push " + v.Branch + " to " + cmp.Or(c.pushing.Remote, "your remote")
	if c.pushing.PullRequest {
		question += ", and open a pull request"
	}
	switch {
	case c.yes:
		return nil
	case !c.person.Present():
		return refuse("a push needs a yes, and there is no terminal to ask on; add --yes")
	}
	if yes, err := c.person.Confirm(ctx, question+"?"); !yes {
		return c.declined(err)
	}
	return nil
}
