package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"baton/cmd/baton/claim"
	"baton/ui"
)

// backgroundIdle is how long a background hub keeps serving its pages after the last change.
const backgroundIdle = 30 * time.Minute

// host is the hub while use runs, and afterwards for as long as others need it.
func (a *app) host(ctx context.Context, c *claim.Claim, kind claim.Kind, use func(context.Context, *link) error) error {
	defer c.Release()
	listener, err := claim.Listen(a.getenv("BATON_LISTEN"))
	if err != nil {
		return refusal(err)
	}
	defer listener.Close()
	defer c.Withdraw() // before the port is free for anyone
	token, err := c.Token()
	if err != nil {
		return refusal(err)
	}
	// Callers wait in the listener's queue while the hub starts.
	address := claim.Address{URL: "http://" + listener.Addr().String(), Token: token, PID: os.Getpid(), Kind: kind}
	if err := c.Publish(address); err != nil {
		return refusal(err)
	}
	hub, err := a.startHub(ctx, HostOptions{Listener: listener, Token: token, AllBoards: kind == claim.Served, Cluster: a.cluster})
	if err != nil {
		return refusal(err)
	}
	err = use(ctx, &link{Hub: hub, Address: address, hosting: true, letGo: func() {}})
	a.stay(ctx, c, hub, kind)
	c.Withdraw()
	return cmp.Or(err, hub.Close())
}

func (a *app) startHub(ctx context.Context, o HostOptions) (hub Hosted, err error) {
	started, m := make(chan struct{}), a.machine()
	defer close(started)
	m.Hub = func() ui.Hub { <-started; return hub }
	o.Machine = m
	return a.Host(context.WithoutCancel(ctx), a.paths, o)
}

// stay returns when no board and no other command needs the hub, or when ctx ends.
func (a *app) stay(ctx context.Context, c *claim.Claim, hub Hosted, kind claim.Kind) {
	idle, quiet := func() bool { return ctx.Err() != nil || !hub.Busy(ctx) }, time.Duration(0)
	if kind == claim.Background {
		quiet = backgroundIdle
	} else if c.WithdrawIf(ctx, idle) {
		return
	}
	a.log.Printf("Staying as the hub while other boards need it. Ctrl-C hands it over to a command that follows them.\n")
	watching, stop := context.WithCancel(ctx)
	defer stop()
	events, err := hub.Watch(watching)
	if err != nil {
		return
	}
	for changed, tick := time.Now(), time.Tick(time.Second); ; {
		select {
		case event, open := <-events:
			if changed = time.Now(); !open {
				return
			} else if event.State == "" {
				continue
			}
		case <-tick:
		}
		if time.Since(changed) >= quiet && c.WithdrawIf(ctx, idle) {
			return
		}
	}
}
