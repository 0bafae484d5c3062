package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
)

// inline is the state of the questions that a follower puts. While one is open, the goroutine
// that puts it has the terminal and the other fields to itself, and the board goes on.
type inline struct {
	open   *question
	later  map[int64]bool         // asks to leave alone while the board can move without them
	edited map[int64][]board.Task // plans as the person has changed them
	quit   bool
}

type question struct {
	stands  func(board.View) bool // false once it has been settled elsewhere
	cancel  context.CancelFunc
	replies chan reply
}

// reply is an answer. With no action, there is nothing to send.
type reply struct {
	command board.Command
	err     error
}

// ask opens the next question, if there is one. still means that nothing moves without an answer.
func (f *follower) ask(ctx context.Context, hub ui.Hub, still bool) bool {
	v := f.view
	if i := slices.IndexFunc(v.Asks, func(a board.Ask) bool { return still || !f.later[a.ID] }); i >= 0 {
		ask := v.Asks[i]
		stands := func(now board.View) bool {
			return slices.ContainsFunc(now.Asks, func(a board.Ask) bool { return a.ID == ask.ID })
		}
		f.put(ctx, stands, func(ctx context.Context) (board.Command, error) { return f.answer(ctx, hub, ask, still) })
	} else if still {
		stands := func(now board.View) bool {
			return now.State == v.State && now.Finished == v.Finished && now.Limits == v.Limits && len(now.Asks) == 0
		}
		f.put(ctx, stands, func(ctx context.Context) (board.Command, error) { return f.unstall(ctx, v) })
	}
	return f.open != nil
}

func (f *follower) put(ctx context.Context, stands func(board.View) bool, dialogue func(context.Context) (board.Command, error)) {
	ctx, cancel := context.WithCancel(ctx)
	q := &question{stands: stands, cancel: cancel, replies: make(chan reply, 1)}
	f.open = q
	f.person.Discard()
	f.log.Printf("\n")
	go func() {
		command, err := dialogue(ctx)
		q.replies <- reply{command, err}
	}()
}

// replies is nil, and so never ready, while no question is open.
func (f *follower) replies() <-chan reply {
	if f.open == nil {
		return nil
	}
	return f.open.replies
}

func (f *follower) withdraw() {
	if f.open != nil {
		f.open.cancel()
		<-f.open.replies
		f.open = nil
	}
}

// unstall offers the ways on from a board that is paused, or has only failures left.
func (f *follower) unstall(ctx context.Context, v board.View) (board.Command, error) {
	f.log.Lines(headline(v)...)
	if v.Pause == board.PausedBudget {
		return f.raiseBudget(ctx, v)
	}
	f.log.Lines(append(needs(v), nil)...)
	options, task := []string{"resume", "quit"}, ""
	if failed := failures(v); v.State != board.Paused && len(failed) > 0 {
		task = failed[0].ID
		options = []string{"retry " + task, "skip " + task, "quit"}
	} else if v.State != board.Paused {
		options = []string{"quit"}
	}
	choice, err := f.person.Choose(ctx, "Waiting for you, here, on the page or in another terminal.", options...)
	switch {
	case choice == 'r' && task == "":
		return board.Command{Action: board.ActResume}, nil
	case choice == 'r':
		return board.Command{Action: board.ActRetry, Task: task}, nil
	case choice == 's':
		return board.Command{Action: board.ActSkip, Task: task}, nil
	}
	f.quit = choice == 'q'
	return board.Command{}, err
}

func (f *follower) raiseBudget(ctx context.Context, v board.View) (board.Command, error) {
	dollars, unit := v.Usage.Cost >= v.Limits.Budget, "tokens"
	if dollars {
		unit = "US dollars"
	}
	for {
		text, err := f.person.Text(ctx, "A new total budget in "+unit+", or [q]uit:")
		if f.quit = text == "q" || text == "quit"; err != nil || f.quit {
			return board.Command{}, err
		}
		switch amount, _ := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); {
		case dollars && amount > v.Usage.Cost:
			return board.Command{Action: board.ActResume, Limits: board.Limits{Budget: amount}}, nil
		case !dollars && amount > float64(v.Usage.Unpriced):
			return board.Command{Action: board.ActResume, Limits: board.Limits{Tokens: int64(amount)}}, nil
		}
		f.log.Line(console.Dim.Of("It must be a number above what is spent, which is " + v.Usage.String() + "."))
	}
}
