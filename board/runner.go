package board

import "time"

// FleetEvents stands for the board in the events of runners. No board's id starts as it does.
const FleetEvents = "_runners"

// Presence is what a runner tells its hub every second.
type Presence struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Sandbox  string `json:"sandbox"`
	Slots    int    `json:"slots"`
	Draining bool   `json:"draining,omitempty"`
	// Leases name the workspaces that it holds: BOARD/TASK/N for a stage, BOARD//... for a trial.
	Leases []string `json:"leases,omitempty"`
}

// Runner is a runner as its hub last saw it.
type Runner struct {
	Presence
	Token  string    `json:"token,omitempty"` // the name of the one that it came with
	Seen   time.Time `json:"seen"`
	Online bool      `json:"online"`
}

// RunnerToken lets runners work for a hub, and do nothing else.
type RunnerToken struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	// Secret is set only when the token has just been made: the hub keeps a digest of it.
	Secret string `json:"secret,omitempty"`
}

// Fleet is the machines that work for a hub.
type Fleet struct {
	// Temporal is the address of the outside cluster. Runners need one, so with "" there are none.
	Temporal string        `json:"temporal,omitempty"`
	Runners  []Runner      `json:"runners"`
	Tokens   []RunnerToken `json:"tokens"`
}

// Condition is offline, draining or online.
func (r Runner) Condition() string {
	switch {
	case !r.Online:
		return "offline"
	case r.Draining:
		return "draining"
	}
	return "online"
}
