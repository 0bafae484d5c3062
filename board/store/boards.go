package store

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"baton/board"
)

type boardRow struct {
	ID                          string `gorm:"primaryKey"`
	Kind                        board.Kind
	Repo, GitDir, Project, Base string
	State                       board.State
	Status                      board.Status `gorm:"serializer:json"`
	Version                     board.Version
	Tip                         string
	Red                         bool
	Trouble, Notice             string
	Usage                       board.Usage `gorm:"embedded"`
	Created, Changed            int64
	Model, CheckCommand         string
	Goal                        string
}

func (boardRow) TableName() string { return "boards" }

// board has, of the rules, only what a summary shows.
func (r boardRow) board() board.Board {
	return board.Board{
		ID: r.ID, Kind: r.Kind, Goal: r.Goal, Repo: r.Repo, GitDir: r.GitDir, Project: r.Project, Base: r.Base,
		Rules: board.Rules{Model: r.Model, Check: r.CheckCommand}, Status: r.Status, Tip: board.Tip{Commit: r.Tip, Red: r.Red},
		Usage: r.Usage, Trouble: r.Trouble, Notice: r.Notice, Created: when(r.Created), Changed: when(r.Changed),
	}
}

type rulesRow struct {
	Board string      `gorm:"primaryKey"`
	Rules board.Rules `gorm:"serializer:json"`
}

func (rulesRow) TableName() string { return "rules" }

type ruleKey struct {
	board   string
	created int64
}

// CreateBoard stores a new board with its tasks, and what the check said of the tree that it starts from.
func (s *Store) CreateBoard(ctx context.Context, b board.Board, specs []board.Spec, first Trial) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := createBoard(tx, b, specs); err != nil {
			return err
		}
		return errors.Join(tx.Create(&first).Error, linkIssue(tx, b))
	})
}

func createBoard(tx *gorm.DB, b board.Board, specs []board.Spec) error {
	row := boardRow{
		ID: b.ID, Kind: b.Kind, Repo: b.Repo, GitDir: b.GitDir, Project: b.Project, Base: b.Base, State: b.State, Status: b.Status,
		Tip: b.Tip.Commit, Red: b.Tip.Red, Created: now(), Changed: now(), Model: b.Rules.Model, CheckCommand: b.Rules.Check, Goal: b.Goal,
	}
	if created := tx.Clauses(orIgnore).Create(&row); created.Error != nil {
		return created.Error
	} else if created.RowsAffected == 0 {
		return board.Errorf(board.Conflict, "a board named %s exists; choose another id", b.ID)
	}
	return errors.Join(tx.Create(&rulesRow{b.ID, b.Rules}).Error, putSpecs(tx, b.ID, specs))
}

// Board reads one board.
func (s *Store) Board(ctx context.Context, id string) (board.Board, error) {
	return s.board(s.read(ctx), id)
}

// Standing reads a board with its tasks and open asks, all as of one moment.
func (s *Store) Standing(ctx context.Context, id string) (st board.Standing, err error) {
	err = s.read(ctx).Transaction(func(tx *gorm.DB) (err error) {
		if st.Board, err = s.board(tx, id); err != nil {
			return err
		}
		if st.Records, err = records(tx, "board = ?", id); err != nil {
			return err
		}
		st.Asks, err = openAsks(tx, id)
		return err
	})
	return st, err
}

func (s *Store) board(db *gorm.DB, id string) (board.Board, error) {
	var row boardRow
	if err := db.Take(&row, "id = ?", id).Error; err != nil {
		return board.Board{}, found(err, "there is no board %q; `baton status` lists them", id)
	}
	b, key := row.board(), ruleKey{id, row.Created}
	if rules, known := s.rules.Load(key); known {
		b.Rules = rules.(board.Rules)
		return b, nil
	}
	var rules rulesRow
	if err := db.Take(&rules, "board = ?", id).Error; err != nil {
		return b, err
	}
	if b.Rules = rules.Rules; !b.State.Final() && b.Kind != board.KindChat {
		s.rules.Store(key, b.Rules)
	}
	return b, nil
}

// Summaries lists every board, newest first.
func (s *Store) Summaries(ctx context.Context) ([]board.Summary, error) {
	type counted struct {
		Row             boardRow `gorm:"embedded"`
		Total, Finished int
	}
	var rows []counted
	err := s.read(ctx).Raw(`SELECT boards.*, coalesce(total, 0) AS total, coalesce(finished, 0) AS finished FROM boards LEFT JOIN (
		SELECT board, count(*) AS total, sum(state IN ('done', 'skipped', 'cancelled')) AS finished
		FROM tasks WHERE substr(id, 1, 1) != '_' GROUP BY board) ON board = boards.id ORDER BY created DESC`).Scan(&rows).Error
	return each(rows, func(c counted) board.Summary { return c.Row.board().Summary(c.Total, c.Finished) }), err
}

// OpenBoards lists the boards that have not ended, without their rules.
func (s *Store) OpenBoards(ctx context.Context) ([]board.Board, error) {
	var rows []boardRow
	err := s.read(ctx).Find(&rows, "state NOT IN ('done', 'cancelled')").Error
	return each(rows, boardRow.board), err
}

// BoardVersion is the version of the last rows that a board's workflow published.
func (s *Store) BoardVersion(ctx context.Context, id string) (version board.Version, err error) {
	err = s.read(ctx).Raw("SELECT version FROM boards WHERE id = ?", id).Scan(&version).Error
	return version, err
}

// Publish applies a board's status and its tasks' places, unless newer ones are stored.
// It returns the status that they replace.
func (s *Store) Publish(ctx context.Context, id string, version board.Version, status board.Status, nodes []board.Node) (before board.Status, err error) {
	err = s.write(ctx, func(tx *gorm.DB) error {
		var row boardRow
		if err := tx.Select("status", "version", "changed").Take(&row, "id = ?", id).Error; err != nil {
			return found(err, "there is no board %q", id)
		}
		if before = row.Status; row.Version > version {
			before = status
			return nil
		}
		if row.Status.State != status.State {
			row.Changed = now()
		}
		row.State, row.Status, row.Version = status.State, status, version
		if err := tx.Model(&boardRow{ID: id}).Select("state", "status", "version", "changed").Updates(&row).Error; err != nil {
			return err
		}
		return place(tx, id, nodes)
	})
	return before, err
}

// SetTrouble stores what lies behind a pause.
func (s *Store) SetTrouble(ctx context.Context, id, trouble string) error {
	return s.setColumn(ctx, id, "trouble", trouble)
}

// SetNotice stores why the user's copy of the branch is behind, or "".
func (s *Store) SetNotice(ctx context.Context, id, notice string) error {
	return s.setColumn(ctx, id, "notice", notice)
}

// SetRepo follows the user's checkout to another folder.
func (s *Store) SetRepo(ctx context.Context, id, repo, gitDir string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return tx.Updates(&boardRow{ID: id, Repo: repo, GitDir: gitDir}).Error })
}

func (s *Store) setColumn(ctx context.Context, id, column, value string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return tx.Model(&boardRow{ID: id}).Update(column, value).Error })
}

// RemoveBoard deletes a board and all that belongs to it.
func (s *Store) RemoveBoard(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return tx.Delete(&boardRow{ID: id}).Error })
}
