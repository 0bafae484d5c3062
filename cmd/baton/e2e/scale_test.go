package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLongBoard runs boards of commands in ten chains that cross. Each task rewrites its
// chain's file, so the board grows and the repository's tree does not.
func BenchmarkLongBoard(b *testing.B) {
	for _, tasks := range []int{500, 5000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			for b.Loop() {
				w := newWorld(b, diligent)
				run := w.start("run", w.plan(chains(tasks)), "--id", "x", "--parallel", "8")
				<-run.exited
				run.ok()
				require.Len(b, w.landed("x"), tasks)

				state := run.cmd.ProcessState
				peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
				if runtime.GOOS == "darwin" {
					peak /= 1024
				}
				b.ReportMetric(float64((state.UserTime()+state.SystemTime()).Milliseconds())/float64(tasks), "CPU-ms/task")
				b.ReportMetric(peak, "peak-MB")
				b.ReportMetric(w.longestHistory(), "longest-history")
			}
		})
	}
}

func chains(tasks int) string {
	var plan strings.Builder
	plan.WriteString("tasks:\n")
	for i := range tasks {
		needs := ""
		if i >= 10 {
			needs = fmt.Sprintf("t%d, t%d", i-10, max(0, i-23))
		}
		fmt.Fprintf(&plan, "  - {id: t%d, run: 'echo %[1]d >%d.txt', needs: [%s]}\n", i, i%10, strings.TrimSuffix(needs, ", t0"))
	}
	return plan.String()
}

// longestHistory is the most events in one run of any workflow.
func (w *world) longestHistory() (events float64) {
	db, err := sql.Open("sqlite", filepath.Join(w.home, "temporal.db"))
	require.NoError(w.t, err)
	defer db.Close()
	require.NoError(w.t, db.QueryRow("SELECT max(next_event_id) - 1 FROM executions").Scan(&events))
	return events
}
