// Package supervisor is the part of the sandbox that runs in processes of its
// own: the supervisor that watches one command, and the launcher that confines
// itself and then becomes that command.
//
// Both are the importing binary, executed again, and take over in init. Go
// initialises packages in import-path order as their imports become ready, so
// this one runs before the heavy ones only while it imports little. In
// particular it must not import net or golang.org/x/sys on Linux.
package supervisor

import (
	"fmt"
	"os"
	"time"
)

// The first argument that gives the binary each of its roles.
const (
	RoleSupervise = "--baton-sandbox-supervise"
	RoleLaunch    = "--baton-sandbox-launch"
	RoleEgress    = "--baton-sandbox-egress"
)

// The files a supervisor inherits.
const (
	specFD   = 3 + iota // the Spec, as JSON
	stopFD              // a byte or the end of the file ends the command
	recordFD            // the Record, locked for as long as the supervisor lives
)

// ProxyPort stands for the port of the proxy in Launch.Env.
const ProxyPort = "{baton-proxy-port}"

// Spec tells a supervisor what to run.
type Spec struct {
	Wrapper []string // a program to run the launcher under, with its arguments
	Launch  Launch
	Routes  Routes
	Timeout time.Duration // zero for none
	Piped   bool          // hand over the supervisor's own stdio instead of recording output
	Remove  []string      // folders to delete afterwards
}

// Launch tells the launcher how to confine itself and what to become.
type Launch struct {
	Argv     []string // Argv[0] is an absolute path
	Env      []string
	Dir      string
	Ports    []int // to listen on at 127.0.0.1; 0 is the proxy, on any free port
	Landlock *Landlock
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

// Landlock is a ruleset in the kernel's terms.
type Landlock struct {
	FS, Net, Scoped uint64 // the rights that are denied unless granted
	Grants          []Grant
}

// Grant allows access to a file, or to everything beneath a folder.
type Grant struct {
	Path   string
	Access uint64
}

func init() {
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[1] {
	case RoleSupervise:
		Exit(supervise())
	case RoleLaunch:
		Exit(launch())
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
