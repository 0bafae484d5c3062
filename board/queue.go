package board

import "slices"

// MaxBatch is the most tasks that the merge queue tests together.
const MaxBatch = 8

// Ticket is a task's place in the merge queue.
type Ticket struct {
	Task    string `json:"task"`
	Attempt int    `json:"attempt"`
	N       int    `json:"n"` // of its land stage
	Work    Work   `json:"work"`
	Red     bool   `json:"red,omitempty"`
	// Urgent tasks have conflicted twice, and go first.
	Urgent bool `json:"urgent,omitempty"`
	// Suspect tickets were in the last batch that failed, and have not been cleared.
	Suspect bool `json:"suspect,omitempty"`
}

// Queue is the merge queue's policy. A batch stays in the queue until its fate is known.
type Queue struct {
	Tickets []Ticket `json:"tickets,omitempty"`
	// Shrunk is how many times the batch size is halved. A failure adds one and a pass takes one away.
	Shrunk int `json:"shrunk,omitempty"`
}

// Add puts a ticket in line, in place of any that its task has.
func (q *Queue) Add(t Ticket) {
	q.Remove(t.Task)
	at := slices.IndexFunc(q.Tickets, func(other Ticket) bool { return t.Urgent && !other.Urgent })
	if at < 0 {
		at = len(q.Tickets)
	}
	q.Tickets = slices.Insert(q.Tickets, at, t)
}

// Remove takes a task's ticket out of line.
func (q *Queue) Remove(task string) {
	q.Tickets = slices.DeleteFunc(q.Tickets, func(t Ticket) bool { return t.Task == task })
}

// Batch is the tickets to test next.
//
//	the first in line is   the batch is
//	red                    that ticket alone, so that its failing check excuses no other
//	a suspect              the first half of the suspects
//	anything else          the line up to the next such ticket, within the batch size
func (q *Queue) Batch() []Ticket {
	if len(q.Tickets) == 0 {
		return nil
	}
	first := q.Tickets[0]
	size := slices.IndexFunc(q.Tickets, func(t Ticket) bool { return t.Red || t.Suspect != first.Suspect })
	if size < 0 {
		size = len(q.Tickets)
	}
	if first.Suspect {
		size /= 2
	} else {
		size = min(size, MaxBatch>>q.Shrunk)
	}
	return slices.Clone(q.Tickets[:max(1, size)])
}

// Pass notes that these tickets have landed.
func (q *Queue) Pass(batch []Ticket) {
	for _, t := range batch {
		q.Remove(t.Task)
	}
	q.Shrunk = max(0, q.Shrunk-1)
}

// Fail notes that these tickets fail the check together. One that fails alone is the culprit,
// and leaves the queue.
func (q *Queue) Fail(batch []Ticket) (culprit bool) {
	culprit = len(batch) == 1
	if culprit {
		q.Remove(batch[0].Task)
	} else if !batch[0].Suspect {
		q.Shrunk = min(q.Shrunk+1, 3)
	}
	for i, t := range q.Tickets {
		q.Tickets[i].Suspect = slices.ContainsFunc(batch, func(b Ticket) bool { return b.Task == t.Task })
	}
	return culprit
}

// Candidate is a batch merged onto the branch's tip. The branch has not moved yet.
type Candidate struct {
	Board string `json:"board"`
	From  string `json:"from"`
	To    string `json:"to"`
	// Merged have a commit each, in order, unless the branch already holds their change.
	// A ticket that conflicts only with the others is in neither list, and waits for the next batch.
	Merged     []Merged `json:"merged,omitempty"`
	Conflicted []Ticket `json:"conflicted,omitempty"`
	// Test is set if some check must run on To.
	Test bool `json:"test,omitempty"`
}

// Merged is a ticket with its commit.
type Merged struct {
	Ticket
	Commit string `json:"commit,omitempty"`
}

// Tickets are those that would land.
func (c Candidate) Tickets() []Ticket {
	tickets := make([]Ticket, len(c.Merged))
	for i, m := range c.Merged {
		tickets[i] = m.Ticket
	}
	return tickets
}
