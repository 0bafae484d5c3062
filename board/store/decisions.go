package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"baton/board"
)

type decisionRow struct {
	Seq            int64
	Hash, Decision string
}

// read gives what can be read of a row. Verify is what judges it.
func (r decisionRow) read() (d board.Decision) {
	_ = json.Unmarshal([]byte(r.Decision), &d)
	d.Seq, d.Hash = r.Seq, r.Hash
	return d
}

func decisions(db *gorm.DB, clauses string, keys ...any) ([]board.Decision, error) {
	var rows []decisionRow
	err := db.Raw("SELECT seq, hash, decision FROM decisions "+clauses, keys...).Scan(&rows).Error
	return each(rows, decisionRow.read), err
}

// Decisions lists the last decisions that a query picks, oldest first.
func (s *Store) Decisions(ctx context.Context, q board.DecisionQuery) ([]board.Decision, error) {
	where, keys := "WHERE seq < ?", []any{cmp.Or(q.Before, 1<<62)}
	if q.Board != "" {
		where, keys = where+" AND decision ->> 'board' = ?", append(keys, q.Board)
	}
	// The inner query sorts numbers from an index, and not whole rows.
	return decisions(s.read(ctx), "WHERE seq IN (SELECT seq FROM decisions "+where+" ORDER BY seq DESC LIMIT ?) ORDER BY seq", append(keys, cmp.Or(q.Limit, -1))...)
}

// Verify checks the whole chain, as of one moment, holding one decision at a time.
func (s *Store) Verify(ctx context.Context, kept board.Link) (board.Verification, error) {
	v, last := board.Verifier{Kept: kept}, int64(0)
	err := s.read(ctx).Transaction(func(tx *gorm.DB) error {
		if err := tx.Raw("SELECT " + issued).Scan(&last).Error; err != nil {
			return err
		}
		rows, err := tx.Raw("SELECT seq, hash, decision FROM decisions ORDER BY seq").Rows()
		if err != nil {
			return err
		}
		defer rows.Close()
		var r decisionRow
		name := func() string { d := r.read(); return fmt.Sprintf(" (%s of %s)", d.Kind, d.Place()) }
		for sound := true; sound && rows.Next(); {
			if err := errors.Join(ctx.Err(), rows.Scan(&r.Seq, &r.Hash, &r.Decision)); err != nil {
				return err
			}
			sound = v.Take(board.Link{Seq: r.Seq, Hash: r.Hash}, r.Decision, name)
		}
		return rows.Err()
	})
	if err != nil {
		return board.Verification{}, fmt.Errorf("read the record: %w", err)
	}
	return v.End(last), nil
}

// Trace leads back from the commit that starts with prefix, which is lower-case hexadecimal.
func (s *Store) Trace(ctx context.Context, prefix string) (t board.Trace, err error) {
	db := s.read(ctx)
	if t.Decision, err = madeCommit(db, prefix); err != nil {
		return t, err
	}
	led, keys := "decision ->> 'task' IN (?, ?)", []any{t.Task, board.PlanTask}
	if t.Kind == board.StageAccept {
		led, keys = "(decision ->> 'commit' IS NOT NULL OR decision ->> 'kind' = ?)", []any{board.StageTurn}
	}
	if t.Trail, err = decisions(db, "WHERE "+led+" AND decision ->> 'board' = ? AND decision ->> 'born' = ? AND seq <= ? ORDER BY +seq", append(keys, t.Board, t.Born, t.Seq)...); err != nil {
		return t, err
	}
	err = db.Raw("SELECT NOT EXISTS (SELECT 1 FROM boards WHERE id = ? AND created = ?)", t.Board, t.Born).Scan(&t.Cleaned).Error
	return t, err
}

// madeCommit is the decision that first put a commit on a branch.
func madeCommit(db *gorm.DB, prefix string) (board.Decision, error) {
	found, err := decisions(db, "WHERE decision ->> 'commit' >= ? AND decision ->> 'commit' < ? ORDER BY decision ->> 'commit', seq LIMIT 100", prefix, prefix+"g")
	switch {
	case err != nil:
		return board.Decision{}, err
	case len(found) == 0:
		return board.Decision{}, board.Errorf(board.NotFound, "the record has no commit %s; it has those that landed on a board's branch or that accept made, and a rebase gives them new ids", prefix)
	case found[0].Commit != found[len(found)-1].Commit:
		return board.Decision{}, board.Errorf(board.Invalid, "several commits start with %s, such as %.12s and %.12s; give more digits", prefix, found[0].Commit, found[len(found)-1].Commit)
	}
	return found[0], nil
}
