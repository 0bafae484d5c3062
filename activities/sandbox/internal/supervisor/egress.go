package supervisor

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
)

// These keep the refused hosts within the record.
const (
	maxRefused    = 40
	maxHostLength = 260
)

// egress looks after the process that serves the command's proxy. Most commands
// never use the network, so it starts at the first connection.
//
// The process reads Routes from its standard input and lives until that ends.
// It inherits the listeners from descriptor 3 on, and prints each refused host.
type egress struct {
	mu      sync.Mutex
	closed  bool
	link    *os.File
	reading sync.WaitGroup
	refused []string
}

func (e *egress) serveOnDemand(listeners []*os.File, routes Routes, output io.Writer) {
	err := awaitConnection(listeners)
	if err == nil {
		err = e.start(listeners, routes)
	}
	if err != nil {
		fmt.Fprintln(output, "baton: the sandbox's proxy did not start:", err)
	}
	for _, listener := range listeners {
		listener.Close()
	}
}

func (e *egress) start(listeners []*os.File, routes Routes) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	ours, theirs, err := SocketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	// Our own stderr leads to the hub, and writing there after its death is fatal.
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer discard.Close()
	files := []uintptr{theirs.Fd(), theirs.Fd(), discard.Fd()}
	for _, listener := range listeners {
		files = append(files, listener.Fd())
	}
	if _, err := syscall.ForkExec(Self(), []string{"baton", RoleEgress}, &syscall.ProcAttr{Env: os.Environ(), Files: files}); err != nil {
		return err
	}
	e.link = ours
	e.reading.Go(e.readRefusals)
	return json.NewEncoder(ours).Encode(routes)
}

func (e *egress) readRefusals() {
	for lines := bufio.NewScanner(e.link); lines.Scan(); {
		host := lines.Text()
		e.mu.Lock()
		if len(e.refused) < maxRefused && len(host) <= maxHostLength && !slices.Contains(e.refused, host) {
			e.refused = append(e.refused, host)
		}
		e.mu.Unlock()
	}
}

func (e *egress) refusedHosts() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.refused)
}

// close ends the process and waits for the last that it printed.
func (e *egress) close() {
	e.mu.Lock()
	e.closed = true
	if e.link != nil {
		_ = syscall.Shutdown(int(e.link.Fd()), syscall.SHUT_WR) // fails if it has already gone
	}
	e.mu.Unlock()
	e.reading.Wait()
}
