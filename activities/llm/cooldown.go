package llm

import (
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = time.Minute
	// maxRetryAfter bounds the harm of a wrong header: after this long, ask again.
	maxRetryAfter = 15 * time.Minute
	// stagger spreads out the callers who waited: the nth resumes √n times this after the first.
	stagger = 250 * time.Millisecond
)

// Cooldown keeps every caller away from a provider that is in trouble. The zero value is ready to use.
type Cooldown struct {
	mu      sync.Mutex
	since   time.Time // when the latest strike was counted
	until   time.Time
	cause   string
	strikes int // failed rounds since the last success
	queued  int // callers waiting for until
}

// fail records an attempt's trouble. Attempts that were in flight together count as one strike.
func (c *Cooldown) fail(started time.Time, t *Trouble) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, wait := time.Now(), min(t.RetryAfter, maxRetryAfter)
	if !started.Before(c.since) {
		c.strikes++
		c.since, c.queued, wait = now, 0, max(wait, backoff(c.strikes))
	}
	if until := now.Add(wait); until.After(c.until) {
		c.until, c.cause = until, t.Cause
	}
}

func (c *Cooldown) succeed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strikes = 0
}

func (c *Cooldown) state() (until time.Time, cause string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.until, c.cause
}

// queue gives a waiting caller its own moment to resume.
func (c *Cooldown) queue() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !time.Now().Before(c.until) {
		return c.until
	}
	c.queued++
	return c.until.Add(time.Duration(math.Sqrt(float64(c.queued-1)) * float64(stagger)))
}

// backoff doubles with each failure, less up to a quarter at random.
func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<min(failures-1, 10), maxBackoff)
	return wait - rand.N(wait/4)
}
