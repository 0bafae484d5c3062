package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"baton/cmd/baton/claim"
	"baton/ui"
	"baton/ui/client"
)

const (
	// patience is how long a hub may take to answer before the user is told of the wait.
	patience = 3 * time.Second
	// lockWait is how long another process may hold the state folder without being a hub.
	lockWait = 2 * time.Minute
)

// link is a hub that can be steered. Its calls must be given the context that came with it.
type link struct {
	ui.Hub
	claim.Address
	hosting bool
	// letGo says that a hub in another process need not stay for this command's sake.
	letGo func()
}

// look calls use with the running hub, or else with the state on disk. It never starts a hub.
// If the hub goes away meanwhile, use is called again.
func (a *app) look(ctx context.Context, use func(context.Context, ui.Hub) error) error {
	if address, running := claim.Find(a.paths.State); running && answers(ctx, address) == nil {
		err := use(address.Guard(ctx, a.paths.State), client.New(address.URL, address.Token))
		if !errors.Is(err, client.ErrGone) {
			return err
		}
	}
	return a.read(ctx, use)
}

// read calls use with the state on disk, whether or not a hub is running.
func (a *app) read(ctx context.Context, use func(context.Context, ui.Hub) error) error {
	hub, closer, err := a.Read(ctx, a.paths)
	if err != nil {
		return err
	}
	defer closer.Close()
	return use(ctx, hub)
}

func answers(ctx context.Context, address claim.Address) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return address.Ping(ctx)
}

// act calls use once with the running hub, or else with one that is hosted for the call.
func (a *app) act(ctx context.Context, use func(context.Context, *link) error) error {
	return a.connect(ctx, claim.Command, use)
}

// connect is act, with the kind of hub to be if there is none.
func (a *app) connect(ctx context.Context, kind claim.Kind, use func(context.Context, *link) error) error {
	if _, err := claim.ParseListen(a.getenv("BATON_LISTEN")); err != nil {
		return err
	}
	if err := a.paths.MakeState(); err != nil {
		return refusal(err)
	}
	for start := time.Now(); time.Since(start) < lockWait; {
		c, err := claim.Take(a.paths.State)
		if err != nil {
			return refusal(err)
		} else if c != nil {
			return a.host(ctx, c, kind, use)
		}
		if joined, err := a.join(ctx, use); joined {
			return err
		}
		if err := pause(ctx, claim.Retry); err != nil { // a hub is just starting or stopping
			return err
		}
	}
	return refuse("another baton process holds %s, but is not serving it; let it finish, or end it", a.paths.State)
}

func (a *app) join(ctx context.Context, use func(context.Context, *link) error) (joined bool, err error) {
	leave := claim.Visit(ctx, a.paths.State)
	defer leave()
	address, running := claim.Find(a.paths.State)
	if !running {
		return false, nil
	}
	if err = answers(ctx, address); errors.Is(err, context.DeadlineExceeded) {
		a.log.Printf("Waiting for the hub, process %d. If it is suspended, bring it back with `fg`.\n", address.PID)
		err = address.Ping(ctx)
	}
	if err != nil {
		return false, nil
	}
	return true, use(address.Guard(ctx, a.paths.State), &link{Hub: client.New(address.URL, address.Token), Address: address, letGo: leave})
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitGone returns when the hub has stopped or ctx has ended.
func awaitGone(ctx context.Context, hub ui.Hub) error {
	events, err := hub.Watch(ctx)
	if err != nil {
		return err
	}
	for range events { // only the end of the stream matters
	}
	return cmp.Or(ctx.Err(), client.ErrGone)
}

// page is the address of a page. The link that signs in holds the token, so it is kept out of logs.
func (a *app) page(l *link, path string) string {
	if a.log.Terminal() {
		return ui.SignInURL(l.URL, l.Token, path)
	}
	return l.URL + path
}
