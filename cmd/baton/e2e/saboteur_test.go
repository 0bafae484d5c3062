package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"
)

// doom is when a command is to be ended, and how.
type doom struct {
	// at is baton.db or temporal.db for a commit to that file, .db for one to either, or git for a call of git.
	at     string
	n      int64
	delay  time.Duration // with none, the nth commit never happens
	signal syscall.Signal
}

const doomVariable = "BATON_E2E_DOOM"

// Each boundary that a doomed command passes adds a byte to this file.
func (w *world) tally() string { return filepath.Join(w.dir, "tally") }

// init arms a doomed command through the SQLite driver, so the product needs no hook.
func init() {
	var d doom
	var tally string
	if _, err := fmt.Sscanf(os.Getenv(doomVariable), "%s %d %d %d %q", &d.at, &d.n, &d.delay, &d.signal, &tally); err != nil {
		return
	}
	file, err := os.OpenFile(tally, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		panic(err)
	}
	var commits atomic.Int64
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, name string) error {
		if strings.Contains(name, d.at+"?") {
			conn.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
				if _, _ = file.WriteString("."); commits.Add(1) == d.n {
					d.strike()
				}
				return 0
			})
		}
		return nil
	})
}

func (d doom) strike() {
	end := func() { _ = syscall.Kill(os.Getpid(), cmp.Or(d.signal, syscall.SIGKILL)) }
	if d.delay > 0 {
		time.AfterFunc(d.delay, end)
		return
	}
	end()
	time.Sleep(patience)
}

// doomed starts `baton ARGS`, to meet its doom unless it ends first.
func (w *world) doomed(d doom, args ...string) *process {
	w.t.Helper()
	defer func(env []string) { w.env = env }(w.env)
	setting := fmt.Sprintf("%s=%s %d %d %d %q", doomVariable, d.at, d.n, d.delay, d.signal, w.write(w.tally(), ""))
	if d.at == "git" { // the call itself goes on, as an orphan
		git, err := exec.LookPath("git")
		require.NoError(w.t, err)
		const wrapper = "#!/bin/sh\nPATH='%s'\nprintf . >>'%s'\n[ $(wc -c <'%[2]s') -ge %d ] && [ ! -e '%[2]s.struck' ] && : >'%[2]s.struck' && kill -9 $PPID\nexec '%[4]s' \"$@\"\n"
		path := w.write("../bin/git", fmt.Sprintf(wrapper, os.Getenv("PATH"), w.tally(), cmp.Or(d.n, 1<<30), git))
		setting = "PATH=" + filepath.Dir(path) + ":" + os.Getenv("PATH")
	}
	w.env = append(slices.Clip(w.env), setting)
	return w.start(args...)
}
