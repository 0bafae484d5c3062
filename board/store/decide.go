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

// decide adds the decision of a stage that the same transaction has just ended.
func decide(tx *gorm.DB, id board.StageID, result board.Result) error {
	s := board.Stage{Result: &result}
	var born int64
	var title, said string
	err := tx.Raw(`SELECT s.stage, b.created, coalesce(t.title, ''), coalesce(u.turn ->> 'text', '') FROM stages s JOIN boards b ON b.id = s.board
		LEFT JOIN tasks t ON t.board = s.board AND t.id = s.task LEFT JOIN turns u ON u.board = s.board AND u.n = s.n
		WHERE s.board = ? AND s.task = ? AND s.n = ?`, id.Board, id.Task, id.N).Row().Scan(fromJSON{&s}, &born, &title, &said)
	if err != nil {
		return fmt.Errorf("record %s: %w", id, err)
	}
	d := s.Decision()
	if d.Born, d.Title = born, title; said != "" {
		d.Kind, d.Title = board.StageTurn, board.Headline(said, 200)
	}
	if d.Kind == board.StageLand {
		if again, err := landedAlike(tx, d); again || err != nil {
			return err
		}
	}
	if err = noteAsks(tx, &d); s.Mode != "" {
		err = errors.Join(err, noteWorker(tx, &d, s.Model))
	}
	if err != nil {
		return fmt.Errorf("record %s: %w", id, err)
	}
	return chain(tx, d)
}

// landedAlike reports whether the queue, deciding again after a crash, has decided the same.
// If it has not, both decisions stand in the record.
func landedAlike(tx *gorm.DB, d board.Decision) (bool, error) {
	last, err := decisions(tx, "WHERE decision ->> 'board' = ? AND decision ->> 'task' = ? AND decision ->> 'born' = ? AND decision ->> 'n' = ? ORDER BY seq DESC LIMIT 1", d.Board, d.Task, d.Born, d.N)
	return len(last) == 1 && last[0].Outcome == d.Outcome && last[0].Commit == d.Commit, err
}

func noteAsks(tx *gorm.DB, d *board.Decision) error {
	var rows []askRow
	err := tx.Raw("SELECT ask, answer FROM asks WHERE board = ? AND task = ? AND n = ? ORDER BY id", d.Board, d.Task, d.N).Scan(&rows).Error
	d.Approvals = each(rows, func(r askRow) board.Approval { return r.ask().Approval() })
	return err
}

// noteWorker adds what a worker's journal shows. instr spares the other entries from being parsed.
func noteWorker(tx *gorm.DB, d *board.Decision, asked string) error {
	const journal = " FROM entries WHERE board = ? AND task = ? AND n = ? AND "
	var grants []string
	var refusals []entryRow
	err := errors.Join(
		tx.Raw("SELECT key FROM grants WHERE board = ?", d.Board).Scan(&grants).Error,
		tx.Raw("SELECT DISTINCT entry ->> 'model'"+journal+`instr(entry, '"model":') AND entry ->> 'model' IS NOT NULL`, d.Board, d.Task, d.N).Scan(&d.Models).Error,
		tx.Raw("SELECT entry"+journal+`instr(entry, '"denied":true') AND entry ->> 'denied' AND entry ->> 'kind' = 'result' ORDER BY seq`, d.Board, d.Task, d.N).Scan(&refusals).Error)
	if len(d.Models) == 0 && asked != "" && d.Who == board.ByWorker {
		d.Models = []string{asked}
	}
	d.Grants = d.Note(grants)
	d.Omitted += max(0, len(refusals)-board.MaxNoted)
	for _, row := range refusals[:min(len(refusals), board.MaxNoted)] {
		var reply, i int
		var arguments string
		if _, other := fmt.Sscanf(row.Entry.Call, "%d.%d", &reply, &i); other == nil {
			err = errors.Join(err, tx.Raw("SELECT coalesce(entry ->> ?, '')"+journal+"seq = ?", fmt.Sprintf("$.calls[%d].arguments", i), d.Board, d.Task, d.N, reply).Scan(&arguments).Error)
		}
		d.Denied = append(d.Denied, board.NewDenial(row.Entry, arguments))
	}
	return err
}

// issued is the highest number that the record has given out, even if that row has gone.
const issued = "max(coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'decisions'), 0), coalesce((SELECT max(seq) FROM decisions), 0))"

// chain appends a decision. A damaged chain stops no work, and stays damaged: numbers are never used again.
func chain(tx *gorm.DB, d board.Decision) error {
	var head board.Link
	if err := tx.Raw("SELECT "+issued+", coalesce((SELECT hash FROM decisions ORDER BY seq DESC LIMIT 1), '')").Row().Scan(&head.Seq, &head.Hash); err != nil {
		return err
	}
	d.Seq, d.At = head.Seq+1, when(now())
	text, err := json.Marshal(d)
	return cmp.Or(err, tx.Exec("INSERT INTO decisions VALUES (?, ?, ?)", d.Seq, head.Next(string(text)).Hash, string(text)).Error)
}

// RecordAccept adds to the record that the user has taken a board's work, as of tip, into their branch.
func (s *Store) RecordAccept(ctx context.Context, b board.Board, tip, commit string, reasons []string) error {
	d := board.Decision{StageID: board.StageID{Board: b.ID}, Born: b.Created.UnixMilli(), Title: board.Headline(b.Goal, 200),
		Kind: board.StageAccept, Who: board.ByUser, Outcome: board.Passed, Work: tip, Commit: commit}
	d.Reasons = d.Note(reasons)
	return s.write(ctx, func(tx *gorm.DB) error { return chain(tx, d) })
}
