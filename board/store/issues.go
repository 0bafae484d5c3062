package store

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"gorm.io/gorm"

	"baton/board"
)

// maxWords is how many of a search's words count.
const maxWords = 32

type issueRow struct {
	ID                           int64
	Project, Repo, State, Author string
	Board                        string      `gorm:"->"`
	BoardState                   board.State `gorm:"->"`
	Created, Changed             int64
	Tasks                        int
	Title, Body, Plan            string
}

func (issueRow) TableName() string { return "issues" }

func (r issueRow) issue() board.Issue {
	return board.Issue{ID: r.ID, Project: r.Project, Repo: r.Repo, State: r.State, Title: r.Title, Body: r.Body, Plan: r.Plan, Tasks: r.Tasks,
		Author: r.Author, Board: r.Board, BoardState: r.BoardState, Created: when(r.Created), Changed: when(r.Changed)}
}

const issueGlance = "i.id, i.project, i.repo, i.state, i.author, i.board, i.created, i.changed, i.tasks, i.title, b.state AS board_state"

// issuesOf is a project's cards, or with "" every card.
func issuesOf(db *gorm.DB, project string) *gorm.DB {
	return db.Table("issues i").Joins("LEFT JOIN boards b ON b.id = i.board").Where("? IN ('', i.project)", project)
}

// Issues lists a project's cards in a state, without their bodies and plans.
func (s *Store) Issues(ctx context.Context, project, state, words string) ([]board.Issue, error) {
	query := issuesOf(s.read(ctx), project).Select(issueGlance).Where("? IN (?, i.state)", state, board.IssueAny)
	if strings.TrimSpace(words) != "" {
		query = query.Joins("JOIN issue_words ON issue_words.rowid = i.id").Where("issue_words MATCH ?", anyOf(words)).Order("bm25(issue_words, 4, 1)")
	}
	var rows []issueRow
	err := query.Order("i.changed DESC, i.id DESC").Scan(&rows).Error
	return each(rows, issueRow.issue), err
}

// anyOf matches what starts with any of the words. None of them can be an operator.
func anyOf(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	return `"` + strings.Join(words[:min(len(words), maxWords)], `"* OR "`) + `"*`
}

// Issue reads a card of a project, or with "" of any.
func (s *Store) Issue(ctx context.Context, project string, id int64) (board.Issue, error) {
	return issue(s.read(ctx), project, id)
}

func issue(db *gorm.DB, project string, id int64) (board.Issue, error) {
	var row issueRow
	err := issuesOf(db, project).Select(issueGlance+", i.body, i.plan").Where("i.id = ?", id).Take(&row).Error
	return row.issue(), found(err, "the backlog has no card %d", id)
}

// IssueEdit is a change to the card with the ID and Project of Card, or with no ID to Card itself, which is new.
type IssueEdit struct {
	Card   board.Issue
	Change board.IssueChange
	Tasks  int // of the change's plan
	// Claim and Key name the tool call behind the change, if there is one. It takes effect once.
	Claim board.Claim
	Key   string
}

// PutIssue files or changes a card, and returns it as it now is.
func (s *Store) PutIssue(ctx context.Context, e IssueEdit) (card board.Issue, err error) {
	err = s.write(ctx, func(tx *gorm.DB) error {
		id, err := once(tx, e, func() (int64, error) { return putIssue(tx, e) })
		if err == nil {
			card, err = issue(tx, "", id)
		}
		return err
	})
	return card, err
}

// once calls put unless the edit's call has been made before, and returns the card's id either way.
func once(tx *gorm.DB, e IssueEdit, put func() (int64, error)) (id int64, err error) {
	if e.Key == "" {
		return put()
	}
	key := e.Claim.String() + "/" + e.Key
	if err := errors.Join(hold(tx, e.Claim), tx.Raw("SELECT issue FROM issue_calls WHERE board = ? AND key = ?", e.Claim.Board, key).Scan(&id).Error); err != nil || id != 0 {
		return id, err
	}
	if id, err = put(); err != nil {
		return 0, err
	}
	return id, tx.Exec("INSERT INTO issue_calls VALUES (?, ?, ?)", e.Claim.Board, key, id).Error
}

func putIssue(tx *gorm.DB, e IssueEdit) (_ int64, err error) {
	c := e.Card
	if c.State, c.Created = board.IssueOpen, when(now()); c.ID != 0 {
		if c, err = issue(tx, c.Project, c.ID); err != nil {
			return 0, err
		}
	}
	drops := func(old string, next *string) bool {
		return next != nil && !strings.Contains(*next, strings.TrimSpace(old))
	}
	if e.Key != "" && c.Author == board.ByUser && (drops(c.Body, e.Change.Body) || drops(c.Plan, e.Change.Plan)) {
		return 0, board.Errorf(board.Invalid, "card %d is the user's; keep its text whole and add to it, or file another card", c.ID)
	}
	if err := e.Change.Apply(&c, e.Tasks); err != nil {
		return 0, err
	}
	row := issueRow{ID: c.ID, Project: c.Project, Repo: c.Repo, State: c.State, Author: c.Author,
		Created: c.Created.UnixMilli(), Changed: now(), Tasks: c.Tasks, Title: c.Title, Body: c.Body, Plan: c.Plan}
	if err := tx.Save(&row).Error; err != nil {
		return 0, err
	}
	return row.ID, tx.Exec("INSERT OR REPLACE INTO issue_words (rowid, title, body) VALUES (?, ?, ?)", row.ID, row.Title, row.Body).Error
}

// linkIssue has the card that a new board came from show it, unless another board has the card.
func linkIssue(tx *gorm.DB, b board.Board) error {
	if b.Rules.Issue == 0 {
		return nil
	}
	card, err := issue(tx, b.Project, b.Rules.Issue)
	if err == nil {
		err = card.Startable()
	}
	if err != nil {
		return err
	}
	return tx.Exec("UPDATE issues SET board = ?, changed = ? WHERE id = ?", b.ID, now(), card.ID).Error
}
