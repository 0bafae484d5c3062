package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Backup writes a consistent copy of dir/temporal.db to the new file to,
// whether or not a server is running on it, in this process or another.
// To restore, put the copy in a state folder that has no temporal.db* files.
func Backup(ctx context.Context, dir, to string) error {
	from := filepath.Join(dir, fileName)
	if _, err := os.Stat(from); err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("back up to %s: %w", to, fs.ErrExist)
	}
	if err := snapshot(ctx, from, to); err != nil {
		return fmt.Errorf("back up %s: %w", from, err)
	}
	return nil
}

func snapshot(ctx context.Context, from, to string) error {
	return replace(to, func(temp string) error {
		db := connect(from)
		defer db.Close()
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", temp)
		return err
	})
}

// replace has fill write a database in an empty private file, and moves that to
// path in one step.
func replace(path string, fill func(temp string) error) error {
	temp, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = temp.Cleanup() }()
	if err := fill(temp.Name()); err != nil {
		return err
	}
	// SQLite would apply an earlier file's log to the new one.
	if err := os.Remove(path + "-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return temp.CloseAtomicallyReplace()
}
