package engine

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.temporal.io/server/common/headers"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/schema/sqlite"
)

const fileName = "temporal.db"

// schema is the layout of a database file. The server neither checks nor
// migrates SQLite schemas, so each file carries the stamp of the one it has.
type schema struct {
	ddl     []string
	release string // of the Temporal server
}

type stamp struct{ release, hash string }

func (s schema) stamp() stamp {
	return stamp{s.release, fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(s.ddl, "\n"))))}
}

func currentSchema() schema {
	var r ddlRecorder
	if err := sqlite.SetupSchemaOnDB(&r); err != nil {
		panic(err) // it only splits text that is compiled in
	}
	return schema{ddl: r.ddl, release: headers.ServerVersion}
}

// ddlRecorder collects the server's statements, leaving out the search index.
type ddlRecorder struct {
	sqlplugin.AdminDB
	ddl []string
}

func (r *ddlRecorder) Exec(statement string, _ ...any) error {
	if !strings.Contains(statement, "executions_visibility") {
		r.ddl = append(r.ddl, statement)
	}
	return nil
}

// openDatabase opens the file at path, first creating or upgrading it to want.
func openDatabase(ctx context.Context, path string, want schema) (*sql.DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(ctx, path, want); err != nil {
			return nil, fmt.Errorf("create %s: %w", path, err)
		}
	}
	db := connect(path)
	var have stamp
	if err := db.QueryRowContext(ctx, "SELECT release, hash FROM baton_schema").Scan(&have.release, &have.hash); err != nil {
		return nil, errors.Join(fmt.Errorf("read %s (if it is damaged, restore a backup): %w", path, err), db.Close())
	}
	if have == want.stamp() {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode=wal") // a restored backup is in another mode
		if err != nil {
			return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
		}
		return db, nil
	}
	if err := errors.Join(db.Close(), upgrade(ctx, path, have, want)); err != nil {
		return nil, err
	}
	return openDatabase(ctx, path, want)
}

func create(ctx context.Context, path string, s schema) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace(path, func(temp string) error { return s.write(ctx, temp) })
}

// upgrade backs the file up, and replaces it with a copy in the new schema.
// Until that last step the file is unchanged, so a failed upgrade can be run again.
func upgrade(ctx context.Context, path string, have stamp, want schema) error {
	written, err := semver.NewVersion(have.release)
	if err != nil || written.GreaterThan(semver.MustParse(want.release)) {
		return fmt.Errorf("%s was written by a newer Baton (Temporal %s; this one has %s): upgrade Baton, or restore a backup",
			path, have.release, want.release)
	}
	backup := fmt.Sprintf("%s.%s.bak", path, written)
	if err := snapshot(ctx, path, backup); err != nil {
		return fmt.Errorf("back up %s before upgrading it: %w", path, err)
	}
	err = replace(path, func(temp string) error {
		if err := want.write(ctx, temp); err != nil {
			return err
		}
		return copyRows(ctx, path, temp)
	})
	if err != nil {
		return fmt.Errorf("upgrade %s, which is unchanged: %w", path, err)
	}
	return nil
}

// write sets up an empty file.
func (s schema) write(ctx context.Context, path string) error {
	db := connect(path, "journal_mode=off")
	defer db.Close()
	script := "BEGIN;" + strings.Join(s.ddl, ";") + ";CREATE TABLE baton_schema (release TEXT NOT NULL, hash TEXT NOT NULL);COMMIT"
	if _, err := db.ExecContext(ctx, script); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "INSERT INTO baton_schema VALUES (?, ?)", s.release, s.stamp().hash)
	return err
}

// copyScript writes the SQL that copies every column which both files have.
const copyScript = `
SELECT group_concat(step, ';') FROM (
	SELECT format('DELETE FROM main."%w"; INSERT INTO main."%w" (%s) SELECT %s FROM old."%w"', name, name, list, list, name) AS step
	FROM (
		SELECT t.name, group_concat(format('"%w"', c.name)) AS list
		FROM main.sqlite_schema t, pragma_table_info(t.name, 'main') c, pragma_table_info(t.name, 'old') o
		WHERE t.type = 'table' AND t.name <> 'baton_schema' AND c.name = o.name
		GROUP BY t.name))`

func copyRows(ctx context.Context, from, to string) error {
	db := connect(to, "journal_mode=off")
	defer db.Close()
	if _, err := db.ExecContext(ctx, "ATTACH ? AS old", from); err != nil {
		return err
	}
	// The old log is deleted before the swap, so nothing may be left in it.
	var busy, frames, moved int
	if err := db.QueryRowContext(ctx, "PRAGMA old.wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errors.New("another program has it open")
	}
	var script string
	if err := db.QueryRowContext(ctx, copyScript).Scan(&script); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "BEGIN;"+script+";COMMIT")
	return err
}
