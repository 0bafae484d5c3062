package host

import (
	"context"
	"errors"
	"path/filepath"

	"baton/board/store"
	"baton/cmd/baton/claim"
)

// openToRead opens the store for looking. One from an earlier release is migrated first, unless
// a hub has it: every command looks before it acts, so none could get as far as starting a hub.
func openToRead(ctx context.Context, path string) (*store.Store, error) {
	s, outdated := store.OpenToRead(ctx, path)
	if !errors.Is(outdated, store.ErrOutdated) {
		return s, outdated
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
