package recall

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"baton/activities/git"
)

const (
	// batch is how many blobs go into one transaction, and so the most work that stopping can lose.
	batch = 1000
	// slack is how many blobs of other commits the index keeps, on top of twice those of the current one.
	slack = 5000
)

// digest is a blob, ready to be stored.
type digest struct {
	blob     string
	sections []section
	terms    []string // for each section
}

func (l *lexer) digest(blob string, data []byte, secrets []string) digest {
	d := digest{blob: blob}
	if unfit(data) != "" {
		return d
	}
	for _, s := range (span{text: string(data), line: 1}).cut(sectionSize) {
		text := legible(s.text, secrets)
		if b := l.bag(text); b.words > 0 {
			d.sections = append(d.sections, section{Sum: sum(text), Start: int32(s.start), End: int32(s.start + len(s.text)), Line: int32(s.line), Words: int32(b.words)})
			d.terms = append(d.terms, b.marked())
		}
	}
	return d
}

// marked is each of a bag's terms once, and again with each mark that it earns.
func (b bag) marked() string {
	var out strings.Builder
	put := func(wanted bool, term, mark string) {
		if wanted {
			out.WriteString(term)
			out.WriteString(mark)
			out.WriteByte(' ')
		}
	}
	for term, count := range b.count {
		put(true, term, "")
		put(count >= 3, term, markOften)
		put(b.declared[term], term, markDeclared)
	}
	return out.String()
}

// ingest indexes blobs, reading the next while it stores the last. Only one may run at a time.
func (x *index) ingest(ctx context.Context, repo *git.Repo, ids, secrets []string) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []digest, 1)
	group.Go(func() error {
		defer close(batches)
		var l lexer
		var ready []digest
		left := len(ids)
		return repo.ReadBlobs(ctx, ids, func(id string, data []byte) error {
			if ready, left = append(ready, l.digest(id, data, secrets)), left-1; len(ready) == batch || left == 0 {
				select {
				case batches <- ready:
				case <-ctx.Done():
				}
				ready = nil
			}
			return ctx.Err()
		})
	})
	group.Go(func() error {
		for ready := range batches {
			if err := x.store(ctx, ready); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (x *index) store(ctx context.Context, digests []digest) error {
	next := x.last
	err := x.write(ctx, []string{"INSERT INTO terms (rowid, words) VALUES (?, ?)", "INSERT INTO blobs VALUES (?, ?)"}, func(run runner) {
		for _, d := range digests {
			for i, terms := range d.terms {
				next++
				d.sections[i].ID = next
				run(0, next, terms)
			}
		}
		for _, d := range digests {
			packed, _ := binary.Append(nil, binary.LittleEndian, d.sections) // a section has a fixed size
			run(1, d.blob, packed)
		}
	})
	if err == nil {
		for _, d := range digests {
			x.add(d.blob, d.sections)
		}
	}
	return err
}

// runner runs one of a transaction's statements. After an error it does nothing.
type runner func(statement int, args ...any)

func (x *index) write(ctx context.Context, statements []string, work func(runner)) error {
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	prepared := make([]*sql.Stmt, len(statements))
	work(func(i int, args ...any) {
		if err == nil && prepared[i] == nil {
			prepared[i], err = tx.Prepare(statements[i])
		}
		if err == nil {
			_, err = prepared[i].Exec(args...)
		}
	})
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// prune drops the blobs of other commits, once they far outnumber those of a corpus. Like ingest, it runs alone.
func (x *index) prune(ctx context.Context, corpus map[string]string, slack int) error {
	if len(x.blobs) <= 2*len(corpus)+slack {
		return nil
	}
	var dropped []string
	needed := map[int64]bool{}
	for id := range corpus {
		for _, s := range x.blobs[id] {
			needed[s.Sum] = true
		}
	}
	err := x.write(ctx, []string{"DELETE FROM terms WHERE rowid = ?", "DELETE FROM vectors WHERE sum = ?", "DELETE FROM blobs WHERE id = ?"}, func(run runner) {
		for id, sections := range x.blobs {
			if _, current := corpus[id]; current {
				continue
			}
			for _, s := range sections {
				if run(0, s.ID); !needed[s.Sum] {
					run(1, s.Sum)
				}
			}
			run(2, id)
			dropped = append(dropped, id)
		}
	})
	if err == nil {
		for _, id := range dropped {
			x.remove(id)
		}
	}
	return err
}
