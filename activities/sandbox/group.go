package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"baton/activities/sandbox/internal/supervisor"
)

// A group's folder holds its name, its temp folder, and two files for each run.
const (
	nameFile     = "name"
	recordSuffix = ".run"
	stopSuffix   = ".stop"
)

// releaseTimeout bounds the wait for a supervisor that does not answer.
const releaseTimeout = 10 * time.Second

type group struct {
	*sync.Mutex
	name, dir string
}

func (s *Sandbox) group(name string) group {
	lock := &s.groups[crc32.ChecksumIEEE([]byte(name))%uint32(len(s.groups))]
	return group{lock, name, filepath.Join(s.dir, digest(name))}
}

// digest turns any text into a file name.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func (g group) create() error {
	path := filepath.Join(g.dir, nameFile)
	if name, err := os.ReadFile(path); err == nil && string(name) == g.name {
		return nil
	}
	if err := os.MkdirAll(g.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(g.name), 0o600)
}

// records returns the paths of the group's records.
func (g group) records() (paths []string) {
	entries, _ := os.ReadDir(g.dir) // a group that ran nothing has no folder
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), recordSuffix) {
			paths = append(paths, filepath.Join(g.dir, entry.Name()))
		}
	}
	return paths
}

// createStopPipe makes the named pipe by which any later hub can stop a run.
// Unlike a stored process id, it can never come to mean another process.
func createStopPipe(record string) (*os.File, error) {
	if err := syscall.Mkfifo(record+stopSuffix, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("create %s: %w", record+stopSuffix, err)
	}
	return os.OpenFile(record+stopSuffix, os.O_RDWR, 0)
}

// openStopPipe fails unless the run's supervisor is alive.
func openStopPipe(record string) (*os.File, error) {
	return os.OpenFile(record+stopSuffix, os.O_WRONLY|syscall.O_NONBLOCK, 0)
}

// Tail returns the output so far of the group's running command, or "".
func (s *Sandbox) Tail(group string) string {
	for _, path := range s.group(group).records() {
		if alive, err := openStopPipe(path); err == nil {
			alive.Close()
			if record := peek(path); record.State == supervisor.Started {
				return text(record.Output)
			}
		}
	}
	return ""
}

// peek reads a record without waiting for it. One that has gone reads as unclaimed.
func peek(path string) supervisor.Record {
	file, err := os.Open(path)
	if err != nil {
		return supervisor.Record{}
	}
	defer file.Close()
	record, _ := supervisor.ReadRecord(file)
	return record
}

// Release ends every process of the group's commands, whichever hub started
// them, and deletes their records and temp folder. Their names can then run again.
func (s *Sandbox) Release(group string) error {
	g := s.group(group)
	g.Lock()
	defer g.Unlock()
	if !exists(g.dir) {
		return nil
	}
	if err := g.stop(); err != nil {
		return fmt.Errorf("end the commands of %s: %w", group, err)
	}
	// The temp folder goes first, so that a failure leaves the group listed.
	for _, dir := range []string{existingTemp(g.dir), g.dir} {
		if err := supervisor.RemoveTree(dir); err != nil {
			return fmt.Errorf("delete the files of %s: %w", group, err)
		}
	}
	return nil
}

func (g group) stop() error {
	records := g.records()
	for _, path := range records {
		if pipe, err := openStopPipe(path); err == nil {
			_, _ = pipe.Write([]byte{0}) // fails if the supervisor has just ended
			pipe.Close()
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	for _, path := range records {
		file, err := os.Open(path)
		if err == nil {
			_, err = awaitRecord(ctx, file)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Groups returns, in order, the groups that have run a command and have not been released.
func (s *Sandbox) Groups() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list command groups: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if name, err := os.ReadFile(filepath.Join(s.dir, entry.Name(), nameFile)); err == nil && digest(string(name)) == entry.Name() {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return names, nil
}
