package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"baton/activities/sandbox/internal/supervisor"
)

// maxScript is below the longest argument that Linux passes to a program.
const maxScript = 128_000

// ErrReleased is returned by Run when the group is released while it waits.
var ErrReleased = errors.New("the command was ended because its group was released")

// Command is a shell script to run once.
type Command struct {
	Group, ID string        // any text; together they name one run until the group is released
	Script    string        // for bash, or sh where there is none
	Timeout   time.Duration // zero for none
	Policy    Policy
}

// Result is how a command ended.
type Result struct {
	Output       string // stdout and stderr as they came, valid UTF-8; of a long one, the first 10 KB and last 20 KB
	ExitCode     int    // 128+n after signal n; -1 if Unknown
	TimedOut     bool
	Unknown      bool     // the supervisor vanished, as after a reboot: the command may have done any part of its work
	RefusedHosts []string // each is a pattern that Config.Hosts accepts
	Took         time.Duration
}

// Run starts the command, or attaches to the run with its name, or returns that
// run's stored result. It never runs a command twice. When the script ends, so
// does all that it started.
//
// When ctx ends, Run returns its error and leaves the command running. Apart
// from that and ErrReleased, an error means that the command has not started,
// and that a later call may start it.
func (s *Sandbox) Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Script) > maxScript || strings.ContainsRune(c.Script, 0) {
		return Result{ExitCode: 126, Output: fmt.Sprintf("A command may have at most %d bytes, and no NUL byte. Write it to a file and run that.\n", maxScript)}, nil
	}
	for ctx.Err() == nil {
		record, err := s.attempt(ctx, c)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			return Result{}, fmt.Errorf("run command: %w", err)
		case record.State == supervisor.Stopped:
			return Result{}, ErrReleased
		case record.State != supervisor.Unclaimed:
			return newResult(record), nil
		}
	}
	return Result{}, ctx.Err()
}

func newResult(r supervisor.Record) Result {
	result := Result{Output: text(r.Output), ExitCode: r.ExitCode, TimedOut: r.State == supervisor.TimedOut, RefusedHosts: r.Refused, Took: r.Took}
	if r.State == supervisor.Started {
		result.Unknown, result.ExitCode = true, -1
	}
	return result
}

// text replaces with one byte, so that binary output cannot grow.
func text(output []byte) string { return strings.ToValidUTF8(string(output), "?") }

// explained prefers what a failed program said to its exit status.
func explained(err error, output []byte) error {
	if said := strings.TrimSpace(text(output)); said != "" {
		return errors.New(strings.ReplaceAll(said, "\n", ": "))
	}
	return err
}

// attempt returns the run's last record. That is unclaimed if another hub began
// to start the command and was killed in the act.
func (s *Sandbox) attempt(ctx context.Context, c Command) (supervisor.Record, error) {
	file, failure, err := s.ensureStarted(c)
	if err != nil {
		return supervisor.Record{}, err
	}
	record, err := awaitRecord(ctx, file)
	if err == nil && record.State == supervisor.Unclaimed && failure != nil {
		err = <-failure
	}
	return record, err
}

// ensureStarted starts a supervisor unless the run has or had one. It returns the
// run's record, and a channel for the last words of a supervisor that it started.
//
// The lock on the record is what makes a run unique. It is taken here and
// inherited, so there is no instant at which a supervisor lives without it.
func (s *Sandbox) ensureStarted(c Command) (record *os.File, failure <-chan error, err error) {
	g := s.group(c.Group)
	g.Lock()
	defer g.Unlock()
	if err := g.create(); err != nil {
		return nil, nil, err
	}
	path := filepath.Join(g.dir, digest(c.ID)+recordSuffix)
	claim, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer claim.Close()
	if err = flock(claim, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		failure, err = s.startUnclaimed(c, g.dir, claim)
	}
	if err != nil && !errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil, err
	}
	record, err = os.Open(path)
	return record, failure, err
}

func (s *Sandbox) startUnclaimed(c Command, folder string, claim *os.File) (<-chan error, error) {
	if record, err := supervisor.ReadRecord(claim); err != nil || record.State != supervisor.Unclaimed {
		return nil, err
	}
	c.Policy.SetEnv = slices.Concat(c.Policy.SetEnv, []string{mark(claim.Name())})
	spec, err := s.prepare(job{argv: []string{s.host.shell, "-c", "--", c.Script}, policy: c.Policy, folder: folder})
	if err != nil {
		return nil, err
	}
	spec.Timeout = c.Timeout
	stop, err := createStopPipe(claim.Name())
	if err != nil {
		return nil, err
	}
	defer stop.Close()
	child, err := s.supervise(spec, stop, claim)
	if err != nil {
		return nil, err
	}
	failure := make(chan error, 1)
	go func() {
		s.keepSpare()
		failure <- child.wait()
	}()
	return failure, nil
}

// awaitRecord waits until no supervisor holds the record, then reads and closes
// it. The wait cannot be interrupted, so after ctx ends it goes on unheeded.
func awaitRecord(ctx context.Context, file *os.File) (supervisor.Record, error) {
	var record supervisor.Record
	done := make(chan error, 1)
	go func() {
		err := flock(file, syscall.LOCK_SH)
		if err == nil {
			record, err = supervisor.ReadRecord(file)
		}
		if record.State == supervisor.Started {
			supervisor.KillMarked(mark(file.Name()))
		}
		done <- errors.Join(err, file.Close())
	}()
	select {
	case err := <-done:
		return record, err
	case <-ctx.Done():
		return supervisor.Record{}, ctx.Err()
	}
}

// mark is the variable by which a run's processes are found if its supervisor is killed.
func mark(recordPath string) string { return "BATON_RUN=" + digest(recordPath) }

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
