package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func (r *rig) start(ctx context.Context, p Process) *Running {
	p.Policy = r.policy
	running, err := r.Start(ctx, p)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { running.Close() })
	return running
}

func TestStartConverses(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		program := r.write("home/somewhere/agent", "#!/bin/sh\nwhile read x; do echo \"$1 $x\"; done; echo bye >&2; exit 4")
		running := r.start(t.Context(), Process{Argv: []string{program, "got"}})
		fmt.Fprintln(running.Stdin, "ping")
		stdout := bufio.NewReader(running.Stdout)
		reply, err := stdout.ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "got ping\n", reply)

		running.Stdin.Close()
		require.Equal(t, &ExitError{program, 4, "bye"}, running.Wait())
		require.Equal(t, "bye\n", running.Stderr())
		_, err = stdout.ReadByte()
		require.ErrorIs(t, err, io.EOF)

		_, err = r.Start(t.Context(), Process{Argv: []string{"no-such-program"}, Policy: r.policy})
		require.ErrorIs(t, err, exec.ErrNotFound)
		left, err := filepath.Glob(filepath.Join(r.dir, "p*"))
		require.NoError(t, err)
		require.Empty(t, left)
	})
}

func TestCloseAndContextEndTheTree(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		line := r.line("line")
		process := Process{Argv: []string{"sh", "-c", stubborn + "sleep 600"}}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		closed, cancelled := r.start(t.Context(), process), r.start(ctx, process)
		line.hear()
		line.hear()

		require.NoError(t, closed.Close())
		require.NoError(t, closed.Wait())
		cancel()
		require.ErrorIs(t, cancelled.Wait(), context.Canceled)
		line.awaitSilence()
	})
}

func TestStartReachesNamedEndpoints(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		gateway, other := serve(t, "gateway"), serve(t, "other")
		fetch := func(verb, address string) (*Running, string) {
			running := r.start(t.Context(), Process{Argv: []string{self(t), clientArgument, verb, "http://" + address}, Loopback: []string{gateway}})
			body, err := io.ReadAll(running.Stdout)
			require.NoError(t, err)
			<-running.Done()
			return running, string(body)
		}
		_, body := fetch("direct", gateway)
		require.Equal(t, "gateway", body)
		running, _ := fetch("proxied", other)
		require.Equal(t, []string{other}, running.RefusedHosts())

		if r.Kind() == Bubblewrap {
			r.policy.Config.Network = NetworkOff
			_, body = fetch("direct", gateway)
			require.Equal(t, "gateway", body)
			running, _ = fetch("direct", other)
			require.Error(t, running.Wait())
		}
	})
}
