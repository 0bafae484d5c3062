package supervisor

import (
	"fmt"
	"slices"
	"sync"
)

// The end of a long output says more than its start.
const (
	headSize = 10_000
	tailSize = 20_000
)

// Clip keeps the start and the end of what is written to it. It is safe for
// concurrent use.
type Clip struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (c *Clip) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(p))
	n := min(len(p), headSize-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if len(c.tail) > 2*tailSize {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-tailSize:]...)
	}
	return len(p), nil
}

// Bytes returns what was kept, with a line in place of what was not.
func (c *Clip) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	lost := c.total - headSize - tailSize
	if lost <= 0 {
		return slices.Concat(c.head, c.tail)
	}
	gap := fmt.Appendf(nil, "\n[... %d bytes left out ...]\n", lost)
	return slices.Concat(c.head, gap, c.tail[len(c.tail)-tailSize:])
}
