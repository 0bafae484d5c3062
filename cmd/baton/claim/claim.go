// Package claim decides which process is the hub of a state folder, and lets the others find it.
//
// It rests on file locks, which the kernel releases however a process ends:
//
//	hub.lock     held by the hub, from before it opens the state until it has closed it
//	hub.json     its address, which counts only while the hub holds a lock on that very file
//	guests.lock  shared by commands in the middle of a call, which a hub waits for before it leaves
package claim

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Retry is how soon a lock that another process holds is tried again.
const Retry = 10 * time.Millisecond

// Claim is the sole right to change a state folder.
type Claim struct {
	state     string
	lock      *flock.Flock
	published *os.File
}

// Take returns nil if another process has the claim.
func Take(state string) (*Claim, error) {
	lock := flock.New(filepath.Join(state, "hub.lock"))
	if taken, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	} else if !taken {
		return nil, nil
	}
	return &Claim{state: state, lock: lock}, nil
}

// Token is the folder's token. It is made once, so that a browser stays signed in across restarts.
func (c *Claim) Token() (string, error) {
	path := filepath.Join(c.state, "token")
	data, err := os.ReadFile(path)
	token := strings.TrimSpace(string(data))
	if token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		token = rand.Text()
		err = renameio.WriteFile(path, []byte(token+"\n"), 0o600, renameio.IgnoreUmask())
	}
	if err != nil {
		return "", fmt.Errorf("keep the hub's token: %w", err)
	}
	return token, nil
}

// Publish writes hub.json. The caller must be listening at the address until Withdraw.
func (c *Claim) Publish(a Address) error {
	path := addressFile(c.state)
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("write the hub's address: %w", err)
	}
	c.published = file
	if err = errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX), json.NewEncoder(file).Encode(a)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write the hub's address: %w", err)
	}
	return nil
}

// Withdraw takes the address back. One that cannot be removed no longer counts either.
func (c *Claim) Withdraw() {
	if c.published != nil {
		_ = os.Remove(addressFile(c.state))
		_ = unix.Flock(int(c.published.Fd()), unix.LOCK_UN)
		_ = c.published.Close()
		c.published = nil
	}
}

// Release lets another process take the claim.
func (c *Claim) Release() {
	c.Withdraw()
	_ = c.lock.Close() // at worst the lock goes when the process does
}

// WithdrawIf waits until no guest is in a call, then withdraws if idle still holds.
func (c *Claim) WithdrawIf(ctx context.Context, idle func() bool) bool {
	guests := guestLock(c.state)
	defer guests.Close()
	_, _ = guests.TryLockContext(ctx, Retry) // without the lock, a guest at worst sees the hub go
	if !idle() {
		return false
	}
	c.Withdraw()
	return true
}

// Visit keeps the hub, if there is one, from leaving of its own accord until leave is called.
func Visit(ctx context.Context, state string) (leave func()) {
	guests := guestLock(state)
	_, _ = guests.TryRLockContext(ctx, Retry) // without the lock, the guest at worst sees the hub go
	return func() { _ = guests.Close() }
}

func guestLock(state string) *flock.Flock { return flock.New(filepath.Join(state, "guests.lock")) }
