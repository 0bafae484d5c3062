package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"baton/board"
	"baton/board/store"
)

// withHistory is a world that has run one board, x, and stored many more like it.
func withHistory(b *testing.B, boards int) *world {
	w := newWorld(b, diligent)
	w.ok("run", "--id", "x", "--parallel", "8", w.plan(manyTasks(40)))
	s, err := store.Open(b.Context(), filepath.Join(w.home, "baton.db"))
	require.NoError(b, err)
	defer s.Close()
	first, err := s.Board(b.Context(), "x")
	require.NoError(b, err)
	specs, err := s.Specs(b.Context(), "x")
	require.NoError(b, err)
	for i := range specs {
		specs[i].Done = true
	}
	for i := 1; i < boards; i++ {
		first.ID = fmt.Sprint("old-", i)
		require.NoError(b, s.CreateBoard(b.Context(), first, specs, store.Trial{Board: first.ID}))
	}
	require.Equal(b, board.Done, first.State)
	return w
}

// BenchmarkEveryday times commands, the hub's start, calls and pages, with 1 and 1,000 finished boards of 40 tasks.
func BenchmarkEveryday(b *testing.B) {
	for _, boards := range []int{1, 1000} {
		w := withHistory(b, boards)
		timed := func(name string, do func()) {
			b.Run(fmt.Sprint(boards, "/", name), func(b *testing.B) {
				for b.Loop() {
					do()
				}
			})
		}
		for _, command := range [][]string{{"version"}, {"plan", w.plan(manyTasks(40))}, {"modes"}, {"doctor"}, {"status"}, {"report", "x"}, {"diff", "x"}, {"logs", "x"}, {"audit"}} {
			timed(command[0], func() { w.ok(command...) })
		}
		timed("serve", func() {
			hub := w.serve()
			w.request(http.MethodGet, "/healthz", "")
			hub.kill()
		})
		hub := w.serve()
		for _, path := range []string{"/api/v1/boards", "/api/v1/boards/x", "/", "/boards/x", "/boards/x/tasks/t1", "/record", "/settings"} {
			timed("GET"+path, func() {
				status, _ := w.request(http.MethodGet, path, "")
				require.Equal(b, http.StatusOK, status)
			})
		}
		hub.signal(syscall.SIGTERM)
	}
}

// BenchmarkIdleHub is the share of a core that a hub uses while a board waits for a person.
func BenchmarkIdleHub(b *testing.B) {
	w := withHistory(b, 1000)
	w.run("run", w.plan("tasks: [{id: a, run: 'false'}]"))
	hub := w.serve()
	ticks := func() float64 { // hundredths of a second
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", hub.cmd.Process.Pid))
		if err != nil {
			b.Skip("this needs Linux's /proc")
		}
		var user, system float64
		fields := strings.Fields(string(stat))
		_, err = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
		require.NoError(b, err)
		return user + system
	}
	time.Sleep(10 * time.Second)
	before := ticks()
	time.Sleep(60 * time.Second)
	b.ReportMetric((ticks()-before)/60, "%-of-a-core")
}
