package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/activities/sandbox"
)

const (
	maxListed  = 1000
	retryAfter = 5 * time.Minute
)

// Directory is what a runner keeps between stages: each server's list of tools, so that prompts
// stay the same and a server starts only for a worker that calls it.
type Directory struct {
	dir     string
	outside func() (*sandbox.Sandbox, error)
	lists   sync.Map // of *list
}

// NewDirectory does no work yet. Servers outside the sandbox get their folders in dir.
func NewDirectory(dir string) *Directory {
	return &Directory{dir: dir, outside: sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.New(dir, sandbox.None) })}
}

// startOutside runs a server with the user's rights, but supervised like a command, so that it
// gets no unlisted variable and cannot outlive Baton.
func (d *Directory) startOutside(ctx context.Context, name string, p sandbox.Process) (*sandbox.Running, error) {
	outside, err := d.outside()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(d.dir, "servers", name)
	p.Policy.Workspace, p.Policy.Caches = folder, filepath.Join(d.dir, "caches")
	p.Policy.Config = sandbox.Config{Network: sandbox.NetworkOpen, Env: []string{"HOME"}}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return outside.Start(ctx, p)
}

type list struct {
	turn  chan struct{} // held while the server is asked, so that workers share one wait
	tools []*sdk.Tool
	err   error
	at    time.Time
}

// tools asks a server only once, and one that failed only after a while.
func (d *Directory) tools(ctx context.Context, scope string, l *link) ([]*sdk.Tool, error) {
	stored, _ := d.lists.LoadOrStore(fmt.Sprintf("%q %q %#v", scope, l.name, l.server), &list{turn: make(chan struct{}, 1)})
	known := stored.(*list)
	select {
	case known.turn <- struct{}{}:
		defer func() { <-known.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if known.at.IsZero() || known.err != nil && time.Since(known.at) > retryAfter {
		tools, err := l.list(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		known.tools, known.err, known.at = tools, err, time.Now()
	}
	return known.tools, known.err
}

// list is sorted by name, and has no name twice.
func (l *link) list(ctx context.Context) (tools []*sdk.Tool, err error) {
	err = l.use(ctx, min(startTimeout, l.server.timeout()), func(ctx context.Context) error {
		for tool, err := range l.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			if tools = append(tools, tool); len(tools) > maxListed {
				return fmt.Errorf("it lists over %d tools", maxListed)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(tools, func(a, b *sdk.Tool) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b *sdk.Tool) bool { return a.Name == b.Name }), nil
}
