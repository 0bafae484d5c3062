package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"gorm.io/gorm"

	"baton/board"
)

// Records lists a board's tasks in the order in which they were added.
func (s *Store) Records(ctx context.Context, id string) ([]board.Record, error) {
	return records(s.read(ctx), "board = ?", id)
}

// Record reads one task.
func (s *Store) Record(ctx context.Context, id, task string) (board.Record, error) {
	found, err := records(s.read(ctx), "board = ? AND id = ?", id, task)
	if err != nil {
		return board.Record{}, err
	} else if len(found) == 0 {
		return board.Record{}, board.Errorf(board.NotFound, noTask, id, task)
	}
	return found[0], nil
}

// records scans by hand: every view of a board reads all its tasks, and reflection would
// take most of that time.
func records(db *gorm.DB, where string, keys ...any) (all []board.Record, err error) {
	rows, err := db.Raw(`SELECT id, title, mode, state, attempt, live, stopping, since, version, reason,
		calls, input, cached, output, cost, unpriced, needs, touches, progress, flags
		FROM tasks WHERE `+where+` ORDER BY position`, keys...).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var r board.Record
	var since int64
	u := &r.Usage
	columns := []any{&r.ID, &r.Title, &r.Mode, &r.State, &r.Attempt, &r.Live, &r.Stopping, &since, (*int64)(&r.Version), &r.Reason,
		&u.Calls, &u.Input, &u.Cached, &u.Output, &u.Cost, &u.Unpriced, fromJSON{&r.Needs}, fromJSON{&r.Touches}, fromJSON{&r.Progress}, fromJSON{&r.Flags}}
	for err == nil && rows.Next() {
		r = board.Record{}
		err = rows.Scan(columns...)
		r.Since = when(since)
		all = append(all, r)
	}
	return all, errors.Join(err, rows.Err())
}

// fromJSON decodes a column that may be NULL.
type fromJSON struct{ into any }

var _ sql.Scanner = fromJSON{}

func (j fromJSON) Scan(value any) error {
	if text, _ := value.(string); text != "" {
		return json.Unmarshal([]byte(text), j.into)
	}
	return nil
}
