package git

import (
	"context"
	"errors"
	"slices"
)

// Prepared is the approved part of a plan, ready for Accept.
type Prepared struct {
	Board, Branch string
	Onto, Tip     string // the user's tip and the board's, as planned
	Commit, Tree  string // in the hub: Work{Onto, Commit} can be checked out and tested
	Changes       []Change
	// Record is empty when all of the board is taken, and Accept then makes a merge, which keeps
	// the tasks' commits. Otherwise it notes what has been taken, for the next accept.
	Record string
}

// PrepareAccept builds the tree that the approved files, or folders, would give. It takes the plan
// that the user saw, so that a task which lands meanwhile is not accepted unread.
func (r *Repo) PrepareAccept(ctx context.Context, plan AcceptPlan, approved []string) (p Prepared, err error) {
	defer wrap(&err, "prepare the accepted files")
	if plan.base == (acceptBase{}) {
		return p, errors.New("the plan must be the value that PlanAccept returned, not a decoded copy")
	}
	p = Prepared{Board: plan.Board, Branch: plan.Branch, Onto: plan.Onto, Tip: plan.Tip}
	if p.Changes, err = plan.choose(approved); err != nil {
		return p, err
	}
	if p.Tree, err = r.apply(ctx, p.Onto, p.Changes); err != nil {
		return p, err
	}
	if p.Commit, err = r.workOn(ctx, p.Onto, p.Tree); err != nil {
		return p, err
	}
	taken := pathSet(p.Changes)
	if err := r.refuseExtras(ctx, p, taken); err != nil {
		return p, err
	}
	// A merge would make the stand-in for an empty repository part of the user's history.
	if len(p.Changes) < len(plan.Changes) || len(plan.Conflicts) > 0 || plan.base.parted == EmptyCommit {
		p.Record, err = r.recordAccepted(ctx, plan, taken)
	}
	return p, err
}

func pathSet(changes []Change) map[string]bool {
	set := map[string]bool{}
	for _, c := range changes {
		for _, path := range c.paths() {
			set[path] = true
		}
	}
	return set
}

// choose returns the approved changes, unless something stands in their way.
func (p AcceptPlan) choose(approved []string) ([]Change, error) {
	offered, exact := pathSet(p.Changes), map[string]bool{}
	var folders []string
	for _, name := range approved {
		name, err := inside(name)
		switch {
		case err != nil:
			return nil, err
		case offered[name]:
			exact[name] = true
		case slices.ContainsFunc(p.Conflicts, func(path string) bool { return Change{Path: path}.under(name) }):
			return nil, refuse("%q has changes that conflict with yours: run `baton sync %s` to have them merged, or leave it out", name, p.Board)
		case slices.ContainsFunc(p.Changes, func(c Change) bool { return c.under(name) }):
			folders = append(folders, name)
		default:
			return nil, refuse("accepting would not change %q: name a path from the repository's root", name)
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(p.Changes), func(c Change) bool { return !exact[c.Path] && !exact[c.OldPath] && !c.under(folders...) })
	if len(chosen) == 0 {
		return nil, refuse("no file was approved, so there is nothing to accept")
	}
	taken := pathSet(chosen)
	return chosen, refuseObstacles(slices.DeleteFunc(slices.Clone(p.InTheWay), func(o Obstacle) bool { return !taken[o.Change] }))
}

// refuseExtras catches an approved file that would displace a file or folder whose deletion was not approved.
func (r *Repo) refuseExtras(ctx context.Context, p Prepared, taken map[string]bool) error {
	actual, err := r.Changes(ctx, p.Onto, p.Commit)
	for path := range pathSet(actual) {
		if !taken[path] {
			return refuse("an approved file takes the place of %q: approve its deletion too, or neither", path)
		}
	}
	return err
}

func (r *Repo) recordAccepted(ctx context.Context, plan AcceptPlan, taken map[string]bool) (string, error) {
	changes, err := r.Changes(ctx, plan.base.commit, plan.Tip)
	if err != nil {
		return "", err
	}
	tree, err := r.Tree(ctx, plan.base.commit)
	if err != nil {
		return "", err
	}
	after, _ := entries(changes)
	if tree, err = r.editTree(ctx, tree, slices.DeleteFunc(after, func(e entry) bool { return !taken[e.path] })); err != nil {
		return "", err
	}
	id, err := r.writeCommit(newCommit{tree: tree, parents: []string{plan.base.parted}, message: "Accepted so far"})
	if err != nil {
		return "", err
	}
	return id, r.writeRef(acceptedRefs+escape(plan.Board)+"/"+id, id)
}
