package e2e

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"baton/activities/contract"
	"baton/board"
	"baton/cmd/baton/cli"
	"baton/cmd/baton/config"
	"baton/workflows/control"
)

// operatorVariable names a file. Nothing outside a hub can reach its Temporal, so the test's own
// `baton` plays the operator, and terminates the workflow whose id appears there.
const operatorVariable = "BATON_E2E_OPERATOR"

func withOperator(wiring cli.Wiring) cli.Wiring {
	orders, start := os.Getenv(operatorVariable), wiring.Host
	if orders == "" {
		return wiring
	}
	wiring.Host = func(ctx context.Context, paths config.Paths, o cli.HostOptions) (cli.Hosted, error) {
		hub, err := start(ctx, paths, o)
		if err != nil {
			return nil, err
		}
		temporal := reflect.ValueOf(hub).Elem().FieldByName("Control").Interface().(control.Client).Temporal
		go func() {
			for range time.Tick(10 * time.Millisecond) {
				if id, _ := os.ReadFile(orders); len(id) > 0 && temporal.TerminateWorkflow(ctx, string(id), "", "a test") == nil {
					_ = os.Remove(orders) // or the test waits in vain
				}
			}
		}()
		return hub, nil
	}
	return wiring
}

// operator must be called before the hub starts.
func (w *world) operator() (terminate func(id string)) {
	orders := filepath.Join(w.dir, "terminate")
	w.env = append(w.env, operatorVariable+"="+orders)
	return func(id string) {
		w.write(orders, id)
		w.until(id+" is terminated", func() bool { _, err := os.Stat(orders); return err != nil })
	}
}

func TestTerminatedWorkflowsAreReplaced(t *testing.T) {
	for _, id := range []string{contract.TaskID("x", "a", 1), contract.QueueID("x"), contract.BoardID("x")} {
		t.Run(id, func(t *testing.T) {
			const awaitGo = "touch started; until [ -e go ]; do sleep 0.05; done"
			l := newLatch()
			w := newWorld(t, heldAt(l, "b"))
			terminate := w.operator()
			run := w.start("run", w.plan(inTheQueue("[ -e b.txt ] || { "+awaitGo+"; }")), "--id", "x")

			w.workspaceWith("started") // task a is in the queue
			terminate(id)
			w.until("task a has landed", func() bool {
				found, _ := filepath.Glob(filepath.Join(w.home, "projects/*/queue/*/*/started"))
				for _, file := range found { // the queue may start its check afresh
					_ = os.WriteFile(filepath.Join(filepath.Dir(file), "go"), nil, 0o600)
				}
				return cardOf(w.view("x"), "a").State == board.Done
			})

			w.reaches(l) // task b is in a stage
			if id == contract.TaskID("x", "a", 1) {
				terminate(contract.TaskID("x", "b", 1))
			}
			l.open()
			run.ok()
			e := w.ending()
			assert.Equal(t, ending{Tree: e.Tree, Landed: []string{"a", "b"}, Calls: 6}, e)
		})
	}
}
