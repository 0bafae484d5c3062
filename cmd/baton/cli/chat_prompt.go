package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui/client"
)

const chatHelp = `/mode NAME    switch to general, build, plan, debug, ask or review; Ctrl+Alt+M cycles
/diff         show the chat's changes
/accept       review them file by file, and commit them to your branch
/discard      drop them
/sync         bring in your new commits now, merging any that conflict
/run          start a board from the latest plan
/resume       go on after a stop, a failure or a pause
/fork [TURN]  go on in a copy of this chat
/quit         leave; so does Ctrl-D. Ctrl-C stops a turn
End a line with \ to go on with another.
`

// cycleKey is what a terminal sends for Ctrl+Alt+M, before the Enter that Ctrl+M is.
const cycleKey = "\x1b"

// interact takes messages until the person leaves. Here Ctrl-C stops a turn, and not the program.
func (c *chatting) interact(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	greeted, started := false, ""
	err := c.stayWith(ctx, func(ctx context.Context, l *link) (err error) {
		if !greeted {
			c.greet(l)
			greeted = true
		}
		for started == "" && err == nil {
			if started, err = c.round(ctx, l); board.CodeOf(err) != "" || errors.Is(err, errShort) {
				c.complain(err)
				c.unsent, err = board.Speech{}, nil
			}
		}
		return err
	})
	switch {
	case started != "":
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		return c.drive(ctx, job{board: started})
	case errors.Is(err, console.ErrClosed), errors.Is(err, context.Canceled):
		c.log.Lines(c.footer(board.Turn{})...)
		return nil
	}
	return err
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
// It returns the board that they started, if they did.
func (c *chatting) round(ctx context.Context, l *link) (started string, err error) {
	wanted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if c.turn != nil || c.unsent.Text != "" {
		turn, err := c.take(ctx, wanted, l)
		if err == nil {
			c.log.Lines(c.outcome(turn)...)
			c.hint(turn)
		}
		return "", err
	}
	c.log.Printf("\n")
	text, err := c.person.Message(wanted, c.view.Mode+">")
	if err != nil {
		return "", err
	}
	if typed, cycles := strings.CutSuffix(text, cycleKey); cycles {
		if text = "/mode " + board.NextMode(c.view.Mode); typed != "" {
			c.log.Line(console.Dim.Of("Not sent: " + typed))
		}
	}
	if text == "/run" {
		return c.runPlan(wanted, l)
	}
	if err = c.obey(wanted, l, text); wanted.Err() != nil && ctx.Err() == nil && !errors.Is(err, client.ErrGone) {
		err = nil // Ctrl-C ends only the command
	}
	return "", err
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

// obey carries out a command. Anything else, a path such as /usr/bin included, is left to be sent.
func (c *chatting) obey(ctx context.Context, l *link, text string) (err error) {
	command, argument, _ := strings.Cut(text, " ")
	switch id := c.view.ID; command {
	case "/help":
		c.log.Printf(chatHelp)
	case "/quit", "/exit":
		return console.ErrClosed
	case "/diff":
		diff, err := l.Diff(ctx, id, board.DiffQuery{})
		if c.out.Patch(diff.Patch); err == nil && diff.Empty() {
			c.log.Printf("The chat has no changes.\n")
		}
		return err
	case "/accept":
		err = c.acceptChanges(ctx, l)
	case "/discard":
		if yes, err := c.person.Confirm(ctx, "Drop all of this chat's changes?"); !yes {
			return err
		}
		err = l.Steer(ctx, id, board.Command{Action: board.ActDiscard})
	case "/sync":
		err = l.Steer(ctx, id, board.Command{Action: board.ActSync})
	case "/resume":
		err = c.goOn(ctx, l)
	case "/fork":
		err = c.forkAt(ctx, l, argument)
	default:
		if near := board.Nearest(command, strings.Fields("/help /quit /diff /accept /discard /sync /resume /fork /run")); near != "" && text == command {
			return refuse("there is no command %s; did you mean %s?", command, near)
		}
		c.unsent = board.Speech{Text: text, Key: rand.Text()}
		return nil
	}
	if err == nil {
		err = c.refresh(ctx, l)
	}
	if c.view.State != board.Done && (command == "/sync" || command == "/resume") {
		c.turn = &turnShow{n: c.view.Last}
	}
	return err
}

func (c *chatting) goOn(ctx context.Context, l *link) (err error) {
	command := board.Command{Action: board.ActResume}
	switch {
	case c.view.State == board.Done:
		command.Action = board.ActRetry
	case c.view.Pause == board.PausedBudget:
		if command, err = newFollower(c.app, c.view.ID).raiseBudget(ctx, board.View{Summary: c.view.Summary}); command.Action == "" {
			return err
		}
	}
	return l.Steer(ctx, c.view.ID, command)
}

func (c *chatting) forkAt(ctx context.Context, l *link, turn string) error {
	n, err := strconv.Atoi(turn)
	if turn != "" && (err != nil || n < 1) {
		return refuse("%q is not a turn; give a number from 1 to %d", turn, c.view.Last)
	}
	fork, err := l.Fork(ctx, c.view.ID, board.ForkRequest{Turn: n})
	if err == nil {
		c.view = fork
		c.log.Printf("You are now in chat %s.\n", fork.ID)
	}
	return err
}

func (c *chatting) acceptChanges(ctx context.Context, l *link) error {
	a := &accepting{app: c.app}
	if err := a.review(ctx, l, c.view.ID); err != nil {
		return err
	}
	return a.commitOn(ctx, l, c.view.ID)
}

func (c *chatting) runPlan(ctx context.Context, l *link) (string, error) {
	for _, turn := range slices.Backward(c.view.Turns) {
		if len(turn.Plans) > 0 {
			c.log.Printf("Running set-up and the check, then starting %s.\n", turn.Plans[0].Path)
			started, err := l.RunPlan(ctx, c.view.ID, board.PlanRun{Turn: turn.N, Path: turn.Plans[0].Path})
			return started.ID, err
		}
	}
	return "", refuse("this chat has no plan yet; ask for one after `/mode plan`")
}
