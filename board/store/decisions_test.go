package store

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board"
)

var passed = board.Result{Outcome: board.Outcome{Kind: board.Passed}}

func endStage(t testing.TB, s *Store, n int, entries ...board.Entry) {
	stage := first
	stage.N, stage.Mode, stage.Model = n, "coder", "asked/for"
	_, claim, err := s.BeginStage(t.Context(), stage)
	require.NoError(t, err)
	for i, e := range entries {
		e.Seq = i + 1
		require.NoError(t, s.Append(t.Context(), claim, e))
	}
	require.NoError(t, s.FinishStage(t.Context(), claim, passed, nil))
}

func landAs(t *testing.T, s *Store, task string, o board.Outcome) {
	stage := board.Stage{StageID: board.StageID{Board: "b", Task: task, N: 9}, Kind: board.StageLand, Result: &board.Result{Outcome: o}}
	require.NoError(t, s.RecordLandings(t.Context(), "b", []board.Stage{stage}, nil))
}

func withChain(t *testing.T) *Store {
	s := withBoard(t, 2)
	for n := range 5 {
		endStage(t, s, n+1)
	}
	return s
}

func verified(t *testing.T, s *Store, head string) board.Verification {
	kept, err := board.ParseLink(head)
	require.NoError(t, err)
	v, err := s.Verify(t.Context(), kept)
	require.NoError(t, err)
	return v
}

func TestADecisionHoldsWhatTheStageDid(t *testing.T) {
	t.Parallel()
	s, ctx := withBoard(t, 1), t.Context()
	ask := board.Ask{ID: 1, StageID: first.StageID, Key: "1.0", Kind: board.AskApproval, Text: "Run it?", Detail: "psql", Grant: "psql"}
	_, err := s.Ask(ctx, ask)
	require.NoError(t, err)
	require.NoError(t, s.Answer(ctx, ask, board.Answer{Yes: true, Always: true}))
	endStage(t, s, 1,
		board.Entry{Kind: board.EntryReply, Model: "fell/back", Calls: []board.Call{{Arguments: `{"denied":true}`}, {Arguments: `{"path":"../x"}`}}},
		board.Entry{Kind: board.EntryResult, Call: "1.0", Text: `"denied":true, "model":"x"`},
		board.Entry{Kind: board.EntryResult, Call: "1.1", Tool: "write_file", Denied: true, Text: "Outside."})

	all, err := s.Decisions(ctx, board.DecisionQuery{Board: "b"})
	require.NoError(t, err)
	require.Len(t, all, 1)
	d := all[0]
	assert.Equal(t, board.Decision{
		Seq: 1, Hash: d.Hash, At: d.At, Born: d.Born, StageID: first.StageID, Title: "A task", Kind: board.StageWork, Who: board.ByWorker, Mode: "coder",
		Models: []string{"fell/back"}, Outcome: board.Passed, Grants: []string{"psql"},
		Approvals: []board.Approval{{Kind: board.AskApproval, Text: "Run it?", Detail: "psql", Answer: "always"}},
		Denied:    []board.Denial{{Tool: "write_file", Arguments: `{"path":"../x"}`, Reason: "Outside."}},
	}, d)
}

func TestTamperingShowsAndStaysShown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sql    string
		broken int64
	}{
		"changed":      {"UPDATE decisions SET decision = replace(decision, 'coder', 'build') WHERE seq = 3", 3},
		"last changed": {"UPDATE decisions SET decision = decision || ' ' WHERE seq = 5", 5},
		"hash changed": {"UPDATE decisions SET hash = '' WHERE seq = 2", 2},
		"removed":      {"DELETE FROM decisions WHERE seq = 3", 3},
		"first gone":   {"DELETE FROM decisions WHERE seq = 1", 1},
		"closed up":    {"DELETE FROM decisions WHERE seq = 4; UPDATE decisions SET seq = 4 WHERE seq = 5; UPDATE sqlite_sequence SET seq = 4", 4},
		"reordered":    {"UPDATE decisions SET seq = -seq WHERE seq IN (2, 3); UPDATE decisions SET seq = 5 + seq WHERE seq < 0", 2},
		"put in front": {"INSERT INTO decisions VALUES (-1, '', '{}')", -1},
		"cut off":      {"DELETE FROM decisions WHERE seq > 3", 4},
		"emptied":      {"DELETE FROM decisions", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withChain(t)
			require.True(t, verified(t, s, "").OK)
			require.NoError(t, s.writer.Exec(c.sql).Error)
			for n := range 2 {
				v := verified(t, s, "")
				assert.False(t, v.OK)
				assert.Equal(t, c.broken, v.Broken)
				assert.Contains(t, v.Problem, fmt.Sprint(" ", c.broken, " "))
				endStage(t, s, 6+n)
			}
		})
	}
}

func TestOnlyAKeptHeadShowsARewrittenEnd(t *testing.T) {
	t.Parallel()
	s := withChain(t)
	head := verified(t, s, "").Head
	endStage(t, s, 6)
	require.True(t, verified(t, s, head).OK)

	require.NoError(t, s.writer.Exec("DELETE FROM decisions WHERE seq > 4; UPDATE sqlite_sequence SET seq = 4").Error)
	assert.True(t, verified(t, s, "").OK)
	assert.Equal(t, "record 5 is missing", verified(t, s, head).Problem)
	endStage(t, s, 7)
	assert.Contains(t, verified(t, s, head).Problem, "rewritten")
}

func TestALandingDecidedAgainIsRecordedOnlyIfItDiffers(t *testing.T) {
	t.Parallel()
	s := withBoard(t, 1)
	for _, o := range []board.Outcome{{Kind: board.Conflicted}, {Kind: board.Conflicted}, {Kind: board.Passed, Commit: "abcd"}, {Kind: board.Passed, Commit: "abcd"}} {
		landAs(t, s, "t0", o)
	}
	assert.EqualValues(t, 2, verified(t, s, "").Records)
}

func TestACommitIsTracedAfterItsBoardHasGone(t *testing.T) {
	t.Parallel()
	s, ctx := withChain(t), t.Context()
	landAs(t, s, "t1", board.Outcome{Kind: board.Passed, Commit: "abcd22"})
	landAs(t, s, "t0", board.Outcome{Kind: board.Passed, Commit: "abcd11"})
	_, err := s.Trace(ctx, "abcd")
	assert.ErrorContains(t, err, "several commits")
	_, err = s.Trace(ctx, "abce")
	assert.Equal(t, board.NotFound, board.CodeOf(err))

	require.NoError(t, s.RemoveBoard(ctx, "b"))
	require.NoError(t, s.CreateBoard(ctx, board.Board{ID: "b"}, board.Specs([]board.Task{{ID: "t0"}}), Trial{Board: "b"}))
	require.NoError(t, s.writer.Exec("UPDATE boards SET created = 1").Error)
	landAs(t, s, "t0", board.Outcome{Kind: board.Passed, Commit: "ffff"})
	path := filepath.Join(t.TempDir(), "copy.db")
	require.NoError(t, s.Backup(ctx, path))
	s, err = Open(ctx, path)
	require.NoError(t, err)
	defer s.Close()

	assert.True(t, verified(t, s, "").OK)
	old, err := s.Trace(ctx, "abcd1")
	require.NoError(t, err)
	assert.True(t, old.Cleaned)
	assert.Len(t, old.Trail, 6)
	namesake, err := s.Trace(ctx, "ffff")
	require.NoError(t, err)
	assert.False(t, namesake.Cleaned)
	assert.Len(t, namesake.Trail, 1)
}
