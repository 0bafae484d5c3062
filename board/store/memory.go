package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"baton/board"
)

type noteRow struct {
	ID                         int64
	Project, Repo, Board, Task string
	N                          int
	Mode                       string
	Created                    int64
	Text                       string
	Links                      []int64 `gorm:"->;serializer:json"`
}

func (noteRow) TableName() string { return "notes" }

func (r noteRow) note() board.Note {
	return board.Note{ID: r.ID, Project: r.Project, Repo: r.Repo, Text: r.Text, From: board.StageID{Board: r.Board, Task: r.Task, N: r.N}, Mode: r.Mode, Links: r.Links, At: when(r.Created)}
}

func linkedNotes(db *gorm.DB) *gorm.DB {
	return db.Select("*, (SELECT json_group_array(other) FROM links WHERE note = notes.id) AS links")
}

// Notes lists a project's memory, or with "" that of all, newest first.
func (s *Store) Notes(ctx context.Context, project string) ([]board.Note, error) {
	var rows []noteRow
	err := linkedNotes(s.read(ctx)).Where(&noteRow{Project: project}).Order("id DESC").Find(&rows).Error
	return each(rows, noteRow.note), err
}

// PutNote stores a note unless its project has one with that text, links it, and returns it as stored.
func (s *Store) PutNote(ctx context.Context, n board.Note) (board.Note, error) {
	row := noteRow{Project: n.Project, Repo: n.Repo, Board: n.From.Board, Task: n.From.Task, N: n.From.N, Mode: n.Mode, Created: now(), Text: n.Text}
	err := s.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("project = ? AND text = ?", n.Project, n.Text).FirstOrCreate(&row).Error; err != nil {
			return err
		}
		var own []int64
		if err := tx.Model(&noteRow{}).Where("project = ?", n.Project).Pluck("id", &own).Error; err != nil {
			return err
		}
		if len(own) > board.MaxNotes {
			return board.Errorf(board.Conflict, "this project's memory is full, at %d notes; delete some with `baton memory forget`", board.MaxNotes)
		}
		if err := link(tx, row.ID, n.Links, own); err != nil {
			return err
		}
		return linkedNotes(tx).Take(&row).Error
	})
	return row.note(), err
}

func link(tx *gorm.DB, id int64, others, own []int64) error {
	for _, other := range others {
		if !slices.Contains(own, other) {
			return board.Errorf(board.Invalid, "this project has no note %d to link to", other)
		}
		if other == id {
			continue
		}
		if err := tx.Exec("INSERT OR IGNORE INTO links VALUES (?, ?), (?, ?)", id, other, other, id).Error; err != nil {
			return err
		}
	}
	return nil
}

// RemoveNote deletes a note and its links.
func (s *Store) RemoveNote(ctx context.Context, id int64) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		deleted := tx.Exec("DELETE FROM notes WHERE id = ?", id)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return board.Errorf(board.NotFound, "there is no note %d; `baton memory` lists them", id)
		}
		return deleted.Error
	})
}

type episodeRow struct {
	Board, Task, Title, Mode string
	N                        int
	Ended                    int64
	Handoff                  *board.Handoff `gorm:"serializer:json"`
	Review                   *board.Review  `gorm:"serializer:json"`
	Files                    []string       `gorm:"serializer:json"`
}

func (r episodeRow) episode() board.Episode {
	return board.Episode{StageID: board.StageID{Board: r.Board, Task: r.Task, N: r.N}, Title: r.Title, Mode: r.Mode, At: when(r.Ended), Handoff: r.Handoff, Review: r.Review, Files: r.Files}
}

// Episodes lists up to limit handoffs, and reviews with findings, from a time on, newest first.
func (s *Store) Episodes(ctx context.Context, project string, from time.Time, limit int) ([]board.Episode, error) {
	var rows []episodeRow
	err := s.read(ctx).Raw(`
		SELECT s.board, s.task, s.n, s.ended, t.title, s.stage ->> 'mode' AS mode,
			s.result -> 'handoff' AS handoff, s.result -> 'review' AS review, s.result -> 'files' AS files
		FROM stages s INDEXED BY stages_ended CROSS JOIN boards b ON b.id = s.board JOIN tasks t ON t.board = s.board AND t.id = s.task
		WHERE s.ended > 0 AND s.ended >= ? AND b.project = ? AND (handoff IS NOT NULL OR json_array_length(review, '$.findings') > 0)
		ORDER BY s.ended DESC LIMIT ?`, from.UnixMilli(), project, limit).Scan(&rows).Error
	return each(rows, episodeRow.episode), err
}

// Answers lists up to limit asks that the user answered in words, newest first.
func (s *Store) Answers(ctx context.Context, project string, limit int) ([]board.Episode, error) {
	var rows []askRow
	err := s.read(ctx).Raw(`SELECT asks.* FROM asks JOIN boards ON boards.id = asks.board
		WHERE project = ? AND answer ->> 'text' != '' ORDER BY asks.id DESC LIMIT ?`, project, limit).Scan(&rows).Error
	return each(rows, func(r askRow) board.Episode {
		return board.Episode{StageID: r.Ask.StageID, At: r.Ask.At, Ask: new(r.ask())}
	}), err
}

// Births tells a project's boards apart for all time: an id can be used again, once its board is removed.
func (s *Store) Births(ctx context.Context, project string) (births []string, err error) {
	err = s.read(ctx).Raw("SELECT id || ' ' || created FROM boards WHERE project = ? ORDER BY 1", project).Scan(&births).Error
	return births, err
}
