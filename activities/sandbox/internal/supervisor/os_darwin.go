package supervisor

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Self returns the path that this binary was started by.
func Self() string {
	path, _ := os.Executable() // running the empty path reports the failure
	return path
}

func openSelf() (*os.File, string, error) {
	file, err := os.Open(Self())
	return file, Self(), err
}

func childAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// macOS cannot adopt orphans, so a command's process group is all that is ended.
func adoptOrphans() error { return nil }

// killChildren kills each child of this process.
func killChildren() {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, p := range processes {
		if int(p.Eproc.Ppid) == os.Getpid() {
			kill(int(p.Proc.P_pid))
		}
	}
}

// KillMarked does nothing on macOS, which has no /proc to search.
func KillMarked(string) {}

// flush does not use File.Sync, which on macOS empties the drive's whole cache
// and takes longer than most commands.
func flush(file *os.File) error { return syscall.Fsync(int(file.Fd())) }

func awaitConnection(listeners []*os.File) error {
	fds := make([]unix.PollFd, len(listeners))
	for i, listener := range listeners {
		fds[i] = unix.PollFd{Fd: int32(listener.Fd()), Events: unix.POLLIN}
	}
	for {
		if _, err := unix.Poll(fds, -1); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
