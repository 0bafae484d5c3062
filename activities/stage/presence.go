package stage

import (
	"context"
	"errors"
	"slices"

	"baton/board"
)

// Identity is who is calling the hub. The zero value is the runner in the hub's own process.
type Identity struct{ Runner, Token string }

type callerKey struct{}

// WithCaller marks calls to the hub as a runner's.
func WithCaller(ctx context.Context, who Identity) context.Context {
	return context.WithValue(ctx, callerKey{}, who)
}

// Caller is the runner that a call to the hub came from.
func Caller(ctx context.Context) Identity {
	who, _ := ctx.Value(callerKey{}).(Identity)
	return who
}

// Tidy is the hub's answer to a runner's presence.
type Tidy struct {
	// Stale leases are of stages that have ended, or that another runner has taken over.
	Stale []string `json:"stale,omitempty"`
	// Projects have open boards. The workspaces of others can go, unless some board is Starting.
	Projects []string `json:"projects,omitempty"`
	Starting bool     `json:"starting,omitempty"`
}

// CheckIn tells the hub what this runner holds, and lets go of what the hub says is not its to
// keep. That is how a cancel reaches a runner at once, and how one that was cut off stops.
func (r *Runner) CheckIn(ctx context.Context, p board.Presence) error {
	ids, err := r.Projects.IDs()
	if err != nil {
		return err
	}
	projects, turns := map[string]string{}, map[string]*turn{} // by lease
	for _, id := range ids {
		project, err := r.Projects.Open(ctx, id)
		if err != nil {
			return err
		}
		for _, lease := range slices.Concat(project.Tasks.Leases(), project.Queue.Leases()) {
			p.Leases, projects[lease], turns[lease] = append(p.Leases, lease), id, r.turns.holder(lease)
		}
	}
	p.Sandbox = r.Sandbox.Kind()
	tidy, err := r.Hub.Hello(ctx, p)
	if err != nil {
		return err
	}
	for _, lease := range tidy.Stale {
		if r.turns.holder(lease) == turns[lease] { // else it has been given the stage again since
			err = errors.Join(err, r.abandon(ctx, projects[lease], lease))
		}
	}
	for _, id := range ids {
		if !tidy.Starting && !slices.Contains(tidy.Projects, id) {
			err = errors.Join(err, r.trim(ctx, id))
		}
	}
	return err
}

func (r *Runner) abandon(ctx context.Context, projectID, lease string) error {
	_, done := r.turns.take(ctx, lease)
	defer done()
	return r.forget(ctx, projectID, lease)
}

// keepTenure discards a stage's workspace if another runner has had the stage since it was last used.
func (r *Runner) keepTenure(ctx context.Context, a Assignment) error {
	lease := a.Claim.String()
	if before, held := r.tenures.Load(lease); held && before != a.Claim.Tenure {
		if err := r.forget(ctx, a.Project, lease); err != nil {
			return err
		}
	}
	r.tenures.Store(lease, a.Claim.Tenure)
	return nil
}

// forget ends one stage's commands and its lease.
func (r *Runner) forget(ctx context.Context, projectID, lease string) error {
	r.tenures.Delete(lease)
	return r.sweep(ctx, projectID, func(name string) bool { return name == lease })
}

// Leave ends whatever still runs here, for a runner that is going for good. Other runners take its stages.
func (r *Runner) Leave(ctx context.Context) error {
	ids, err := r.Projects.IDs()
	for _, id := range ids {
		err = errors.Join(err, r.Sweep(ctx, id, func(string) bool { return false }, false))
	}
	return err
}
