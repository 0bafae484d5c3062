package stage

import (
	"context"
	"sync"
)

// turns lets one attempt at a time work on a thing. A new attempt ends the one before it: after
// a laptop has slept, Temporal starts a second while the first is still alive.
type turns struct {
	mu     sync.Mutex
	latest map[string]*turn
}

type turn struct {
	cancel context.CancelFunc
	over   chan struct{}
}

func (t *turns) holder(name string) *turn {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest[name]
}

// take waits for the previous holder of name to stop. The caller must call done.
func (t *turns) take(ctx context.Context, name string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	mine := &turn{cancel, make(chan struct{})}
	t.mu.Lock()
	if t.latest == nil {
		t.latest = map[string]*turn{}
	}
	previous := t.latest[name]
	t.latest[name] = mine
	t.mu.Unlock()
	if previous != nil {
		previous.cancel()
		<-previous.over
	}
	return ctx, func() {
		cancel()
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.latest[name] == mine {
			delete(t.latest, name)
		}
		close(mine.over)
	}
}
