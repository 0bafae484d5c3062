// Package git is all of Baton's git: the hub's bare repository, the pool of workspaces, merging,
// and the few things that Baton does to the user's own checkout.
//
// Every operation may be repeated after a crash, and what it commits is durable when it returns.
// Baton's own calls read no user or system config, so nothing in a tree can name a program to run.
// Starting a process is most of a task's git cost, so refs and single loose objects in the hub's
// repository are read and written directly; everything else goes through the git program.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// hardening outranks any repository's config in Baton's own calls.
var hardening = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.attributesFile=" + os.DevNull,
	"core.excludesFile=" + os.DevNull, "core.fsync=committed", "core.quotePath=false",
	"gc.auto=0", "maintenance.auto=false", "protocol.allow=never", "protocol.file.allow=always",
	"protocol.version=2",
}

var program = sync.OnceValues(func() (string, error) { return exec.LookPath("git") })

// command is one run of git.
type command struct {
	args   []string
	dir    string
	env    []string
	stdin  io.Reader
	stderr *bytes.Buffer // set it to see the warnings of a run that succeeds
	held   *lock         // inherited by git, so that the lock outlives a hub that is killed
	asUser bool          // stays on the terminal, where signing and pushing may prompt
}

// own returns one of Baton's own calls on a git directory.
func own(gitDir string, args ...string) command {
	env := []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_COMMITTER_NAME=" + Baton.Name, "GIT_COMMITTER_EMAIL=" + Baton.Email, // for reflogs
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(hardening)), "GIT_DIR=" + gitDir,
	}
	for i, setting := range hardening {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	return command{args: args, dir: gitDir, env: env}
}

// locating are the variables that would point git away from the folder it was given.
var locating = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// user returns a call in the user's checkout, with their config and environment.
func user(dir string, args ...string) command {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(locating, name)
	})
	return command{args: args, dir: dir, env: append(env, "GIT_OPTIONAL_LOCKS=0"), asUser: true}
}

func (c command) with(env ...string) command {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c command) input(text string) command {
	c.stdin = strings.NewReader(text)
	return c
}

func (c command) holding(l *lock) command {
	c.held = l
	return c
}

// literal makes the command's paths plain names, never patterns.
func (c command) literal() command { return c.with("GIT_LITERAL_PATHSPECS=1") }

// output runs the command. What it printed is returned even when it fails.
func (c command) output(ctx context.Context) (string, error) {
	var out strings.Builder
	err := c.to(ctx, &out)
	return out.String(), err
}

func (c command) line(ctx context.Context) (string, error) {
	out, err := c.output(ctx)
	return strings.TrimSuffix(out, "\n"), err
}

// fields runs a command that ends each item with NUL.
func (c command) fields(ctx context.Context) ([]string, error) {
	out, err := c.output(ctx)
	return splitNUL(out), err
}

func (c command) run(ctx context.Context) error { return c.to(ctx, io.Discard) }

// test runs a command that answers no with exit status 1.
func (c command) test(ctx context.Context) (bool, error) {
	err := c.run(ctx)
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// errEnough is how a reader given to stream stops git early without failing.
var errEnough = errors.New("read enough")

// stream hands the command's output to read as it comes.
func (c command) stream(ctx context.Context, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	from, to := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		to.CloseWithError(c.to(ctx, to))
	}()
	err := read(bufio.NewReader(from))
	if err == nil {
		_, err = io.Copy(io.Discard, from)
	}
	cancel()
	from.Close()
	<-done
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// capped returns at most limit bytes of the command's output, and whether there was more.
func (c command) capped(ctx context.Context, limit int) (text string, cut bool, err error) {
	err = c.stream(ctx, func(r *bufio.Reader) (err error) {
		text, cut, err = readCapped(r, limit)
		return err
	})
	return text, cut, err
}

func (c command) to(ctx context.Context, stdout io.Writer) error {
	path, err := program()
	if err != nil {
		return fmt.Errorf("git is not installed; install git %s or later: %w", oldestVersion, err)
	}
	if c.stderr == nil {
		c.stderr = new(bytes.Buffer)
	}
	cmd := exec.CommandContext(ctx, path, c.args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.env, c.stdin, stdout, c.stderr
	// Its own process group keeps Ctrl-C from git; SIGTERM lets it remove its lock files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !c.asUser}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if c.held != nil {
		cmd.ExtraFiles = []*os.File{c.held.file}
	}
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook may leave a process holding the pipes
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return &Error{Command: c.name(), Output: strings.TrimSpace(c.stderr.String()), Err: err}
	}
}

func (c command) name() string {
	args := c.args
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}
