package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui/client"
)

// cycleKey is what a terminal sends for Ctrl+Alt+M, before the Enter that Ctrl+M is.
const cycleKey = "\x1b"

// interact takes messages until the person leaves. Here Ctrl-C stops a turn, and not the program.
func (c *chatting) interact(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	greeted := false
	return c.stayWith(ctx, func(ctx context.Context, l *link) (err error) {
		if !greeted {
			c.greet(l)
			greeted = true
		}
		for err == nil {
			if err = c.round(ctx, l); board.CodeOf(err) != "" || errors.Is(err, errShort) {
				c.complain(err)
				c.unsent, err = board.Speech{}, nil
			}
		}
		if !errors.Is(err, console.ErrClosed) && !errors.Is(err, context.Canceled) {
			return err
		}
		c.log.Lines(c.footer(board.Turn{})...)
		interrupted, _ := signal.NotifyContext(ctx, os.Interrupt) // it ends with ctx
		context.AfterFunc(interrupted, stop)                      // this process may have to stay as the hub
		return nil
	})
}

func (c *chatting) complain(err error) {
	if !errors.Is(err, errShort) {
		c.log.Line(console.Red.Of(err.Error()))
	}
}

// greet says where the chat stands, with its last exchange.
func (c *chatting) greet(l *link) {
	c.log.Printf("Chat %s: %s\n", c.view.ID, c.page(l, "/chats/"+c.view.ID))
	c.log.Line(console.Dim.Of("It sees your last commit, and nothing uncommitted. /help lists the commands."))
	if last, found := c.view.Turn(c.view.Last); found {
		c.log.Line(console.Bold.Of(last.Mode+"> "), console.Plain.Of(board.Headline(last.Text, 200)))
		c.turn = &turnShow{n: last.N}
	}
}

// round follows the turn that is under way or, if there is none, takes what the person types next.
func (c *chatting) round(ctx context.Context, l *link) error {
	wanted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if c.turn != nil || c.unsent.Text != "" {
		turn, err := c.take(ctx, wanted, l)
		if err == nil {
			c.log.Lines(c.outcome(turn)...)
			c.hint(turn)
		}
		return err
	}
	c.log.Printf("\n")
	text, err := c.person.Message(wanted, c.view.Mode+">")
	if err != nil {
		return err
	}
	if typed, cycles := strings.CutSuffix(text, cycleKey); cycles {
		if text = "/mode " + board.NextMode(c.view.Mode); typed != "" {
			c.log.Line(console.Dim.Of("Not sent: " + typed))
		}
	}
	if err = c.obey(wanted, l, text); wanted.Err() != nil && ctx.Err() == nil && !errors.Is(err, client.ErrGone) {
		err = nil // Ctrl-C ends only the command
	}
	return err
}

func (c *chatting) hint(t board.Turn) {
	switch {
	case t.N > 0 && t.State != board.Done:
		c.log.Line(console.Dim.Of("/resume goes on."))
	case len(t.Plans) > 0:
		c.log.Line(console.Dim.Of("/run starts it as a board."))
	case len(t.Files) > 0:
		c.log.Line(console.Dim.Of("/diff shows the changes, and /accept takes them."))
	}
}
