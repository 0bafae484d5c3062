package git

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	hubRoot = "BATON_TEST_HUB_ROOT"
	kills   = 25
)

// nextTask carries on from whatever a killed hub left. Task n adds a file named n.
func (r *rig) nextTask() {
	name := fmt.Sprint(len(must(r.repo.List(r.Context(), r.tip()))(r)))
	for _, lease := range r.pool.Leases() {
		if lease != name {
			require.NoError(r, r.pool.Drop(r.Context(), lease))
		}
	}
	base, ws := r.tip(), r.fresh(name)
	r.write(ws.Dir, files{name: name})
	r.landWork(Work{base, r.snapshot(ws)})
	require.NoError(r, ws.Release(r.Context(), true))
	require.Empty(r, r.mirror())
}

func TestKilledAtAnyInstant(t *testing.T) {
	t.Parallel()
	if root := os.Getenv(hubRoot); root != "" {
		r := &rig{TB: t, root: root, user: filepath.Join(root, "user")}
		r.checkout = must(Inspect(t.Context(), r.user))(t)
		r.restart()
		for {
			r.nextTask()
			fmt.Println("landed")
		}
	}
	r := newRig(t, files{"0": "0"})
	dice := rand.New(rand.NewPCG(1, 2))
	for range kills {
		hub := exec.Command(must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
		hub.Env = append(os.Environ(), hubRoot+"="+r.root)
		out := bufio.NewReader(must(hub.StdoutPipe())(t))
		require.NoError(t, hub.Start())
		line, _ := out.ReadString('\n')
		time.Sleep(time.Duration(dice.IntN(30_000)) * time.Microsecond) // picks the instant; nothing is awaited
		require.NoError(t, hub.Process.Kill())
		rest, _ := out.ReadString(0)
		require.Error(t, hub.Wait())
		require.Equal(t, "landed\n", line, rest)
		require.NotContains(t, rest, "FAIL")
	}
	r.restart()
	r.nextTask()
	all := r.content(r.tip())
	assert.Greater(t, len(all), kills)
	for name, text := range all {
		assert.Equal(t, name, text)
	}
	assert.Equal(t, fmt.Sprint(len(all)), r.git("rev-list", "--count", "baton/b"))
	r.git("fsck", "--strict")
	r.gitIn(r.repo.dir, "fsck", "--strict")
}
