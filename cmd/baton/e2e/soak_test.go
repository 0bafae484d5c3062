package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

var kills = flag.Int("kills", 8, "how many times the soak kills a command")

// soak is what the boards of one soak add up to.
type soak struct {
	random                           *rand.Rand
	boards, kills, interrupts, extra int
	replies                          int
	resumes                          []time.Duration
}

// TestSoak runs plans and goals in turn, and ends each command at a random moment. Moments are
// counted in commits, so that a slow machine gets as far between two as a fast one.
func TestSoak(t *testing.T) {
	t.Parallel()
	s := &soak{random: rand.New(rand.NewPCG(*seed, 1))}
	plans, want := []string{mixedJob, ""}, map[string]ending{}
	for ; s.kills < *kills && !t.Failed(); s.boards++ {
		plan := plans[s.boards%len(plans)]
		t.Run(fmt.Sprint(s.boards), func(t *testing.T) {
			if _, known := want[plan]; !known {
				calm := newOrdeal(serial{t}, thorough, plan)
				calm.ok(calm.next()...)
				want[plan] = calm.ending()
			}
			assert.Equal(t, want[plan], s.run(serial{t}, plan))
		})
	}
	t.Logf("%d kills and %d interrupts on %d boards; %d replies stored, and %d calls cut off and made again", s.kills, s.interrupts, s.boards, s.replies, s.extra)
	if n := len(s.resumes); n > 0 {
		slices.Sort(s.resumes)
		t.Logf("from `baton resume` to a model call, over %d kills that cut one off: median %v, 95%% %v, longest %v", n, s.resumes[n/2], s.resumes[n*95/100], s.resumes[n-1])
	}
}

// serial keeps newWorld from making a test parallel.
type serial struct{ testing.TB }

func (s *soak) run(t testing.TB, plan string) ending {
	var cutOff atomic.Bool
	var firstCall atomic.Pointer[time.Time]
	o := newOrdeal(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		firstCall.CompareAndSwap(nil, new(time.Now()))
		select {
		case <-time.After(30 * time.Millisecond): // so that some kills find a call in flight
		case <-ctx.Done():
			cutOff.Store(true)
		}
		return thorough(ctx, r)
	}, plan)
	for done := false; !done; {
		command, d, timed := o.next(), s.doom(), cutOff.Swap(false)
		firstCall.Store(nil)
		started := time.Now()
		r := o.doomed(d, command...).wait()
		o.audit()
		if first := firstCall.Load(); timed && first != nil {
			s.resumes = append(s.resumes, first.Sub(started))
		}
		v, _ := o.tryView("x")
		switch done = r.code == 0; {
		case done:
		case d.signal == syscall.SIGINT && v.State != board.NeedsYou && v.State != board.Paused:
			s.interrupts++
		default:
			require.Equal(t, -1, r.code, "the command stopped short by itself")
			s.kills++
		}
	}
	e := o.ending()
	s.replies, s.extra = s.replies+e.Calls, s.extra+len(o.model.Requests())-e.Calls
	return e
}

func (s *soak) doom() doom {
	d := doom{at: ".db", n: 1 + s.random.Int64N(80), delay: time.Duration(1 + s.random.Int64N(int64(10*time.Millisecond)))}
	if s.kills >= *kills {
		d.n = 0
	} else if s.random.IntN(8) == 0 {
		d.signal = syscall.SIGINT
	}
	return d
}

// BenchmarkResume times `baton resume`, after kill -9, until all four workers have called the model again.
func BenchmarkResume(b *testing.B) {
	calls := make(chan struct{}, 4)
	w := newWorld(b, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Turn() == 1 {
			calls <- struct{}{}
			<-ctx.Done()
		}
		return diligent(ctx, r)
	})
	life := func(args ...string) {
		p := w.start(args...)
		for range cap(calls) {
			<-calls
		}
		p.kill()
	}
	life("run", w.plan("tasks: [{id: a, title: A}, {id: b, title: B}, {id: c, title: C}, {id: d, title: D}]"))
	for b.Loop() {
		life("resume")
	}
}
