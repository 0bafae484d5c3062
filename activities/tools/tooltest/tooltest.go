// Package tooltest calls tools as a worker does: through a Box and its gate, with a workspace and a real sandbox.
package tooltest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/agent"
	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

// Worker is a Box whose user gives the same answer to everything.
type Worker struct {
	*tools.Box
	Dir    string // the workspace
	Answer board.Answer
	Asked  []board.Ask
	Starts int

	t     *testing.T
	calls int
}

// Gate is that of a built-in mode.
func Gate(t *testing.T, mode string) modes.Gate {
	m, err := modes.Builtin().Get(mode)
	require.NoError(t, err)
	return modes.Gate{Modes: []modes.Mode{m}}
}

// New returns a worker with no tools and an empty workspace.
func New(t *testing.T, gate modes.Gate) *Worker {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	w := &Worker{Dir: dir, t: t}
	w.Box = &tools.Box{
		Gate:    gate,
		Journal: agent.NewJournal(nil, func(context.Context, board.Entry) error { return nil }),
		Save:    func(context.Context, *board.Entry) error { return nil },
		Ask: func(_ context.Context, ask board.Ask) (board.Answer, error) {
			w.Asked = append(w.Asked, ask)
			return w.Answer, nil
		},
	}
	return w
}

// Add gives the worker tools.
func (w *Worker) Add(more ...tools.Tool) { w.Tools = append(w.Tools, more...) }

// Use calls a tool, and fails the test if that would stop the stage.
func (w *Worker) Use(tool, arguments string) board.Entry {
	w.t.Helper()
	w.calls++
	result, err := w.Call(w.t.Context(), fmt.Sprint(w.calls), board.Call{Name: tool, Arguments: arguments})
	require.NoError(w.t, err)
	return result
}

// Write puts a file in the workspace.
func (w *Worker) Write(name, content string) {
	path := filepath.Join(w.Dir, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(w.t, os.WriteFile(path, []byte(content), 0o644))
}

// Start runs a program in the workspace, in the sandbox that BATON_SANDBOX names or else the best there is.
func (w *Worker) Start(ctx context.Context, p sandbox.Process) (*sandbox.Running, error) {
	box, err := sandbox.New(filepath.Join(filepath.Dir(w.Dir), "commands"), os.Getenv("BATON_SANDBOX"))
	if err != nil {
		return nil, err
	}
	w.Starts++
	p.Policy.Workspace = w.Dir
	return box.Start(ctx, p)
}

// Need skips a test whose program is missing, except on CI, which must have it.
func Need(t *testing.T, program string, found bool) {
	t.Helper()
	if !found && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", program)
	}
	require.True(t, found, "CI must install %s", program)
}
