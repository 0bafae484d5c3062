package hub

import (
	"context"
	"slices"
	"sync"

	"baton/board"
)

// feed passes events to whoever watches. Sending never waits for a reader.
type feed struct {
	mu       sync.Mutex
	watchers map[*watcher]bool
	closed   bool
}

// watcher holds each event once until its reader takes it.
type watcher struct {
	queue  []board.Event
	queued map[board.Event]bool
	wake   chan struct{}
}

// Watch sends events until ctx ends or the hub stops.
func (h *Hub) Watch(ctx context.Context) (<-chan board.Event, error) {
	f, w := &h.feed, &watcher{queued: map[board.Event]bool{}, wake: make(chan struct{}, 1)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchers == nil {
		f.watchers = map[*watcher]bool{}
	}
	f.watchers[w] = true
	events := make(chan board.Event)
	go func() {
		defer close(events)
		defer f.forget(w)
		f.relay(ctx, w, events)
	}()
	return events, nil
}

func (f *feed) relay(ctx context.Context, w *watcher, events chan<- board.Event) {
	for {
		f.mu.Lock()
		batch, closed := slices.Clone(w.queue), f.closed
		w.queue = w.queue[:0]
		clear(w.queued)
		f.mu.Unlock()
		for _, e := range batch {
			select {
			case events <- e:
			case <-ctx.Done():
				return
			}
		}
		if closed {
			return
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
			return
		}
	}
}

func (f *feed) forget(w *watcher) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watchers, w)
}

func (f *feed) send(events ...board.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for w := range f.watchers {
		for _, e := range events {
			if !w.queued[e] {
				w.queued[e], w.queue = true, append(w.queue, e)
			}
		}
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

func (f *feed) close() {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.send()
}
