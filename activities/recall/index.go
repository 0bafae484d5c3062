package recall

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // the driver that needs no cgo
)

// format changes whenever the schema does, or the way that text becomes terms. The index is then made again.
const format = 1

// The full-text table holds no text and no positions: only which sections have each term. Ranking is
// done here, where it can leave out the blobs of other commits before it spends anything on them.
const schema = `
CREATE TABLE blobs (id TEXT PRIMARY KEY, sections BLOB) WITHOUT ROWID;
CREATE VIRTUAL TABLE terms USING fts5(words, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_'");
INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);
CREATE TABLE vectors (model TEXT, sum INTEGER, vector BLOB, PRIMARY KEY (sum, model));`

// A term with one of these marks after it is stored besides the plain one.
const (
	markOften    = "_"
	markDeclared = "__"
)

// section is a part of a blob, as stored.
type section struct {
	ID, Sum                 int64
	Start, End, Line, Words int32
}

// located is a section with its blob's id.
type located struct {
	section
	blob string
}

// index is one project's searchable blobs. It can always be made again from the repository.
type index struct {
	db *sql.DB

	mu       sync.RWMutex
	blobs    map[string][]section // none for a blob that cannot be searched
	sections map[int64]located
	last     int64 // the highest id in use
	words    int
}

// openIndex opens the index in a folder, and starts afresh if it is damaged or of another format.
func openIndex(ctx context.Context, dir string) (*index, error) {
	x, err := loadIndex(ctx, dir)
	if err != nil && ctx.Err() == nil {
		if err = os.RemoveAll(dir); err == nil {
			x, err = loadIndex(ctx, dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the search index in %s: %w", dir, err)
	}
	return x, nil
}

func loadIndex(ctx context.Context, dir string) (*index, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file := &url.URL{Path: filepath.Join(dir, "index.db")}
	db, err := sql.Open("sqlite", "file:"+file.EscapedPath()+"?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	x := &index{db: db, blobs: map[string][]section{}, sections: map[int64]located{}}
	if err = x.create(ctx); err == nil {
		err = x.load(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

func (x *index) create(ctx context.Context) (err error) {
	var version int
	switch err = x.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); {
	case err != nil || version == format:
	case version == 0:
		_, err = x.db.ExecContext(ctx, fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, format))
	default:
		err = fmt.Errorf("it has format %d", version)
	}
	return err
}

func (x *index) load(ctx context.Context) error {
	var id string
	var packed []byte
	return x.rows(ctx, "SELECT id, sections FROM blobs", nil, []any{&id, &packed}, func() error {
		sections := make([]section, len(packed)/binary.Size(section{}))
		_, err := binary.Decode(packed, binary.LittleEndian, sections)
		x.add(id, sections)
		return err
	})
}

// rows scans each row of a query into the targets, and calls each.
func (x *index) rows(ctx context.Context, query string, args, targets []any, each func() error) error {
	rows, err := x.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := each(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (x *index) add(blob string, sections []section) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.blobs[blob] = sections
	for _, s := range sections {
		x.sections[s.ID], x.last, x.words = located{s, blob}, max(x.last, s.ID), x.words+int(s.Words)
	}
}

func (x *index) remove(blob string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.blobs[blob] {
		delete(x.sections, s.ID)
		x.words -= int(s.Words)
	}
	delete(x.blobs, blob)
}

// lacks lists the blobs of a corpus that have not been indexed.
func (x *index) lacks(corpus map[string]string) (ids []string) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for id := range corpus {
		if _, has := x.blobs[id]; !has {
			ids = append(ids, id)
		}
	}
	return ids
}

// having lists the sections that have a term. They come as one value, since a row costs more than its search.
func (x *index) having(ctx context.Context, term string) (ids []int64, err error) {
	var list sql.NullString
	err = x.db.QueryRowContext(context.WithoutCancel(ctx), "SELECT group_concat(rowid, ' ') FROM terms WHERE terms MATCH ?", `"`+term+`"`).Scan(&list)
	for field := range strings.FieldsSeq(list.String) {
		id, _ := strconv.ParseInt(field, 10, 64) // a rowid
		ids = append(ids, id)
	}
	return ids, err
}
