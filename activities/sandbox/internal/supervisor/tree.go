package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"baton/activities/sandbox/internal/launcher"
)

// grace bounds the wait for a killed process that the kernel will not let go.
const grace = time.Second

const killedCode = 128 + int(syscall.SIGKILL)

// launcherLabel explains the launcher in a list of processes.
const launcherLabel = "--baton-sandbox-launch"

// tree is a command and all that descends from it.
type tree struct {
	pid      int
	launcher *os.File      // a socket to the launcher
	released chan struct{} // closed once the run is claimed and handed over
	exited   chan struct{} // closed when the command has ended, and code is set
	empty    chan struct{} // closed when no process is left
	code     int
}

// startTree starts the launcher. It must be called on the main thread, because
// the child is killed when the thread that started it ends.
func startTree(wrapper []string, stdin, stdout, stderr *os.File) (*tree, error) {
	ours, theirs, err := SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	binary, path, err := openSelf()
	if err != nil {
		return nil, fmt.Errorf("open Baton's own binary: %w", err)
	}
	defer binary.Close()
	if err := adoptOrphans(); err != nil {
		return nil, fmt.Errorf("adopt orphaned processes: %w", err)
	}
	argv := slices.Concat(wrapper, []string{path, launcherLabel})
	env := []string{launcher.Variable + "=1", "GOMAXPROCS=1"} // the runtime starts sooner with one
	files := []uintptr{stdin.Fd(), stdout.Fd(), stderr.Fd(), theirs.Fd(), binary.Fd()}
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: env, Files: files, Sys: childAttr()})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", argv[0], err)
	}
	t := &tree{pid: pid, launcher: ours, released: make(chan struct{}), exited: make(chan struct{}), empty: make(chan struct{})}
	go t.reap()
	return t, nil
}

func (t *tree) reap() {
	defer close(t.empty)
	for leader := t.pid; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == leader {
			leader, t.code = 0, exitCode(status)
			close(t.exited)
		}
	}
}

// exitCode reports a signal as a shell does.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// end kills every process that is left and returns the command's exit code.
// The children of a killed process become ours, and go in the next round.
func (t *tree) end() int {
	kill(-t.pid)
	for round, giveUp := time.Tick(5*time.Millisecond), time.After(grace); ; {
		select {
		case <-t.empty:
			return t.code
		case <-giveUp:
			return t.codeSoFar()
		case <-round:
			killChildren()
		}
	}
}

func (t *tree) codeSoFar() int {
	select {
	case <-t.exited:
		return t.code
	default:
		return killedCode
	}
}

// kill ignores the error of a process that has already gone.
func kill(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }

// RemoveTree deletes a folder that a command wrote to, read-only folders
// within it included.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(path, 0o700) // RemoveAll reports what is still in the way
			}
			return nil
		})
	}
	return os.RemoveAll(dir)
}
