package store

import (
	"context"

	"baton/board"
)

// Failures lists up to limit stages of a project's boards and chats that failed, latest first.
func (s *Store) Failures(ctx context.Context, project string, limit int) ([]board.Stage, error) {
	var rows []stageRow
	failed := []board.OutcomeKind{board.GaveUp, board.CheckFailed, board.MergeFailed}
	err := s.read(ctx).Where("board IN (SELECT id FROM boards WHERE project = ?) AND outcome IN ?", project, failed).Order("ended DESC").Limit(limit).Find(&rows).Error
	return each(rows, stageRow.stage), err
}
