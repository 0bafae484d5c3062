// Package project lays out what Baton keeps for each of the user's repositories: a bare
// repository, workspaces and build caches.
package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"baton/activities/git"
)

// Project is one repository's folder.
type Project struct {
	Dir  string
	Repo *git.Repo
	// Tasks is where workers work. Queue is where merged trees are tested: no worker can write there.
	Tasks, Queue Bench
	// Fetching is held by a runner while it gets commits from its hub.
	Fetching sync.Mutex
}

// Bench is a pool of workspaces and the build caches that they share.
type Bench struct {
	*git.Pool
	Caches string
	Agents string // what outside agents keep, a folder for each stage
}

// SeedCaches gives the workers a copy of the queue's build caches, if they have none yet: the
// first of them would otherwise all build from nothing at once. Nothing ever flows the other way.
func (p *Project) SeedCaches() {
	if _, err := os.Stat(p.Tasks.Caches); err == nil {
		return
	}
	staged, err := os.MkdirTemp(p.Dir, "seed-")
	if err != nil {
		return
	}
	if os.CopyFS(staged, os.DirFS(p.Queue.Caches)) != nil || os.Rename(staged, p.Tasks.Caches) != nil {
		_ = os.RemoveAll(staged) // a cold cache is only slower
	}
}

// ID names the project of a checkout. Linked worktrees share one.
func ID(c git.Checkout) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(filepath.Base(filepath.Dir(c.CommonDir))))
	return fmt.Sprintf("%.30s_%.5x", name, sha256.Sum256([]byte(c.CommonDir)))
}

// Shelf holds the projects of one state folder.
type Shelf struct {
	Dir string

	mu   sync.Mutex
	open map[string]*Project
}

// IDs lists the projects on the shelf.
func (s *Shelf) IDs() (ids []string, err error) {
	entries, err := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return ids, err
}

// Existing is Open for an id that came from outside.
func (s *Shelf) Existing(ctx context.Context, id string) (*Project, error) {
	if ids, err := s.IDs(); !slices.Contains(ids, id) {
		return nil, cmp.Or(err, fmt.Errorf("there is no project %q", id))
	}
	return s.Open(ctx, id)
}

// Open returns a project, creating its folder if need be.
func (s *Shelf) Open(ctx context.Context, id string) (*Project, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.open[id]; p != nil {
		return p, nil
	}
	dir := filepath.Join(s.Dir, id)
	repo, err := git.Open(ctx, filepath.Join(dir, "repo.git"))
	if err != nil {
		return nil, err
	}
	bench := func(name string) Bench {
		return Bench{git.NewPool(repo, filepath.Join(dir, name)), filepath.Join(dir, name+"-caches"), filepath.Join(dir, name+"-agents")}
	}
	if s.open == nil {
		s.open = map[string]*Project{}
	}
	s.open[id] = &Project{Dir: dir, Repo: repo, Tasks: bench("tasks"), Queue: bench("queue")}
	return s.open[id], nil
}
