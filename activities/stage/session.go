package stage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"baton/activities/git"
	"baton/board"
)

// session is one attempt at one stage.
type session struct {
	*place
	a    Assignment
	hub  Hub
	repo *git.Repo
	work board.Work // as last saved
	// unsaved is why some file is missing from the last snapshot.
	unsaved git.Refusal
}

// Saved is the stage's work as of the last call in its journal.
func (a Assignment) Saved() board.Work {
	for _, e := range slices.Backward(a.Entries) {
		if e.Head != "" {
			return board.Work{Base: a.Stage.Work.Base, Head: e.Head}
		}
	}
	return a.Stage.Work
}

func (r *Runner) open(ctx context.Context, a Assignment) (*session, error) {
	project, err := r.Projects.Open(ctx, a.Project)
	if err != nil {
		return nil, err
	}
	if err := r.keepTenure(ctx, a); err != nil {
		return nil, err
	}
	s := &session{a: a, hub: r.Hub, repo: project.Repo, work: a.Saved()}
	if s.place, err = r.lease(ctx, a.Site, project.Tasks, a.Claim.String(), s.work); err != nil {
		return nil, err
	}
	s.show = func(output string) { r.Hub.Show(a.Claim.StageID, Sight{Text: output}) }
	return s, nil
}

func (s *session) perform(ctx context.Context) (result board.Result, err error) {
	switch {
	case s.a.Stage.Kind == board.StageCheck:
		result, err = s.runChecks(ctx)
	case s.a.Stage.Mode == "":
		result, err = s.runCommand(ctx)
	default:
		result, err = s.converse(ctx)
	}
	if err != nil {
		return result, err
	}
	if s.a.Stage.Kind == board.StageWork {
		result.Outcome.Work = s.work
	}
	slices.Sort(s.refused)
	for _, host := range slices.Compact(s.refused) {
		result.Flags = append(result.Flags, board.HostFlag(host))
	}
	return result, s.intact()
}

func (s *session) runChecks(ctx context.Context) (board.Result, error) {
	runs, err := s.check(ctx, 2)
	return judged(runs, board.CheckFailed), err
}

// judged is the result of a stage that is only commands.
func judged(runs []board.Run, otherwise board.OutcomeKind) board.Result {
	if failure := Failure(runs); failure != nil {
		return board.Result{Outcome: board.Outcome{Kind: otherwise}, Runs: runs, Reason: failure.Gist()}
	}
	return board.Result{Outcome: board.Outcome{Kind: board.Passed}, Runs: runs}
}

// runCommand is the work stage of a run task. Its command runs once, even after a reboot.
func (s *session) runCommand(ctx context.Context) (board.Result, error) {
	runs, err := s.prepare(ctx)
	if err != nil || len(runs) > 0 {
		return judged(runs, board.GaveUp), err
	}
	ran, err := s.shell(ctx, "run", s.a.Task.Run, s.Timeout)
	if err != nil {
		return board.Result{}, err
	}
	result := judged([]board.Run{runOf(s.a.Task.Run, ran)}, board.GaveUp)
	if ran.Unknown {
		result.Reason = "the machine restarted while its command ran; retry it if that is safe"
	}
	if err := s.snapshot(ctx); err != nil {
		return result, err
	}
	if s.unsaved != "" {
		result.Outcome.Kind, result.Reason = board.GaveUp, strings.TrimSpace(string(s.unsaved)+"\n"+result.Reason)
	}
	return result, nil
}

// snapshot commits the workspace as the task's work.
func (s *session) snapshot(ctx context.Context) error {
	head, err := s.space.Snapshot(ctx, s.a.Board, s.a.Task.ID)
	var partial bool
	if s.unsaved, partial = errors.AsType[git.Refusal](err); err != nil && (!partial || head == "") {
		return err
	}
	s.work.Head, s.touched = head, false
	return nil
}
