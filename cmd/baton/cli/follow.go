package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
	"baton/ui/client"
)

// Reading a board again takes at most a tenth of the time, however large the board is.
const (
	leastGap  = 100 * time.Millisecond
	readShare = 10
)

// follower shows a board's progress, and puts its asks to the person at the terminal.
type follower struct {
	*app
	board string
	view  board.View
	progress
	inline
}

func newFollower(a *app, id string) *follower {
	return &follower{app: a, board: id, inline: inline{later: map[int64]bool{}, edited: map[int64][]board.Task{}}}
}

// follow returns the board once it has settled and nobody is there to move it on.
func (f *follower) follow(ctx context.Context, hub ui.Hub) (board.View, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer f.log.Draw()
	defer f.withdraw()
	events, err := hub.Watch(ctx)
	for err == nil {
		start := time.Now()
		var view board.View
		if view, err = hub.Board(ctx, f.board); err != nil {
			break
		}
		f.view = view
		if f.attend(ctx, hub) {
			return view, nil
		}
		err = f.await(ctx, hub, events, max(leastGap, readShare*time.Since(start)))
	}
	return f.view, err
}

// attend brings the terminal up to date, and reports whether following is over.
func (f *follower) attend(ctx context.Context, hub ui.Hub) (over bool) {
	if f.open != nil && f.open.stands(f.view) {
		return false
	} else if f.open != nil {
		f.withdraw()
		f.log.Line(console.Dim.Of("That was settled elsewhere."))
	}
	f.log.Fitted(f.changes(f.view, f.log.Live())...)
	still := f.view.Settled() || f.view.Dormant && f.view.State == board.Paused
	if f.view.State.Final() || f.quit || still && !f.person.Present() {
		return true
	}
	if !f.person.Present() || !f.ask(ctx, hub, still) {
		f.draw()
	}
	return false
}

func (f *follower) draw() {
	if f.open == nil && f.log.Live() {
		_, height := f.log.Size()
		f.log.Draw(liveView(f.view, height-3)...)
	}
}

// await returns when the board should be read again: at once if its state has changed or the
// person has answered, and for any other change no sooner than gap from now.
func (f *follower) await(ctx context.Context, hub ui.Hub, events <-chan board.Event, gap time.Duration) error {
	var due <-chan time.Time
	for earliest, clock := time.Now().Add(gap), time.Tick(time.Second); ; {
		select {
		case event, open := <-events:
			switch {
			case !open:
				return cmp.Or(ctx.Err(), client.ErrGone)
			case event.Board != f.board, event.Journal && !f.log.Terminal():
			case event.State != "":
				return nil
			case due == nil:
				due = time.After(time.Until(earliest))
			}
		case <-due:
			return nil
		case reply := <-f.replies():
			f.open.cancel()
			f.open = nil
			return f.send(ctx, hub, reply)
		case <-clock:
			f.draw()
		}
	}
}

// send passes the person's answer on. If it is refused, they are told, and asked again.
func (f *follower) send(ctx context.Context, hub ui.Hub, r reply) error {
	if r.err == nil && r.command.Action != "" {
		r.err = hub.Steer(ctx, f.board, r.command)
	}
	if board.CodeOf(r.err) != "" {
		f.log.Printf("%v\n", r.err)
	} else if !errors.Is(r.err, console.ErrClosed) {
		return r.err
	}
	return nil
}
