package hub

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"baton/activities/agent"
	"baton/activities/contract"
	"baton/activities/stage"
	"baton/board"
	"baton/modes"
)

// openNetwork is the grant that lets a chat run commands where the sandbox cannot filter the network.
const openNetwork = "network:open"

// NextTurn is the turn that a chat should take or stop now, if any. It only reads.
func (h *Hub) NextTurn(ctx context.Context, id string) (contract.Turn, error) {
	open, err := h.Store.OpenTurns(ctx, id)
	if err != nil || len(open) == 0 || open[0].State != board.Running {
		return contract.Turn{}, err
	}
	t := open[0]
	return contract.Turn{StageInput: contract.StageInput{StageID: turnID(id, t.N), Kind: board.StageWork, Mode: t.Mode}, Stop: t.Stopping, Prods: t.Prods}, nil
}

// layTurn decides what a turn starts from: the settings and the user's commit as they are when it first begins.
func (h *Hub) layTurn(ctx context.Context, e *errand, in contract.StageInput) (board.Stage, error) {
	defer h.holdChat(in.Board)()
	s, err := h.Store.Stage(ctx, in.StageID)
	if board.CodeOf(err) != board.NotFound {
		return s, err
	}
	turn, err := h.Store.Turn(ctx, in.Board, in.N)
	if err == nil {
		err = h.renewRules(ctx, e, turn)
	}
	s = board.Stage{StageID: in.StageID, Kind: in.Kind, Mode: in.Mode, Work: changesOf(e.board)}
	if err != nil || turn.Stopping {
		return s, err
	}
	mode, err := e.board.Rules.Registry().Get(in.Mode)
	if err != nil {
		return s, err
	}
	merge, conflicts, err := h.follow(ctx, e.repo, &e.board)
	if s.Model, s.Work = cmp.Or(mode.Model, e.board.Rules.Model), changesOf(e.board); turn.Merges && len(conflicts) > 0 {
		s.Work, s.Conflicts = merge, conflicts
		// A merge that stopped short goes on from what it had resolved.
		if was, err := h.Store.Stage(ctx, turnID(in.Board, in.N-1)); err == nil && was.Result != nil && len(was.Conflicts) > 0 && was.Result.Outcome.Work.Base == merge.Base {
			s.Work = was.Result.Outcome.Work
		}
	}
	return s, err
}

func (h *Hub) renewRules(ctx context.Context, e *errand, turn board.Turn) error {
	b, c, err := h.loadChat(ctx, e.board.ID)
	if e.board = b; err != nil || turn.Stopping {
		return err
	}
	config, err := h.chatConfig(b, c)
	if err != nil || reflect.DeepEqual(config.Rules, b.Rules) {
		return err
	}
	e.board.Rules = config.Rules
	return h.Store.PutRules(ctx, b.ID, config.Rules)
}

// assignTurn makes a worker's assignment that of a chat's turn.
func (h *Hub) assignTurn(ctx context.Context, e *errand) error {
	e.Gate.OnBoard = false
	turns, err := h.Store.History(ctx, e.board.ID, e.Stage.N)
	if err != nil {
		return err
	}
	e.Chat = &stage.Chat{Earlier: agent.Recap(turns), Modes: e.board.Rules.Modes}
	return h.consent(ctx, e)
}

// consent asks once before a chat gets a shell whose network cannot be filtered. A no takes the shell away for that turn.
func (h *Hub) consent(ctx context.Context, e *errand) error {
	if !e.Gate.Offers(modes.RunCommand) || slices.Contains(e.Grants, openNetwork) {
		return nil
	}
	config, err := h.Configure("")
	if err != nil || config.Unfiltered == "" {
		return err
	}
	answer, err := h.Store.Ask(ctx, board.Ask{StageID: e.Stage.StageID, Key: openNetwork, Kind: board.AskApproval, Text: config.Unfiltered,
		Detail: "A yes holds for this chat and the boards started from it. To agree for good, set `sandbox.network: open` in config.yaml."})
	switch {
	case err != nil:
	case answer == nil:
		e.Outcome = &board.Outcome{Kind: board.Asked}
	case answer.Yes:
		err = h.Store.Grant(ctx, e.board.ID, openNetwork)
	default:
		e.Gate.Modes[0].Without = append(e.Gate.Modes[0].Without, modes.RunCommand)
	}
	return err
}

// briefTurn is the user's message, after whatever has changed around the conversation since the last.
func (h *Hub) briefTurn(ctx context.Context, e errand) (string, error) {
	turns, err := h.Store.Turns(ctx, e.board.ID, e.Stage.N+1, 2)
	if err != nil {
		return "", err
	}
	var p page
	p.section("From Baton", strings.Join(news(turns[0], e), "\n"))
	if work := e.Stage.Work; e.Gate.Offers(modes.SubmitReview) && !work.Empty() && (len(turns) == 1 || turns[0].Mode != e.Stage.Mode || turns[0].Work != work) {
		patch, _, err := e.repo.Patch(ctx, work.Base, work.Head, patchBudget)
		if err != nil {
			return "", err
		}
		p.section("This chat's changes, which the user has not accepted", board.Fenced(patch))
	}
	message := turns[len(turns)-1].Text
	if p.Len() == 0 {
		return message, nil
	}
	p.section("The user's message", message)
	return strings.TrimSpace(p.String()), nil
}

// news lists what a worker could not know from the conversation.
func news(before board.Turn, e errand) (lines []string) {
	tell := func(wanted bool, format string, args ...any) {
		if wanted {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	s, follows := e.Stage, before.N < e.Stage.N
	tell(follows && before.State == board.Cancelled, "The user stopped your last turn.")
	tell(follows && before.News != "", "%s", before.News)
	tell(follows && before.Mode != s.Mode, "The mode has changed from %s to %s, and your tools with it.", before.Mode, s.Mode)
	tell(follows && before.Work.Base != s.Work.Base, "Your copy now follows the user's commit %.7s. Read files again before you rely on them.", s.Work.Base)
	tell(follows && !before.Work.Empty() && s.Work.Empty(), "None of your earlier changes is pending: the user has accepted or discarded them.")
	tell(len(s.Conflicts) > 0, "These files hold conflict markers, with the user's side first, or have a .baton-conflict note beside them: %s.", strings.Join(s.Conflicts, ", "))
	tell(len(s.Conflicts) == 0 && e.board.Notice != "", "The user has been told: %s", e.board.Notice)
	return lines
}
