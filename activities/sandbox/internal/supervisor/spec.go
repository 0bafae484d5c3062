// Package supervisor is the process that watches one command: it claims the run,
// records its output and status, enforces its timeout and ends its descendants.
//
// It is the importing binary, executed again, and takes over in init. Go
// initialises packages in import-path order as their imports become ready, so
// this one runs before the heavy ones only while it imports little. In
// particular it must not import net or golang.org/x/sys on Linux.
package supervisor

import (
	"fmt"
	"os"
	"time"

	"baton/activities/sandbox/internal/launcher"
)

// The first argument that gives the binary each of its roles.
const (
	RoleSupervise = "--baton-sandbox-supervise"
	RoleEgress    = "--baton-sandbox-egress"
)

// NoLinger stops a binary built with the race detector from sleeping as it exits.
const NoLinger = "GORACE=atexit_sleep_ms=0"

// Spec tells a supervisor what to run.
type Spec struct {
	Wrapper []string // a program to run the launcher under, with its arguments
	Launch  launcher.Orders
	Routes  Routes
	Timeout time.Duration // zero for none
	Piped   bool          // hand over the supervisor's own stdio instead of recording output
	Remove  []string      // folders to delete afterwards
}

// Routes tells the egress process what to do with connections to Launch.Ports.
type Routes struct {
	Targets  []string // for each port, the address it leads to, or "" for the proxy
	Public   []string // host patterns allowed at public addresses only
	Listed   []string // host patterns that the user chose
	Upstream Upstream
}

// Upstream holds the user's own proxy variables.
type Upstream struct{ HTTP, HTTPS, Except string }

func init() {
	if len(os.Args) == 2 && os.Args[1] == RoleSupervise {
		Exit(supervise())
	}
}

// Exit ends a process that ran in one of the roles.
func Exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(126)
	}
	os.Exit(0)
}
