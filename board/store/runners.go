package store

import (
	"context"

	"gorm.io/gorm"

	"baton/board"
)

type tokenRow struct {
	Name    string `gorm:"primaryKey"`
	Digest  string
	Created int64
}

func (tokenRow) TableName() string { return "runner_tokens" }

// AddToken stores the digest of a runner token under a new name.
func (s *Store) AddToken(ctx context.Context, name, digest string) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		created := tx.Clauses(orIgnore).Create(&tokenRow{name, digest, now()})
		if created.Error == nil && created.RowsAffected == 0 {
			return board.Errorf(board.Conflict, "a token named %s exists; revoke it, or choose another name", name)
		}
		return created.Error
	})
}

// RemoveToken revokes a runner token.
func (s *Store) RemoveToken(ctx context.Context, name string) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		deleted := tx.Delete(&tokenRow{}, "name = ?", name)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return board.Errorf(board.NotFound, "there is no runner token named %q", name)
		}
		return deleted.Error
	})
}

// Tokens lists the runner tokens, oldest first.
func (s *Store) Tokens(ctx context.Context) ([]board.RunnerToken, error) {
	var rows []tokenRow
	err := s.read(ctx).Order("created").Find(&rows).Error
	return each(rows, func(r tokenRow) board.RunnerToken { return board.RunnerToken{Name: r.Name, Created: when(r.Created)} }), err
}

// TokenNamed is the name of the token with this digest, or "".
func (s *Store) TokenNamed(ctx context.Context, digest string) (string, error) {
	var row tokenRow
	err := s.read(ctx).Limit(1).Find(&row, "digest = ?", digest).Error
	return row.Name, err
}

// StagesOf lists the unfinished stages that a runner was the last to begin.
func (s *Store) StagesOf(ctx context.Context, runner string) (ids []board.StageID, err error) {
	err = s.read(ctx).Raw("SELECT board, task, n FROM stages WHERE ended = 0 AND runner = ?", runner).Scan(&ids).Error
	return ids, err
}

// LatestStages gives, for each running task of a board, the number of the last stage that was begun.
func (s *Store) LatestStages(ctx context.Context, id string) (map[string]int, error) {
	var rows []board.StageID
	err := s.read(ctx).Raw(`SELECT id AS task, (SELECT coalesce(max(n), 0) FROM stages WHERE board = tasks.board AND task = tasks.id) AS n
		FROM tasks WHERE board = ? AND state = 'running'`, id).Scan(&rows).Error
	latest := make(map[string]int, len(rows))
	for _, row := range rows {
		latest[row.Task] = row.N
	}
	return latest, err
}
