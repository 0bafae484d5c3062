package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"gorm.io/gorm"
)

// Each file is one migration, and its number is the format version that it leads to. A released
// one never changes. The version also covers the JSON inside the rows.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrOutdated means that the file must be migrated, by Open, before it can be read.
var ErrOutdated = errors.New("it was written by an earlier release; run `baton serve` or `baton resume` once to upgrade it")

// pending returns the file's format version and the migrations that it lacks.
func pending(db *gorm.DB) (version int, files []string, err error) {
	if files, err = fs.Glob(migrations, "migrations/*.sql"); err != nil {
		return 0, nil, err
	}
	if err := db.Raw("PRAGMA user_version").Scan(&version).Error; err != nil {
		return 0, nil, err
	}
	if version > len(files) {
		return 0, nil, fmt.Errorf("it has format %d, from a newer Baton, and this one knows up to %d; upgrade Baton", version, len(files))
	}
	return version, files[version:], nil
}

func (s *Store) requireCurrent(ctx context.Context) error {
	_, files, err := pending(s.read(ctx))
	if err == nil && len(files) > 0 {
		return ErrOutdated
	}
	return err
}

// migrate applies all pending migrations or none, after copying the file to PATH.vN.
func (s *Store) migrate(ctx context.Context, path string) error {
	version, files, err := pending(s.writer.WithContext(ctx))
	if err != nil || len(files) == 0 {
		return err
	}
	if version > 0 {
		backup := fmt.Sprintf("%s.v%d", path, version)
		if err := errors.Join(os.RemoveAll(backup), s.writer.Exec("VACUUM INTO ?", backup).Error); err != nil {
			return fmt.Errorf("back up before migrating: %w", err)
		}
	}
	return s.write(ctx, func(tx *gorm.DB) error {
		for _, file := range files {
			script, err := migrations.ReadFile(file)
			if err == nil {
				_, err = tx.Statement.ConnPool.ExecContext(ctx, string(script))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		return tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", version+len(files))).Error
	})
}
