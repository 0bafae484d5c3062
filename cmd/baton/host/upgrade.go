package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"baton/activities/hub"
	"baton/board/store"
	"baton/cmd/baton/claim"
)

// openToRead opens the store for looking. One from an earlier release is migrated first, unless
// a hub has it: every command looks before it acts, so none could get as far as starting a hub.
func openToRead(ctx context.Context, path string) (*store.Store, error) {
	s, outdated := store.OpenToRead(ctx, path)
	if !errors.Is(outdated, store.ErrOutdated) {
		return s, blameDisk(outdated, filepath.Dir(path))
	}
	c, err := claim.Take(filepath.Dir(path))
	if err != nil || c == nil {
		return nil, errors.Join(outdated, err)
	}
	defer c.Release()
	if s, err = store.Open(ctx, path); err == nil {
		err = s.Close()
	}
	if err != nil {
		return nil, err
	}
	return store.OpenToRead(ctx, path)
}

// blameDisk names a full disk, which SQLite reports as an I/O error with a number.
func blameDisk(err error, dir string) error {
	if err == nil || hub.DiskTrouble(dir) == "" {
		return err
	}
	return fmt.Errorf("%w; its disk is nearly full, so make room there first", err)
}
