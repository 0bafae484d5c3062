package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"baton/activities/sandbox/internal/launcher"
	"baton/activities/sandbox/internal/supervisor"
)

// job is a process that is about to be started.
type job struct {
	argv     []string
	policy   Policy
	folder   string   // holds its temp folder
	program  []string // what it must read in order to start
	loopback []string
}

// prepare creates a job's folders and works out how to confine it.
func (s *Sandbox) prepare(j job) (supervisor.Spec, error) {
	p := j.policy
	if err := p.validate(); err != nil {
		return supervisor.Spec{}, err
	}
	temp, err := s.tempFolder(j.folder)
	if err != nil {
		return supervisor.Spec{}, fmt.Errorf("create the temp folder: %w", err)
	}
	env, err := s.environment(p, temp)
	if err != nil {
		return supervisor.Spec{}, fmt.Errorf("create the cache folder: %w", err)
	}
	spec := supervisor.Spec{Launch: launcher.Orders{Argv: j.argv, Env: env.list(), Dir: p.Workspace}}
	if err := s.route(&spec, p.Config, env, j.loopback); err != nil {
		return supervisor.Spec{}, err
	}
	err = s.backend.confine(&spec, s.layout(p, temp, j.program), p.Config.Network)
	return spec, err
}

// environment furnishes a HOME and returns the variables that lead to it.
func (s *Sandbox) environment(p Policy, temp string) (variables, error) {
	tempInside := temp
	if s.backend.traits().namespaces {
		tempInside = "/tmp"
	}
	if p.Caches == "" {
		return s.host.environment(p, filepath.Join(tempInside, ".caches"), tempInside), s.host.furnish(temp, ".caches/home", p.Config)
	}
	if s.backend.traits().namespaces {
		// Go's build cache knows a module by its path. Caches that lie side by side get the same
		// one, so that a copy of one is as warm as the original.
		name := fmt.Sprintf(".go-%.4x", sha256.Sum256([]byte(filepath.Dir(p.Caches))))
		if err := os.Symlink(p.Caches, filepath.Join(temp, name)); err == nil || errors.Is(err, fs.ErrExist) {
			p.SetEnv = slices.Concat([]string{"GOPATH=" + filepath.Join(tempInside, name, "go")}, p.SetEnv)
		}
	}
	return s.host.environment(p, p.Caches, tempInside), s.host.furnish(p.Caches, "home", p.Config)
}

// furnish creates a home within dir, and links into it what is readable in the
// user's own. Commands write there, so no link of theirs is followed out of it,
// and what they have put in the way is theirs to keep.
func (h *host) furnish(dir, home string, c Config) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = root.MkdirAll(home, 0o700)
	for _, path := range append(h.readable(c), filepath.Join(h.home, ".tool-versions")) {
		if name, err := filepath.Rel(h.home, path); err == nil && filepath.IsLocal(name) && exists(path) {
			_ = root.MkdirAll(filepath.Join(home, filepath.Dir(name)), 0o700)
			_ = root.Symlink(path, filepath.Join(home, name))
		}
	}
	return nil
}

// maxTempPath leaves room for the sockets that programs create in TMPDIR, whose
// whole path must fit in about 100 bytes.
const maxTempPath = 55

// tempFolder returns the temp folder that belongs to a folder of ours. It is
// inside, unless commands would see too long a path; then a link leads to it.
func (s *Sandbox) tempFolder(folder string) (string, error) {
	path := filepath.Join(folder, "tmp")
	if temp := existingTemp(folder); temp != "" {
		return temp, nil
	}
	os.Remove(path) // a link to a folder that a reboot cleared
	if s.backend.traits().namespaces || len(path) <= maxTempPath {
		return path, os.Mkdir(path, 0o700)
	}
	temp, err := os.MkdirTemp("/tmp", "baton-")
	if err != nil {
		temp, err = os.MkdirTemp("", "b") // inside another sandbox, /tmp is closed
	}
	if err != nil {
		return path, os.Mkdir(path, 0o700)
	}
	return temp, os.Symlink(temp, path)
}

// existingTemp returns a folder's temp folder, if it is there and still ours.
func existingTemp(folder string) string {
	path := filepath.Join(folder, "tmp")
	if target, err := os.Readlink(path); err == nil {
		path = target
	}
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return ""
	}
	return path
}
