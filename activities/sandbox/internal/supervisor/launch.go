package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// The files a launcher inherits.
const (
	supervisorFD = 3 + iota
	binaryFD
)

var errNoLauncher = errors.New("the sandbox did not start")

// handOver sends the launcher its orders, and returns the sockets on which it
// listens once it is confined. They belong to the command's network, which is
// how the proxy is reached from a namespace with no way out.
func handOver(launcher *os.File, l Launch) ([]*os.File, error) {
	if json.NewEncoder(launcher).Encode(l) != nil {
		return nil, errNoLauncher
	}
	control := make([]byte, syscall.CmsgSpace(4*len(l.Ports)))
	n, size, err := 0, 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		n, size, _, _, err = syscall.Recvmsg(int(launcher.Fd()), make([]byte, 1), control, 0)
	}
	if err != nil || n == 0 {
		return nil, errNoLauncher
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	listeners := make([]*os.File, len(fds))
	for i, fd := range fds {
		listeners[i] = inherit(fd, "listener")
	}
	return listeners, err
}

// launch confines this process and replaces it with the command. It runs during
// init, and so stays on the one thread that it confines.
func launch() error {
	syscall.CloseOnExec(binaryFD)
	supervisor := inherit(supervisorFD, "supervisor")
	defer supervisor.Close()
	var l Launch
	if err := json.NewDecoder(supervisor).Decode(&l); err != nil {
		return fmt.Errorf("read the command: %w", err)
	}
	if err := os.Chdir(l.Dir); err != nil {
		return err
	}
	rights, err := l.listen()
	if err != nil {
		return err
	}
	if err := confine(l.Landlock); err != nil {
		return err
	}
	if err := syscall.Sendmsg(supervisorFD, []byte{0}, rights, nil, 0); err != nil {
		return fmt.Errorf("answer the supervisor: %w", err)
	}
	return fmt.Errorf("run %s: %w", l.Argv[0], syscall.Exec(l.Argv[0], l.Argv, l.Env))
}

// listen opens the ports, writes the proxy's into the environment, and returns
// the control message that passes the sockets on.
func (l *Launch) listen() ([]byte, error) {
	if len(l.Ports) == 0 {
		return nil, nil
	}
	fds := make([]int, len(l.Ports))
	for i, port := range l.Ports {
		fd, bound, err := listenLoopback(port)
		if err != nil {
			return nil, fmt.Errorf("listen on port %d: %w", port, err)
		}
		if fds[i] = fd; port == 0 {
			for j, variable := range l.Env {
				l.Env[j] = strings.ReplaceAll(variable, ProxyPort, strconv.Itoa(bound))
			}
		}
	}
	return syscall.UnixRights(fds...), nil
}

func listenLoopback(port int) (fd, bound int, err error) {
	if fd, err = syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0); err != nil {
		return 0, 0, err
	}
	syscall.CloseOnExec(fd)
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return 0, 0, err
	}
	address, err := syscall.Getsockname(fd)
	if err != nil {
		return 0, 0, err
	}
	return fd, address.(*syscall.SockaddrInet4).Port, syscall.Listen(fd, 1024)
}
