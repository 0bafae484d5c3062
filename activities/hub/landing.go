package hub

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"baton/activities/contract"
	"baton/activities/git"
	"baton/activities/stage"
	"baton/board"
)

// Merge builds a batch on the branch's tip, one commit a task. It moves no ref, so it may be repeated.
func (h *Hub) Merge(ctx context.Context, in contract.QueueInput) (board.Candidate, error) {
	b, repo, err := h.load(ctx, in.Board)
	if err != nil {
		return board.Candidate{}, err
	}
	tip, err := repo.Tip(ctx, b.ID)
	if err != nil {
		return board.Candidate{}, err
	}
	c := board.Candidate{Board: b.ID, From: tip, To: tip}
	var bounced []board.Stage
	for _, t := range in.Queue.Tickets {
		// A ticket comes again if its verdict was lost with a terminated workflow.
		if s, err := h.Store.Stage(ctx, board.StageID{Board: b.ID, Task: t.Task, N: t.N}); err == nil && s.Result != nil && s.Result.Outcome.Kind == board.Passed {
			c.Merged = append(c.Merged, board.Merged{Ticket: t, Commit: s.Result.Outcome.Commit})
			continue
		}
		landing, err := h.landing(ctx, b, t)
		if err != nil {
			return c, err
		}
		switch merged, err := repo.Merge(ctx, c.To, landing); {
		case err != nil:
			return c, err
		case len(merged.Conflicts) > 0 && c.To == c.From:
			c.Conflicted = append(c.Conflicted, t)
			bounced = append(bounced, landStage(b.ID, t, board.Result{Outcome: board.Outcome{Kind: board.Conflicted}, Conflicts: merged.Conflicts, Reason: "in " + strings.Join(merged.Conflicts, ", ")}))
		case len(merged.Conflicts) > 0: // perhaps only with a task that will not land
		case merged.Empty:
			c.Merged = append(c.Merged, board.Merged{Ticket: t})
		default:
			c.Merged, c.To = append(c.Merged, board.Merged{Ticket: t, Commit: merged.Commit}), merged.Commit
		}
	}
	if len(bounced) > 0 {
		if err := h.Store.RecordLandings(ctx, b.ID, bounced, nil); err != nil {
			return c, err
		}
	}
	checks, err := h.owed(ctx, b, repo, c)
	c.Test = len(checks) > 0
	return c, err
}

func landStage(id string, t board.Ticket, result board.Result) board.Stage {
	return board.Stage{StageID: board.StageID{Board: id, Task: t.Task, N: t.N}, Kind: board.StageLand, Work: t.Work, Result: &result}
}

// landing writes a task's commit message from its title and the handoff that told of its work.
func (h *Hub) landing(ctx context.Context, b board.Board, t board.Ticket) (git.Landing, error) {
	spec, err := h.Store.Spec(ctx, b.ID, t.Task)
	stages, unread := h.Store.Stages(ctx, b.ID, t.Task)
	body := ""
	if i := slices.IndexFunc(stages, handedOff); i >= 0 {
		body = board.Clip(stages[i].Result.Handoff.Summary, 4000)
	} else if spec.Run != "" {
		body = "Ran: " + board.Clip(spec.Run, 4000)
	}
	parts := slices.DeleteFunc([]string{spec.Label(), strings.TrimSpace(body), "Baton-Task: " + spec.ID}, func(part string) bool { return part == "" })
	message := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.Join(parts, "\n\n"))
	return git.Landing{Head: t.Work.Head, Message: message + "\n", Author: author(b), AlsoParent: spec.Merge}, errors.Join(err, unread)
}

func handedOff(s board.Stage) bool {
	return s.Result != nil && s.Result.Handoff != nil && s.Result.Outcome.Kind == board.Passed
}

// Advance moves the branch to a candidate by compare-and-swap. Finding it there succeeds.
func (h *Hub) Advance(ctx context.Context, c board.Candidate) error {
	b, repo, err := h.load(ctx, c.Board)
	if err != nil {
		return err
	}
	runs, err := h.trialAt(ctx, b, repo, c.To)
	if err != nil {
		return err
	}
	if err := repo.Advance(ctx, b.ID, c.From, c.To); err != nil {
		return fmt.Errorf("land on %s: %w", b.Branch(), err)
	}
	var landed []board.Stage
	for _, m := range c.Merged {
		landed = append(landed, landStage(b.ID, m.Ticket, board.Result{Outcome: board.Outcome{Kind: board.Passed, Commit: m.Commit}, Runs: runs}))
	}
	h.mirrorSoon(b.ID)
	for { // the tasks have landed, so there is no way on but to store that
		err := h.Store.RecordLandings(ctx, b.ID, landed, &board.Tip{Commit: c.To, Red: failsOn(runs, b.Rules.Check)})
		if err == nil || ctx.Err() != nil {
			return err
		}
		slog.Warn("store a landing", "board", b.ID, "error", err)
		time.Sleep(time.Second)
	}
}

// RecordFate stores the evidence for tickets that did not land. Twice only replaces it.
func (h *Hub) RecordFate(ctx context.Context, fate contract.Fate) error {
	b, repo, err := h.load(ctx, fate.Board)
	for _, t := range fate.Tickets {
		switch {
		case fate.Outcome == board.Asked:
			_, err = h.Ask(ctx, stage.TroubleAsk(board.StageID{Board: fate.Board, Task: t.Task, N: t.N}, fate.Trouble))
		case err == nil:
			err = h.recordFailure(ctx, b, repo, t, fate.Commit)
		}
		if err != nil {
			break
		}
	}
	return err
}

func (h *Hub) recordFailure(ctx context.Context, b board.Board, repo *git.Repo, t board.Ticket, commit string) error {
	runs, err := h.trialAt(ctx, b, repo, commit)
	if err != nil {
		return err
	}
	result := board.Result{Outcome: board.Outcome{Kind: board.MergeFailed}, Runs: runs}
	if failure := stage.Failure(runs); failure != nil {
		result.Reason = failure.Gist()
	}
	return h.Store.RecordLandings(ctx, b.ID, []board.Stage{landStage(b.ID, t, result)}, nil)
}
