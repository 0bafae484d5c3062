package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds a wait for something that should happen at once.
const patience = time.Minute

// rig is a sandbox on a scratch machine: a home, Baton's state and a workspace.
type rig struct {
	*Sandbox
	t          testing.TB
	root, home string
	policy     Policy
	ids        atomic.Int64
}

func newRig(t testing.TB, kind string, environ ...string) *rig {
	root := resolve(t.TempDir())
	r := &rig{t: t, root: root, home: filepath.Join(root, "home")}
	r.policy = Policy{Workspace: r.mkdir("state/workspace"), Caches: r.path("state/caches"), Hidden: []string{r.path("state")}}
	for i, variable := range environ {
		environ[i] = os.Expand(variable, func(name string) string { return map[string]string{"ROOT": root, "PATH": os.Getenv("PATH")}[name] })
	}
	var err error
	r.Sandbox, err = newSandbox(r.path("state/sandbox"), kind, append([]string{"HOME=" + r.mkdir("home"), "PATH=" + os.Getenv("PATH")}, environ...))
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() {
		groups, err := r.Groups()
		require.NoError(t, err)
		for _, group := range groups {
			require.NoError(t, r.Release(group))
		}
	})
	return r
}

var (
	confining = []string{Bubblewrap, Landlock, SandboxExec}
	allKinds  = []string{Bubblewrap, Landlock, SandboxExec, None}
)

// each runs a test under each of the kinds that works on this machine.
func each(t *testing.T, kinds []string, test func(*testing.T, *rig), environ ...string) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, kind, append([]string{}, environ...)...))
		})
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.root, name) }

func (r *rig) mkdir(name string) string {
	require.NoError(r.t, os.MkdirAll(r.path(name), 0o700))
	return r.path(name)
}

func (r *rig) write(name, content string) string {
	r.mkdir(filepath.Dir(name))
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(content), 0o700))
	return r.path(name)
}

func (r *rig) read(name string) string {
	data, err := os.ReadFile(r.path(name))
	require.NoError(r.t, err)
	return string(data)
}

func (r *rig) command(script string) Command {
	return Command{Group: "group", ID: fmt.Sprint(r.ids.Add(1)), Script: script, Timeout: patience, Policy: r.policy}
}

func (r *rig) run(c Command) Result {
	r.t.Helper()
	result, err := r.Run(r.t.Context(), c)
	require.NoError(r.t, err)
	return result
}

func (r *rig) sh(script string) Result {
	r.t.Helper()
	return r.run(r.command(script))
}

// ok runs a script that must succeed, and returns its output.
func (r *rig) ok(script string) string {
	r.t.Helper()
	result := r.sh(script)
	require.Zero(r.t, result.ExitCode, "%s\n%s", script, result.Output)
	return result.Output
}

func (r *rig) refused(script string) {
	r.t.Helper()
	result := r.sh(script)
	require.NotZero(r.t, result.ExitCode, "%s\n%s", script, result.Output)
}

// line is a named pipe in the workspace. A script opens it and says something;
// it is silent for good only once every process that inherited it has ended.
type line struct {
	t      testing.TB
	file   *os.File
	reader *bufio.Reader
	keep   *os.File // holds off the end of the file until the script has spoken
}

func (r *rig) fifo(name string) *os.File {
	path := filepath.Join(r.policy.Workspace, name)
	require.NoError(r.t, syscall.Mkfifo(path, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { file.Close() })
	return file
}

func (r *rig) line(name string) *line {
	keep := r.fifo(name)
	file, err := os.Open(keep.Name())
	require.NoError(r.t, err)
	r.t.Cleanup(func() { file.Close() })
	_ = file.SetReadDeadline(time.Now().Add(patience)) // macOS has none for named pipes
	return &line{r.t, file, bufio.NewReader(file), keep}
}

func (l *line) hear() string {
	said, err := l.reader.ReadString('\n')
	require.NoError(l.t, err)
	return said
}

func (l *line) awaitSilence() {
	l.keep.Close()
	_, err := io.Copy(io.Discard, l.reader)
	require.NoError(l.t, err, "a process is still alive")
}

// background runs a command without waiting for it.
func (r *rig) background(c Command) (wait func() (Result, error)) {
	var result Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = r.Run(r.t.Context(), c)
		done <- err
	}()
	return func() (Result, error) {
		err := <-done
		return result, err
	}
}

// stubborn leaves processes that hold the line in each of the ways that escape a
// plain kill. Where there is no setsid, it leaves the rest.
const stubborn = `exec 9>line; trap '' TERM HUP
sleep 600 & ( (sleep 600 &) & )
setsid sh -c 'setsid env -i sleep 600 & sleep 600' 2>/dev/null &
echo ready >&9
`
