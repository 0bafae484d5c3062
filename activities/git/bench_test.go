package git

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// BenchmarkTask is all the git of one reviewed task, in a warm pool. Each task starts before
// the last one lands, so that its merge is a real one.
func BenchmarkTask(b *testing.B) {
	for _, size := range []int{1, 10_000} {
		b.Run(fmt.Sprint(size, " files"), func(b *testing.B) {
			tree := files{}
			for i := range size {
				tree[fmt.Sprintf("pkg%d/file%d.txt", i%200, i)] = strings.Repeat(fmt.Sprintf("line %d\n", i), 200)
			}
			r, ctx := newRig(b, tree), b.Context()
			waiting := r.work(files{"first": "x"})
			r.mirror()
			before := cpuTime()
			for i := 0; b.Loop(); i++ {
				w := r.work(files{fmt.Sprint("t", i): fmt.Sprint(i)})
				must(r.repo.Diff(ctx, w.Base, w.Head, 1))(b)
				must(r.repo.PrivateKeys(ctx, w))(b)
				review := r.acquire("review", w)
				_, _, err := r.repo.Patch(ctx, w.Base, w.Head, 64<<10)
				require.NoError(b, err)
				require.NoError(b, review.Release(ctx, true))
				r.landWork(waiting)
				r.mirror()
				waiting = w
			}
			b.ReportMetric(float64((cpuTime()-before).Microseconds())/1000/float64(b.N), "cpu-ms/op")
		})
	}
}
