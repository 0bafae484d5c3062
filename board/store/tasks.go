package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"baton/board"
)

// taskRow is what a card shows. The board's workflow owns State to Since, and the task's owns
// Progress and Version.
type taskRow struct {
	Board       string `gorm:"primaryKey"`
	ID          string `gorm:"primaryKey"`
	Position    int
	Title, Mode string
	Needs       []string `gorm:"serializer:json"`
	Touches     []string `gorm:"serializer:json"`
	State       board.State
	Attempt     int
	Live        bool
	Stopping    board.State
	Since       int64
	Progress    *board.Progress `gorm:"serializer:json"`
	Version     board.Version
	Flags       []board.Flag `gorm:"serializer:json"`
	Reason      string
	Usage       board.Usage `gorm:"embedded"`
}

func (taskRow) TableName() string { return "tasks" }

type specRow struct {
	Board string     `gorm:"primaryKey"`
	Task  string     `gorm:"primaryKey"`
	Spec  board.Spec `gorm:"serializer:json"`
}

func (specRow) TableName() string { return "specs" }

type amendmentRow struct {
	ID    int64
	Board string
	Specs []board.Spec `gorm:"serializer:json"`
}

func (amendmentRow) TableName() string { return "amendments" }

// PutSpecs adds tasks, or rewrites those that exist without touching their state. Tasks that
// the orchestrator dropped get that as their reason.
func (s *Store) PutSpecs(ctx context.Context, id string, specs []board.Spec, dropped []string) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		return errors.Join(putSpecs(tx, id, specs),
			tx.Model(&taskRow{}).Where("board = ? AND id IN ?", id, dropped).Update("reason", board.Dropped).Error)
	})
}

func putSpecs(tx *gorm.DB, id string, specs []board.Spec) error {
	if len(specs) == 0 {
		return nil
	}
	var last int
	if err := tx.Raw("SELECT coalesce(max(position), 0) FROM tasks WHERE board = ?", id).Scan(&last).Error; err != nil {
		return err
	}
	tasks, rows := make([]taskRow, len(specs)), make([]specRow, len(specs))
	for i, n := range board.Nodes(board.Tasks(specs)) {
		tasks[i] = taskRow{Board: id, ID: n.ID, Position: last + 1 + i, Title: specs[i].Label(), Mode: specs[i].Mode, Needs: n.Needs, Touches: n.Touches, State: n.State, Since: now()}
		rows[i] = specRow{id, n.ID, specs[i]}
	}
	rewrite := clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{"title", "mode", "needs", "touches"})}
	return errors.Join(tx.Clauses(rewrite).Create(tasks).Error, tx.Clauses(orReplace).Create(rows).Error)
}

// place stores where tasks stand. The orchestrator's tasks come into being here.
func place(tx *gorm.DB, id string, nodes []board.Node) error {
	for _, n := range nodes {
		update := func() *gorm.DB {
			return tx.Exec("UPDATE tasks SET since = iif(state = ?, since, ?), state = ?, attempt = ?, live = ?, stopping = ? WHERE board = ? AND id = ?",
				n.State, now(), n.State, n.Attempt, n.Live, n.Stopping, id, n.ID)
		}
		done := update()
		if done.Error == nil && done.RowsAffected == 0 && board.Leads(n.ID) {
			if err := putSpecs(tx, id, []board.Spec{{Task: board.LeadTask(n.ID)}}); err != nil {
				return err
			}
			done = update()
		}
		if done.Error != nil {
			return done.Error
		}
	}
	return nil
}

// PublishProgress applies a task's progress, unless newer is stored.
func (s *Store) PublishProgress(ctx context.Context, id, task string, version board.Version, p board.Progress) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		return tx.Model(&taskRow{Board: id, ID: task}).Where("version <= ?", version).Updates(&taskRow{Progress: &p, Version: version}).Error
	})
}

// SetReason stores why a task stopped.
func (s *Store) SetReason(ctx context.Context, id, task, reason string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return tx.Model(&taskRow{Board: id, ID: task}).Update("reason", reason).Error })
}

const noTask = "board %s has no task %q"

// Spec reads one task's brief.
func (s *Store) Spec(ctx context.Context, id, task string) (board.Spec, error) {
	var row specRow
	err := s.read(ctx).Take(&row, "board = ? AND task = ?", id, task).Error
	return row.Spec, found(err, noTask, id, task)
}

// Specs lists a board's briefs in the order in which they were added.
func (s *Store) Specs(ctx context.Context, id string) ([]board.Spec, error) {
	var rows []specRow
	err := s.read(ctx).Select("spec").Order("rowid").Find(&rows, "board = ?", id).Error
	return each(rows, func(r specRow) board.Spec { return r.Spec }), err
}

// ProposeAmendment stores tasks that a person wants to add or edit, until the board's workflow takes them.
func (s *Store) ProposeAmendment(ctx context.Context, id string, specs []board.Spec) (int64, error) {
	row := amendmentRow{Board: id, Specs: specs}
	err := s.write(ctx, func(tx *gorm.DB) error { return tx.Create(&row).Error })
	return row.ID, err
}

// Amendment reads what ProposeAmendment stored.
func (s *Store) Amendment(ctx context.Context, amendment int64) ([]board.Spec, error) {
	var row amendmentRow
	err := s.read(ctx).Take(&row, amendment).Error
	return row.Specs, found(err, "there is no amendment %d", amendment)
}
