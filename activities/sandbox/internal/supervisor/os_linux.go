package supervisor

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"baton/activities/sandbox/internal/launcher"
)

const (
	prSetChildSubreaper = 36
	pollIn              = 1
)

// Self returns a path that runs this very binary, even after it has been
// replaced or deleted.
func Self() string { return "/proc/self/exe" }

// openSelf returns the binary, and its path for a child that inherits it.
// That path also works in a sandbox from which the file is hidden.
func openSelf() (*os.File, string, error) {
	file, err := os.Open(Self())
	return file, "/proc/self/fd/" + strconv.Itoa(launcher.BinaryFD), err
}

func childAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func adoptOrphans() error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func flush(file *os.File) error { return file.Sync() }

// killChildren kills each child of this process, and the group that it leads.
func killChildren() {
	self := strconv.Itoa(os.Getpid())
	eachProcess("stat", func(pid int, stat []byte) {
		// The state and the parent follow the name, which may hold any character.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 1 && string(fields[1]) == self {
			kill(-pid)
			kill(pid)
		}
	})
}

// KillMarked kills the processes that were started with the given NAME=value in
// their environment. It is for those whose supervisor was itself killed.
func KillMarked(variable string) {
	mark := []byte(variable + "\x00")
	eachProcess("environ", func(pid int, environ []byte) {
		if bytes.HasPrefix(environ, mark) || bytes.Contains(environ, append([]byte{0}, mark...)) {
			kill(pid)
		}
	})
}

// eachProcess visits the named file of every process that lets us read it.
func eachProcess(file string, visit func(pid int, content []byte)) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if content, err := os.ReadFile("/proc/" + entry.Name() + "/" + file); err == nil {
				visit(pid, content)
			}
		}
	}
}

func awaitConnection(listeners []*os.File) error {
	type pollFD struct {
		fd     int32
		events int16
		_      int16
	}
	fds := make([]pollFD, len(listeners))
	for i, listener := range listeners {
		fds[i] = pollFD{fd: int32(listener.Fd()), events: pollIn}
	}
	for {
		_, _, errno := syscall.Syscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&fds[0])), uintptr(len(fds)), 0, 0, 0, 0)
		if errno == 0 {
			return nil
		} else if errno != syscall.EINTR {
			return errno
		}
	}
}
