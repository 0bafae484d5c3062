package engine

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"
)

// shape asks of the server what a board does: for each task a child, three
// activities and five signals.
type shape struct {
	ID                             string
	Tasks, Parallel, Started, Done int32
}

func boardShape(ctx workflow.Context, s shape) (int32, error) {
	reports := workflow.GetSignalChannel(ctx, "report")
	for s.Done < s.Tasks {
		var starts []workflow.Future
		for ; s.Started < s.Tasks && s.Started-s.Done < s.Parallel; s.Started++ {
			child := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
				WorkflowID: fmt.Sprint(s.ID, "/", s.Started), ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_ABANDON,
			})
			starts = append(starts, workflow.ExecuteChildWorkflow(child, taskShape, s.ID).GetChildWorkflowExecution())
		}
		for _, started := range starts {
			if err := started.Get(ctx, nil); err != nil {
				return 0, err
			}
		}
		var done int32
		for more := reports.Receive(ctx, &done); more; more = reports.ReceiveAsync(&done) {
			s.Done += done
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return 0, workflow.NewContinueAsNewError(ctx, boardShape, s)
		}
	}
	return s.Done, nil
}

func taskShape(ctx workflow.Context, board string) error {
	report := func(done int32) workflow.Future {
		return workflow.SignalExternalWorkflow(ctx, board, "", "report", done)
	}
	for range 3 {
		report(0)
		if _, err := oneStep(ctx); err != nil {
			return err
		}
	}
	report(0)
	return report(1).Get(ctx, nil)
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func reportCPU(b *testing.B, since time.Duration) {
	b.ReportMetric((cpuTime(b)-since).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func runBoard(b *testing.B, e *Engine, id string, tasks int32) {
	launch(b, e, id, boardShape, shape{ID: id, Tasks: tasks, Parallel: 8})
	var done int32
	require.NoError(b, e.Client.GetWorkflow(b.Context(), id, "").Get(b.Context(), &done))
	require.Equal(b, tasks, done)
}

// BenchmarkBoard runs 32 tasks, 8 at once.
func BenchmarkBoard(b *testing.B) {
	e := start(b, b.TempDir())
	work(b, e, attempt)
	defer reportCPU(b, cpuTime(b))
	for i := 0; b.Loop(); i++ {
		runBoard(b, e, fmt.Sprint("board", i), 32)
	}
}

// BenchmarkRestart starts on an existing file, runs one workflow, and closes.
func BenchmarkRestart(b *testing.B) {
	dir := b.TempDir()
	require.NoError(b, start(b, dir).Close())
	defer reportCPU(b, cpuTime(b))
	for b.Loop() {
		e := start(b, dir)
		w := work(b, e, attempt)
		launch(b, e, "w", oneStep)
		result(b, e, "w")
		w.Stop()
		require.NoError(b, e.Close())
	}
}

// BenchmarkIdle waits for one second with a worker polling.
func BenchmarkIdle(b *testing.B) {
	e := start(b, b.TempDir())
	work(b, e, attempt)
	launch(b, e, "w", oneStep)
	result(b, e, "w")
	defer reportCPU(b, cpuTime(b))
	for b.Loop() {
		time.Sleep(time.Second)
	}
}
