// Package e2e tries the whole product from outside: real processes, git, SQLite and sandbox, and
// a scripted model over HTTP. The test binary is also `baton`, so that nothing is built meanwhile.
//
//	w := newWorld(t, diligent)
//	w.ok("run", w.plan("tasks: [{id: a, title: Add a}]"), "--id", "b")
//	assert.Equal(t, []string{"a"}, w.landed("b"))
package e2e

import (
	"os"
	"strings"
	"testing"

	"baton/cmd/baton/cli"
	"baton/cmd/baton/host"
)

// asBaton is set for the processes that tests start.
const asBaton = "BATON_E2E"

func TestMain(m *testing.M) {
	// A command's name counts too: the variable does not reach into a sandbox.
	if os.Getenv(asBaton) != "" || len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(cli.Main(withOperator(host.Wiring())))
	}
	os.Exit(m.Run())
}
