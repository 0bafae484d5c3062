package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

// fleet is a hub that does no work, on an outside Temporal, and runners with state folders of their own.
type fleet struct {
	*world
	temporal, secure, token string
	hub                     *process
	runners                 map[string]*process
}

// freeAddress is below the range that the system gives out, so that nothing takes it before its server does.
func freeAddress() string {
	for {
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 15000+rand.IntN(15000))); err == nil {
			defer l.Close()
			return l.Addr().String()
		}
	}
}

func newFleet(t testing.TB, s script) *fleet {
	program, err := exec.LookPath("temporal")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("Temporal's command-line program is not on PATH")
	}
	require.NoError(t, err)
	f := &fleet{world: newWorld(t, s), temporal: freeAddress(), secure: freeAddress(), runners: map[string]*process{}}
	_, port, _ := net.SplitHostPort(f.temporal)
	server := exec.CommandContext(t.Context(), program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
	server.Env = []string{"HOME=" + f.dir}
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	f.until("Temporal is up", func() bool {
		return exec.Command(program, "operator", "namespace", "describe", "-n", "default", "--address", f.temporal).Run() == nil
	})
	f.hub = f.serve("--temporal", f.temporal, "--runners", "0", "--listen-tls", f.secure, "--temporal-ui", "http://localhost:8233")
	f.token = strings.TrimSpace(f.ok("runner", "token", "test"))
	return f
}

// launch starts a runner, or starts it again, in the state folder with this name.
func (f *fleet) launch(folder string, slots int) (p *process, home string) {
	home = filepath.Join(f.dir, folder)
	f.write(filepath.Join(home, "config.yaml"), f.read(filepath.Join(f.home, "config.yaml")))
	elsewhere := *f.world
	elsewhere.repo, elsewhere.env = home, append(slices.Clone(f.env), "BATON_HOME="+home, "BATON_TOKEN="+f.token)
	return elsewhere.start("runner", "--hub", "https://"+f.secure, "--temporal", f.temporal, "--slots", fmt.Sprint(slots)), home
}

func (f *fleet) addRunner(folder string, slots int) {
	p, home := f.launch(folder, slots)
	p.says("runner started")
	f.runners[f.read(filepath.Join(home, "runner", "name"))] = p
}

// worker is the runner that has a task's first stage.
func (f *fleet) worker(task string) *process { return f.runners[f.task("b", task).Stages[0].Runner] }

// stepwise has task a count to four by the shell, and holds each reply at its own latch.
func stepwise() (script, []*latch) {
	latches := []*latch{newLatch(), newLatch(), newLatch(), newLatch()}
	return func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task != "a" || r.Mode == "reviewer" {
			return diligent(ctx, r)
		} else if r.Turn() > len(latches) {
			return handoff("done")
		} else if r.Turn() > 0 {
			latches[r.Turn()-1].hold(ctx)
		}
		return runCommand(fmt.Sprintf("echo %d >> count.txt", r.Turn()))
	}, latches
}

