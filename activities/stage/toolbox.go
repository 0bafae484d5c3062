package stage

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"baton/activities/tools"
	"baton/board"
)

// box gives the worker its tools. The gate decides which of them it is offered.
func (c *conversation) box(root *os.Root) *tools.Box {
	ending := tools.Ending{Ask: c.ask, Unread: c.unread, Doubt: c.doubt}
	all := append(tools.Files{Root: root, Tracked: c.tracked, MayRead: c.gate.MayRead}.Tools(),
		tools.Shell(c.shell),
		tools.History(c.repo, c.work.Base),
		tools.Todo(),
		c.issues(root),
		c.spawn(root),
		c.debate(root),
		tools.ReadHandoff(func(ctx context.Context, task string) (string, error) { return c.hub.ReadHandoff(ctx, c.a.Board, task) }),
		tools.Delegate(c.vet),
		ending.Review(),
		ending.Handoff(),
	)
	all = append(all, c.knowledge()...)
	return &tools.Box{Gate: c.gate, Tools: append(all, c.selfTools()...), Journal: c.journal, Ask: c.ask, Save: c.save, Restored: !c.space.Resumed, Secrets: c.machine.Secrets}
}

// save commits the workspace after a call, so that files and journal agree wherever the stage goes on.
func (c *conversation) save(ctx context.Context, result *board.Entry) error {
	if !c.gate.Writes() {
		return nil
	}
	before := c.work.Head
	c.touched = true
	if err := c.snapshot(ctx); err != nil {
		return err
	}
	if result.Head, result.Changed = c.work.Head, c.work.Head != before; c.unsaved != "" {
		result.Text += "\n(" + string(c.unsaved) + ")"
	}
	return nil
}

// listing is the files of one commit.
type listing struct {
	head  string
	files []string
}

func (c *conversation) tracked(ctx context.Context) ([]string, error) {
	if c.listed.head != c.work.Head {
		blobs, err := c.repo.List(ctx, c.work.Head)
		if err != nil {
			return nil, err
		}
		c.listed = listing{c.work.Head, make([]string, len(blobs))}
		for i, blob := range blobs {
			c.listed.files[i] = blob.Path
		}
	}
	return c.listed.files, nil
}

// hears reports whether the user's messages are for this worker: a reviewer could not act on them.
func (c *conversation) hears() bool { return !c.gate.SubAgent && c.a.Stage.Kind == board.StageWork }

func (c *conversation) unread(ctx context.Context) (bool, error) {
	admission, err := c.hub.Admit(ctx, c.a.Claim)
	return len(admission.Messages) > 0 && c.hears(), err
}

// delegated is all that the stage has delegated, or nil.
func (c *conversation) delegated() *board.Delegation {
	last, _ := c.journal.Last(func(e board.Entry) bool { return e.Delegation != nil })
	return last.Delegation
}

func (c *conversation) vet(ctx context.Context, next board.Delegation) (board.Delegation, error) {
	if c.gate.Unsandboxed && slices.ContainsFunc(next.Tasks, func(t board.Task) bool { return t.Check != "" }) {
		return next, tools.Mistake("This machine has no sandbox, so no command of yours may run unasked. Leave the tasks' checks out.")
	}
	var soFar board.Delegation
	if d := c.delegated(); d != nil {
		soFar = *d
	}
	return c.hub.Vet(ctx, c.a.Board, soFar, next)
}

// doubt holds a handoff against what the workspace really holds.
func (c *conversation) doubt(ctx context.Context, h board.Handoff) (string, error) {
	switch {
	case h.Outcome == board.ClaimFailed:
		return "", nil
	case c.a.Task.ID == board.PlanTask && h.Outcome == board.ClaimDone && c.delegated() == nil:
		return "No task has been delegated. Call delegate_tasks first; if the goal is already met, hand off with no_change.", nil
	case c.a.Stage.Kind != board.StageWork || !c.gate.Modes[len(c.gate.Modes)-1].Writes():
		return "", nil
	}
	if c.touched && c.space.Resumed { // the last snapshot was another process's, and what it left out is not known
		if err := c.snapshot(ctx); err != nil {
			return "", err
		}
	}
	switch {
	case c.unsaved != "":
		return string(c.unsaved), nil
	case h.Outcome == board.ClaimDone && c.work.Empty():
		return "The task has changed no file, so it is not done. Make the change; or hand off with no_change and the reason, or with failed.", nil
	}
	return c.doubtDiff(ctx)
}

// doubtDiff holds the task's whole diff to its mode, so that the shell is no way round it.
func (c *conversation) doubtDiff(ctx context.Context) (string, error) {
	if len(c.a.Stage.Conflicts) > 0 {
		left, err := c.repo.Unresolved(ctx, c.work.Head, c.a.Stage.Conflicts)
		if err != nil || len(left) > 0 {
			return "These conflicts are not resolved yet: " + few(left) + ".", err
		}
	}
	diff, err := c.repo.Diff(ctx, c.work.Base, c.work.Head, PatchLimit)
	var forbidden []string
	for _, change := range diff.Changes {
		if !c.gate.MayEdit(change.Path) || change.OldPath != "" && !c.gate.MayEdit(change.OldPath) {
			forbidden = append(forbidden, change.Path)
		}
	}
	if err != nil || len(forbidden) == 0 {
		return "", err
	}
	return "Your mode may not change " + few(forbidden) + ". Put these back as they were, then hand off again.", nil
}

// PatchLimit is how much of a task's patch Baton reads.
const PatchLimit = 4 << 20

func few(paths []string) string {
	if len(paths) > 20 {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:20], ", "), len(paths)-20)
	}
	return strings.Join(paths, ", ")
}
