package board

// State is where a task stands.
type State string

// The states of a task.
const (
	Waiting   State = "waiting"
	Running   State = "running"
	Landing   State = "landing"
	NeedsYou  State = "needs_you"
	Failed    State = "failed"
	Blocked   State = "blocked" // never stored: it follows from the states of a task's needs
	Done      State = "done"
	Skipped   State = "skipped"
	Cancelled State = "cancelled"
)

// The states that only a board has. It also uses Running, NeedsYou, Done and Cancelled.
const (
	Planning State = "planning"
	Paused   State = "paused"
)

// Final reports whether nothing follows this state.
func (s State) Final() bool { return s == Done || s == Skipped || s == Cancelled }

// Releases reports whether a task in this state lets its dependents start.
func (s State) Releases() bool { return s == Done || s == Skipped }

// Moving reports whether a board in this state gets on without a person.
func (s State) Moving() bool { return s == Running || s == Planning }

// Words is the state as a person reads it.
func (s State) Words() string {
	if s == NeedsYou {
		return "needs you"
	}
	return string(s)
}
