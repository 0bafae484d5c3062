package board

import (
	"slices"
	"strconv"
)

// Order is the part of a person's command that a board's workflow acts on. It holds no text.
type Order struct {
	Action Action   `json:"action"`
	Tasks  []string `json:"tasks,omitempty"`
	Limits Limits   `json:"limits,omitzero"`
	// Amendment is the id under which the added or edited tasks are stored.
	Amendment int64 `json:"amendment,omitempty"`
}

// Allows refuses an order that does not fit the board as it stands.
func (s *Schedule) Allows(o Order) error {
	if s.Closing != "" {
		return Errorf(Conflict, "the board is %s", s.Closing)
	}
	for _, id := range o.Tasks {
		switch n := s.Graph().Node(id); {
		case n == nil && o.Action != ActAdd:
			return Errorf(NotFound, "the board has no task %q", id)
		case n != nil && o.Action == ActAdd:
			return Errorf(Conflict, "the board already has a task %q; use another id, or edit that one", id)
		case n != nil && !n.Takes(o.Action):
			return Errorf(Conflict, "cannot %s task %s: it is %s", o.Action, id, n.condition())
		}
	}
	return nil
}

// Takes reports whether an action fits the task's state.
func (n Node) Takes(a Action) bool {
	if n.State.Final() || n.Stopping != "" {
		return false
	}
	switch a {
	case ActRetry:
		return n.State == Failed
	case ActApprove, ActDeny:
		return n.State == NeedsYou
	case ActEdit:
		return !n.Live && !Leads(n.ID)
	case ActTell:
		return n.State != Landing
	}
	return a == ActSkip || a == ActCancel
}

func (n Node) condition() string {
	switch {
	case n.Stopping != "":
		return "being stopped"
	case n.State == Waiting && n.Live:
		return "under way"
	case n.State == NeedsYou:
		return "waiting for your answer"
	}
	return string(n.State)
}

// Obey carries out an order that Allows, and returns the live tasks that must be told to stop.
func (s *Schedule) Obey(o Order) (stop []Node) {
	s.Limits = s.Limits.With(o.Limits)
	switch o.Action {
	case ActPause:
		s.Pause = PausedByUser
	case ActResume:
		s.Pause = ""
	case ActRetry, ActApprove, ActDeny:
		for _, id := range o.Tasks {
			s.set(s.Graph().Node(id), Waiting)
		}
	case ActSkip:
		return s.stop(o.Tasks, Skipped)
	case ActCancel:
		if len(o.Tasks) > 0 {
			return s.stop(o.Tasks, Cancelled)
		}
		s.Closing, s.Pause = Cancelled, ""
		for _, n := range s.Nodes {
			o.Tasks = append(o.Tasks, n.ID)
		}
		return s.stop(o.Tasks, Cancelled)
	}
	return nil
}

func (s *Schedule) stop(ids []string, state State) (live []Node) {
	for _, id := range ids {
		switch n := s.Graph().Node(id); {
		case n == nil || !n.Takes(ActCancel):
		case n.Live:
			n.Stopping = state
			s.set(n, n.State)
			live = append(live, *n)
		default:
			s.set(n, state)
			s.Wakes.News = !Leads(id)
		}
	}
	return live
}

// Amendment is a stored change to a board's tasks, as scheduling sees it.
type Amendment struct {
	Nodes []Node   `json:"nodes,omitempty"`
	Drop  []string `json:"drop,omitempty"`
	// Retry starts the failed tasks among Nodes again.
	Retry bool `json:"retry,omitempty"`
}

// Amend adds and replaces tasks. None of those that it replaces or drops may be live.
func (s *Schedule) Amend(a Amendment) {
	known := s.Graph()
	var added []Node
	for _, change := range a.Nodes {
		n := known.Node(change.ID)
		if n == nil {
			added = append(added, change)
			continue
		}
		n.Needs, n.Touches = change.Needs, change.Touches
		if a.Retry && n.State == Failed {
			s.set(n, Waiting)
		}
	}
	s.Nodes, s.graph = slices.Concat(s.Nodes, added), nil
	s.stop(a.Drop, Cancelled)
}

func (s *Schedule) wake(prefix string, count int) {
	id := prefix + strconv.Itoa(count)
	s.Amend(Amendment{Nodes: []Node{{ID: id}}})
	s.set(s.Graph().Node(id), Waiting)
	s.Wakes.News = false
}
