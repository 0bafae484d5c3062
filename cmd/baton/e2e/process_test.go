package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"baton/board"
	"baton/cmd/baton/claim"
	"baton/ui/client"
)

// process is one `baton` command.
type process struct {
	w              *world
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// output can be read while it is written.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// result is how a command ended. Its code is -1 if a signal ended it.
type result struct {
	code           int
	stdout, stderr string
}

// command is `baton ARGS`, not yet started, for a test that needs its stdin or stdout.
func (w *world) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(w.t, err)
	cmd := exec.CommandContext(w.t.Context(), self, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.repo, w.env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal that the tests run in
	return cmd
}

// start runs `baton ARGS` in the background, until the test ends at the latest.
func (w *world) start(args ...string) *process {
	w.t.Helper()
	p := &process{w: w, cmd: w.command(args...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	require.NoError(w.t, p.cmd.Start())
	go func() { _ = p.cmd.Wait(); close(p.exited) }() // wait reads the status
	w.t.Cleanup(func() {
		if <-p.exited; w.t.Failed() {
			w.t.Logf("baton %s\n%s%s", strings.Join(args, " "), board.Clip(p.stderr.String(), 4000), board.Clip(p.stdout.String(), 4000))
		}
	})
	return p
}

// run runs `baton ARGS` to its end.
func (w *world) run(args ...string) result {
	w.t.Helper()
	return w.start(args...).wait()
}

// ok runs `baton ARGS`, which must succeed, and returns its stdout.
func (w *world) ok(args ...string) string {
	w.t.Helper()
	return w.start(args...).ok()
}

// json runs `baton ARGS --json`, which must succeed, and decodes what it prints.
func (w *world) json(into any, args ...string) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal([]byte(w.ok(append(args, "--json")...)), into))
}

func (p *process) wait() result {
	p.w.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		require.FailNow(p.w.t, "the command did not end", "%v", p.cmd.Args[1:])
	}
	return result{p.cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// ok waits for the command to succeed, and returns its stdout.
func (p *process) ok() string {
	p.w.t.Helper()
	r := p.wait()
	require.Zero(p.w.t, r.code, "exit status of %v", p.cmd.Args[1:])
	return r.stdout
}

// signal sends a signal to the command alone, and waits for it to end.
func (p *process) signal(s syscall.Signal) result {
	p.w.t.Helper()
	_ = p.cmd.Process.Signal(s) // it may have ended already
	return p.wait()
}

func (p *process) kill() { p.signal(syscall.SIGKILL) }

// says waits until the command has printed text, on either stream.
func (p *process) says(text string) {
	p.w.t.Helper()
	p.w.until("the command says "+text, func() bool {
		over := p.over()
		said := strings.Contains(p.stdout.String()+p.stderr.String(), text)
		require.True(p.w.t, said || !over, "the command ended without saying %q", text)
		return said
	})
}

func (p *process) over() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// serve starts `baton serve`, and returns once it is up.
func (w *world) serve(args ...string) *process {
	w.t.Helper()
	p := w.start(append([]string{"serve"}, args...)...)
	p.says("Baton is at")
	return p
}

// address waits for a hub.
func (w *world) address() (a claim.Address) {
	w.t.Helper()
	w.until("a hub is running", func() (running bool) { a, running = claim.Find(w.home); return running })
	return a
}

// stopHub kills the hub that one of this world's commands has left in the background.
func (w *world) stopHub() {
	w.until("the hub has gone", func() bool {
		a, running := claim.Find(w.home)
		if running {
			_ = syscall.Kill(a.PID, syscall.SIGKILL) // it may be stopping already
		}
		return !running
	})
}

// api is a client of the running hub.
func (w *world) api() *client.Client {
	w.t.Helper()
	a := w.address()
	return client.New(a.URL, a.Token)
}

// request sends a signed-in request to the running hub. A body is JSON.
func (w *world) request(method, path, body string) (status int, text string) {
	w.t.Helper()
	a := w.address()
	req, err := http.NewRequestWithContext(w.ctx(), method, a.URL+path, strings.NewReader(body))
	require.NoError(w.t, err)
	req.Header = http.Header{"Authorization": {"Bearer " + a.Token}, "Content-Type": {"application/json"}}
	res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	require.NoError(w.t, err)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	require.NoError(w.t, err)
	return res.StatusCode, string(data)
}