func TestAConversationGoesOnAsEachRunnerAndTheHubAreLostInTurn(t *testing.T) {
	s, latches := stepwise()
	f := newFleet(t, s)
	for _, folder := range []string{"one", "two", "three"} {
		f.addRunner(folder, 2)
	}
	f.ok("run", "--id", "b", "--detach", "--check", "test -e README.md", f.plan("tasks: [{id: a, title: SECRET-TITLE}, {id: z, title: Z, needs: [a]}]"))
	// takeover returns once another runner has asked the model for the turn that was lost.
	takeover := func(l *latch, lose func(*process)) *process {
		f.reaches(l)
		lost, asked, start := f.worker("a"), len(f.requests("a", "")), time.Now()
		lose(lost)
		f.until("another runner goes on", func() bool { return len(f.requests("a", "")) > asked })
		t.Log("taken over after", time.Since(start))
		l.open()
		return lost
	}
	takeover(latches[0], (*process).kill)
	frozen := takeover(latches[1], func(p *process) { require.NoError(t, p.cmd.Process.Signal(syscall.SIGSTOP)) })
	f.reaches(latches[2])
	require.NoError(t, frozen.cmd.Process.Signal(syscall.SIGCONT)) // it wakes with a reply in hand, which it must not store

	f.hub.kill()
	asked := len(f.requests("a", ""))
	latches[2].open()
	f.worker("a").says("check in with the hub")
	assert.Len(t, f.requests("a", ""), asked, "no model is called while the hub is down")
	f.serve()

	f.reaches(latches[3])
	assert.Len(t, f.requests("a", ""), asked+1, "the reply that came meanwhile was kept")
	draining := f.worker("a")
	require.NoError(t, draining.cmd.Process.Signal(syscall.SIGTERM))
	draining.says("runner draining")
	latches[3].open()
	draining.ok()

	v := f.awaitBoard("b", board.Done)
	assert.Equal(t, "0\n1\n2\n3\n4", f.show("b", "count.txt"))
	assert.Equal(t, []string{"a", "z"}, f.landed("b"))
	assert.Equal(t, "http://localhost:8233/namespaces/default/workflows/board%2Fb", v.Workflow)
	for _, workflow := range []string{"board/b", "queue/b", "task/b/a/1"} {
		history := f.history(workflow)
		require.Contains(t, history, `"board"`)
		for _, text := range []string{"SECRET-TITLE", "count.txt", "scripted-key", "The worker's summary"} {
			assert.False(t, strings.Contains(history, text), "%s holds %q", workflow, text)
		}
	}
}

func TestCancelReachesAFullRunner(t *testing.T) {
	f := newFleet(t, diligent)
	f.addRunner("one", 1)
	f.ok("run", "--id", "b", "--detach", f.plan("tasks: [{id: a, run: sleep 600}, {id: b, run: sleep 600}]"))
	busy := func() int {
		listed, err := f.api().Fleet(f.ctx())
		require.NoError(t, err)
		return len(listed.Runners[0].Leases)
	}
	f.until("the runner is full", func() bool { return busy() == 1 })
	v := f.view("b")
	assert.ElementsMatch(t, []string{"running its command", "waiting for a runner"}, []string{v.Tasks[0].Reason, v.Tasks[1].Reason})
	f.ok("cancel", "b")
	assert.Equal(t, board.Cancelled, f.view("b").State)
	f.until("the runner has let go", func() bool { return busy() == 0 })
}

// history is what Temporal holds of a workflow, with its payloads decoded.
func (f *fleet) history(workflow string) string {
	out, err := exec.Command("temporal", "workflow", "show", "--address", f.temporal, "-w", workflow, "-o", "json").Output()
	require.NoError(f.t, err)
	return regexp.MustCompile(`"data": "[^"]*`).ReplaceAllStringFunc(string(out), func(field string) string {
		payload, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(field, `"data": "`))
		return string(payload)
	})
}

