package cli

import (
	"cmp"
	"context"
	"errors"

	"baton/board"
	"baton/cmd/baton/claim"
	"baton/ui/client"
)

// job is a board to see to its end.
type job struct {
	board string
	// begin, if set, starts the board. It is called again if the hub went away before it answered.
	begin func(context.Context, *link) error
	// after, if set, runs when the board has settled, while the hub is still there.
	after func(context.Context, *link)
	kind  claim.Kind // of the hub to be, if there is none; claim.Command by default
}

// drive begins a job on the running hub or on its own, follows the board until it has settled,
// and takes over if the hub that it joined goes away.
func (a *app) drive(ctx context.Context, j job) error {
	f, begun, settled := newFollower(a, j.board), j.begin == nil, false
	for {
		hosting := false
		err := a.connect(ctx, cmp.Or(j.kind, claim.Command), func(ctx context.Context, l *link) error {
			hosting = l.hosting
			if err := j.takeUp(ctx, l, begun); err != nil {
				return err
			}
			begun = true
			l.letGo()
			a.log.Printf("Board %s: %s\n", j.board, a.page(l, "/boards/"+j.board))
			view, err := f.follow(ctx, l)
			if err != nil {
				return err
			}
			settled, err = true, a.conclude(view)
			if j.after != nil {
				j.after(ctx, l)
			}
			return err
		})
		switch {
		case settled:
			return err
		case ctx.Err() != nil && (begun || j.resumable(a)):
			return a.interrupted(f, hosting)
		case errors.Is(err, client.ErrGone) && !hosting:
			a.log.Printf("The hub has gone. Carrying on.\n")
		case !begun:
			return refusal(err)
		default:
			a.log.Printf("Nothing is lost. To carry on: baton resume %s\n", j.board)
			return errors.New(err.Error()) // no longer a refusal: the board has started
		}
	}
}

// takeUp has this hub work on the board. A board that someone has paused since stays paused.
func (j job) takeUp(ctx context.Context, l *link, begun bool) error {
	if !begun {
		return j.begin(ctx, l)
	}
	view, err := l.Board(ctx, j.board)
	if err != nil || view.State.Final() || view.State == board.Paused {
		return err
	}
	return l.Steer(ctx, j.board, board.Command{Action: board.ActResume})
}

// resumable reports whether an interrupted start got as far as making its board.
func (j job) resumable(a *app) bool {
	_, err := a.view(context.Background(), j.board)
	return err == nil
}

func (a *app) interrupted(f *follower, hosting bool) error {
	if hosting {
		a.log.Printf("\nStopped, and nothing is lost. To carry on: baton resume %s\n", f.board)
	} else {
		a.log.Printf("\nThe board goes on in the hub. To follow it again: baton resume %[1]s\nTo stop it: baton pause %[1]s\n", f.board)
	}
	if a.json && f.view.ID != "" {
		f.view.Dormant = hosting
		return cmp.Or(a.out.JSON(f.view), errShort)
	}
	return errShort
}

// conclude says how a board ended, and what to do next.
func (a *app) conclude(v board.View) error {
	a.log.Printf("\n")
	if v.Kind == board.KindReview && v.State.Final() {
		return a.concludeReview(v.ID)
	}
	a.words().Lines(headline(v)...)
	a.words().Lines(nextSteps(v)...)
	if err := a.result(v, func() {}); err != nil || v.State == board.Done {
		return err
	}
	return errShort
}
