package ui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"baton/board"
)

func (s *Server) taskPages() {
	s.page("/boards/:id/tasks/:task", func(c echo.Context) (page, error) {
		t, err := s.Hub.Task(c.Request().Context(), c.Param("id"), c.Param("task"))
		if t.Board.Kind == board.KindChat {
			return s.chatPage(c)
		}
		follow := &live{board: t.Board.ID, task: t.Card.ID, journal: usagePace}
		return page{title: t.Card.Title + " · " + t.Board.ID, live: follow, fill: true, body: taskPage(taskLook{t})}, err
	})
	s.part("/boards/:id/tasks/:task/stages/:n", s.transcript)
	s.echo.GET("/boards/:id/tasks/:task/stages/:n/entries/:seq", s.wholeEntry, s.Private)
}

// taskLook is a task as its page looks at it.
type taskLook struct{ board.TaskView }

func (t taskLook) offers(a board.Action) bool { return slices.Contains(t.Card.Actions, a) }

func (t taskLook) command(a board.Action) board.Command {
	return board.Command{Action: a, Task: t.Card.ID}
}

func (t taskLook) asks(kind board.AskKind) bool { return t.Ask != nil && t.Ask.Kind == kind }

// commentForm is the id of the form that sends comments on the diff, or "" if nobody would read them.
func (t taskLook) commentForm() string {
	switch {
	case t.asks(board.AskDiff), t.asks(board.AskQuestion):
		return askID(*t.Ask)
	case t.offers(board.ActTell) && !t.asks(board.AskApproval):
		return "message"
	}
	return ""
}

// findings are those of the last review, unless the work has changed since and moved their lines.
func (t taskLook) findings() []board.Finding {
	for _, s := range slices.Backward(t.Stages) {
		switch {
		case s.Result == nil:
		case s.Result.Review != nil:
			return s.Result.Review.Findings
		case s.Kind == board.StageWork:
			return nil
		}
	}
	return nil
}

func stagePath(id board.StageID) string {
	return fmt.Sprintf("%s/stages/%d", taskPath(id.Board, id.Task), id.N)
}

func hasWorker(s board.Stage) bool {
	return s.Kind == board.StageReview || s.Kind == board.StageWork && s.Mode != ""
}

func stageName(s board.Stage) string {
	switch {
	case hasWorker(s):
		return capital(cmp.Or(s.Mode, string(s.Kind)))
	case s.Kind == board.StageWork:
		return "Command"
	}
	return pick(s.Kind == board.StageConfirm, "Your review", sentence(s.Kind))
}

// stageLook is how a stage stands, in the colour of a task's state.
type stageLook struct {
	state board.State
	words string
}

var outcomeLooks = map[board.OutcomeKind]stageLook{
	board.Passed:      {board.Done, "passed"},
	board.GaveUp:      {board.Failed, "gave up"},
	board.CheckFailed: {board.Failed, "failed"},
	board.Held:        {board.Failed, "held"},
	board.HeldForBug:  {board.Failed, "held for a bug"},
	board.Rejected:    {board.Failed, "changes requested"},
	board.Conflicted:  {board.Failed, "conflict"},
	board.MergeFailed: {board.Failed, "the merged check failed"},
	board.Stopped:     {board.Cancelled, "stopped"},
}

func lookOf(s board.Stage) stageLook {
	if s.Result == nil {
		return stageLook{board.Running, "under way"}
	}
	switch kind := s.Result.Outcome.Kind; {
	case kind == board.Passed && s.Result.Handoff != nil && hasWorker(s):
		return stageLook{board.Done, "handed off"}
	case kind == board.GaveUp && !hasWorker(s):
		return stageLook{board.Failed, "failed"}
	default:
		return cmp.Or(outcomeLooks[kind], stageLook{board.Waiting, string(kind)})
	}
}

// look does not show a stage as busy while its task is not.
func (t taskLook) look(s board.Stage) stageLook {
	if s.Result == nil && t.Card.State != board.Running && t.Card.State != board.Landing {
		return stageLook{t.Card.State, t.Card.State.Words()}
	}
	return lookOf(s)
}
