package board

import (
	"cmp"
	"maps"
	"slices"
)

// Schedule is a board's whole state as its workflow holds it.
type Schedule struct {
	Status
	Led bool `json:"led,omitempty"`
	// Closing is the final state that the board takes once no task is live.
	Closing State  `json:"closing,omitempty"`
	Nodes   []Node `json:"nodes"`

	graph   *Graph
	changed map[string]bool
}

// Graph links the nodes. They were validated when they were stored.
func (s *Schedule) Graph() *Graph {
	if s.graph == nil {
		graph, problem := NewGraph(s.Nodes)
		if problem != nil {
			panic(problem)
		}
		s.graph = graph
	}
	return s.graph
}

func (s *Schedule) set(n *Node, state State) {
	if s.changed == nil {
		s.changed = map[string]bool{}
	}
	n.State, s.changed[n.ID] = state, true
}

// Changes returns the nodes that have changed since it was last called.
func (s *Schedule) Changes() []Node {
	nodes := make([]Node, 0, len(s.changed))
	for _, id := range slices.Sorted(maps.Keys(s.changed)) {
		nodes = append(nodes, *s.Graph().Node(id))
	}
	clear(s.changed)
	return nodes
}

// Next gives the free slots to tasks. Those in start need a workflow; those in resume have one.
func (s *Schedule) Next() (start, resume []Node) {
	free := s.Limits.Parallel
	var held, reserved []string // by tasks under way; and by those that are waiting to go on
	for _, n := range s.Nodes {
		if n.State == Running {
			free--
		}
		if n.Active() {
			held = append(held, n.Touches...)
		} else if n.Live {
			reserved = append(reserved, n.Touches...)
		}
	}
	if s.Pause != "" || s.Closing != "" || free <= 0 {
		return nil, nil
	}
	for _, c := range s.candidates() {
		n := &s.Nodes[c.index]
		if free == 0 {
			break
		}
		if c.ready && (Overlap(n.Touches, held) != "" || !n.Live && Overlap(n.Touches, reserved) != "") {
			continue
		}
		if free--; !c.ready {
			continue // the slot stays free for it
		}
		s.set(n, Running)
		held = append(held, n.Touches...)
		if n.Live {
			resume = append(resume, *n)
		} else {
			n.Attempt, n.Live = n.Attempt+1, true
			start = append(start, *n)
		}
	}
	return start, resume
}

type candidate struct {
	index, priority int
	ready           bool // else it will be, once what is in the merge queue has landed
}

// candidates are the tasks that want a slot: first those that have had one, then by the longest
// remaining path. A task whose needs are landing counts too, or lesser work would take the
// slot that the critical path is about to need.
func (s *Schedule) candidates() []candidate {
	g, leading := s.Graph(), s.leading()
	ranks := g.Ranks()
	var found []candidate
	for i, n := range s.Nodes {
		if n.State != Waiting || n.Stopping != "" || leading && !Leads(n.ID) {
			continue
		}
		c, soon := candidate{index: i, priority: 2 * ranks[i], ready: true}, true
		for _, j := range g.needs[i] {
			released := s.Nodes[j].State.Releases()
			c.ready, soon = c.ready && released, soon && (released || s.Nodes[j].State == Landing)
		}
		if c.ready {
			c.priority++
		}
		if n.Live {
			c.priority += 2 * (len(s.Nodes) + 1)
		}
		if soon {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.priority, a.priority) })
	return found
}

// leading reports whether the orchestrator is at work. Nothing else starts meanwhile, since it
// may be about to change the tasks.
func (s *Schedule) leading() bool {
	return slices.ContainsFunc(s.Nodes, func(n Node) bool {
		return Leads(n.ID) && !n.State.Final() && (n.State != Failed || n.ID == PlanTask)
	})
}

// Update is what a task's workflow tells its board: it has left its slot, or has ended.
type Update struct {
	Task    string `json:"task"`
	Attempt int    `json:"attempt"`
	State   State  `json:"state"` // Waiting asks for a slot again
	Pause   Pause  `json:"pause,omitempty"`
}

// Hear takes in an update, unless it is from a workflow that the board has given up on.
func (s *Schedule) Hear(u Update) (heard bool) {
	n := s.Graph().Node(u.Task)
	if n == nil || !n.Live || n.Attempt != u.Attempt {
		return false
	}
	s.Pause = cmp.Or(s.Pause, u.Pause)
	if u.State.Final() || u.State == Failed {
		if u.State != Done { // what has landed is done, whatever came after
			u.State = cmp.Or(n.Stopping, u.State)
		}
		n.Live, n.Stopping = false, ""
		s.Wakes.News = !Leads(n.ID)
	}
	s.set(n, u.State)
	return true
}

// Lose notes that a task's workflow is gone. A new one will go on from the same stage.
func (s *Schedule) Lose(task string, attempt int) {
	if n := s.Graph().Node(task); n != nil && n.Live && n.Attempt == attempt {
		s.set(n, cmp.Or(n.Stopping, Waiting))
		n.Live, n.Stopping = false, ""
	}
}

// Live lists the tasks that have an open workflow.
func (s *Schedule) Live() []Node {
	var live []Node
	for _, n := range s.Nodes {
		if n.Live {
			live = append(live, n)
		}
	}
	return live
}

// Idle reports whether no task is live, on a board that is free to start one. Ask after Next.
func (s *Schedule) Idle() bool {
	return s.Pause == "" && s.Closing == "" && !slices.ContainsFunc(s.Nodes, func(n Node) bool { return n.Live })
}

// Conclude decides what becomes of an idle board: it wakes the orchestrator, closes, or is left
// for a person. red says whether the check fails at the branch's tip.
func (s *Schedule) Conclude(red bool) {
	short, leadFailed := red, false
	for _, n := range s.Nodes {
		short = short || !n.State.Final()
		leadFailed = leadFailed || Leads(n.ID) && !n.State.Final()
	}
	wake := s.Led && s.Wakes.News && !leadFailed
	switch {
	case short && wake && s.Wakes.Replans < MaxWakes:
		s.Wakes.Replans++
		s.wake(replanPrefix, s.Wakes.Replans)
	case !short && wake && s.Wakes.Validations < MaxWakes:
		s.Wakes.Validations++
		s.wake(validatePrefix, s.Wakes.Validations)
	case !short:
		s.Closing = Done
	}
}

// Settle works out the state of a board that is still open.
func (s *Schedule) Settle() {
	active := func(n Node) bool { return n.Active() || n.Stopping != "" }
	switch i := slices.IndexFunc(s.Nodes, active); {
	case s.Closing != "":
		s.State = Running
	case s.Pause != "":
		s.State = Paused
	case i < 0:
		s.State = NeedsYou
	case s.Nodes[i].ID == PlanTask:
		s.State = Planning
	default:
		s.State = Running
	}
}