func TestARunnerTokenOnlyWorksAndCanBeRevoked(t *testing.T) {
	f := newFleet(t, diligent)
	f.addRunner("one", 1)
	f.addRunner("two", 1)
	assert.Equal(t, 1, f.run("run", "--id", "b", "--approve", "each", f.plan("tasks: [{id: a, title: A, check: 'true'}]")).code)

	stages := f.task("b", "a").Stages
	for _, s := range stages {
		assert.Equal(t, stages[0].Runner, s.Runner, "a task stays where its workspace is")
	}

	post := func(path, version, body string) (int, string) {
		req, err := http.NewRequestWithContext(f.ctx(), http.MethodPost, f.address().URL+path, strings.NewReader(body))
		require.NoError(t, err)
		secret, _, _ := strings.Cut(f.token, ".")
		req.Header = http.Header{"Authorization": {"Bearer " + secret}, "X-Baton-Runner": {"x"}, "X-Baton-Version": {version}}
		res, err := http.DefaultTransport.RoundTrip(req)
		require.NoError(t, err)
		defer res.Body.Close()
		text, _ := io.ReadAll(res.Body)
		return res.StatusCode, string(text)
	}
	listed, err := f.api().Fleet(f.ctx())
	require.NoError(t, err)
	version := listed.Runners[0].Version
	status, _ := post("/api/v1/boards/b/accept", version, "{}")
	assert.Equal(t, http.StatusUnauthorized, status)
	for want, call := range map[string][3]string{
		"no method":         {"Steer", version, `["b", {"action": "approve"}]`},
		"only a person":     {"Finish", version, `[{"board": "b", "task": "a", "n": 4, "fence": 1}, {"outcome": {"kind": "passed"}}]`},
		"run the same on b": {"Hello", "v0.0.0", `[{}]`},
	} {
		_, text := post("/runner/call/"+call[0], call[1], call[2])
		assert.Contains(t, text, want)
	}
	_, metrics := f.request(http.MethodGet, "/metrics", "")
	assert.Contains(t, metrics, `baton_runners{state="online"} 2`)
	assert.Contains(t, metrics, `baton_tasks{state="needs_you"} 1`)
	_, page := f.request(http.MethodGet, "/runners", "")
	assert.Contains(t, page, listed.Runners[0].Name)

	f.ok("runner", "revoke", "test")
	for _, runner := range f.runners {
		assert.Contains(t, runner.wait().stderr, "revoked")
	}
	f.token = strings.TrimSpace(f.ok("runner", "token", "other")) + "0"
	mistaken, _ := f.launch("three", 1)
	assert.Contains(t, mistaken.wait().stderr, "not the one that the token names")
}

// BenchmarkRunners runs 32 tasks of two model calls, 2 s each, on runners with two slots.
func BenchmarkRunners(b *testing.B) {
	for _, runners := range []int{1, 4} {
		b.Run(fmt.Sprint(runners), func(b *testing.B) {
			f := newFleet(b, func(ctx context.Context, r scripted.Request) scripted.Reply {
				time.Sleep(2 * time.Second)
				return diligent(ctx, r)
			})
			for i := range runners {
				f.addRunner(fmt.Sprint("runner", i), 2)
			}
			for plan := f.plan(manyTasks(32)); b.Loop(); {
				f.ok("run", "--no-review", "--parallel", "32", plan)
			}
		})
	}
}

// BenchmarkWorkersAtOnce has no model call answered until that many workers on four runners have made one.
func BenchmarkWorkersAtOnce(b *testing.B) {
	for _, workers := range []int{500, 1000} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			f := newFleet(b, together(workers, diligent))
			for i := range 4 {
				f.addRunner(fmt.Sprint("runner", i), workers/4)
			}
			f.ok("run", "--id", "b", "--detach", "--no-review", "--parallel", fmt.Sprint(workers), f.plan(manyTasks(workers)))
			for v := (board.View{}); v.State != board.Done; time.Sleep(time.Second) {
				v = f.view("b")
				require.NotEqual(b, board.NeedsYou, v.State)
			}
			require.Len(b, f.requests("", ""), 2*workers)
			f.hub.signal(syscall.SIGTERM)
			hub := f.hub.cmd.ProcessState
			b.ReportMetric(float64((hub.UserTime()+hub.SystemTime()).Milliseconds())/float64(workers), "hub-cpu-ms/task")
			b.ReportMetric(float64(hub.SysUsage().(*syscall.Rusage).Maxrss>>10), "hub-MB")
		})
	}
}

func manyTasks(n int) string {
	plan := []string{"tasks:"}
	for i := range n {
		plan = append(plan, fmt.Sprintf("- {id: t%d, title: Add a file}", i))
	}
	return strings.Join(plan, "\n")
}
