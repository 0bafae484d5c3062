// Package activities adapts the hub and the runner to Temporal: it names their operations,
// keeps heartbeats going, and sorts errors into those worth retrying and those that are not.
// Each operation's own comment says why running it twice is safe.
package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"baton/activities/contract"
	"baton/activities/hub"
	"baton/activities/stage"
	"baton/board"
)

// Set is the activities of one process. Once its workers have stopped, Stop ends them.
type Set struct {
	life    context.Context
	end     context.CancelFunc
	mu      sync.Mutex
	running sync.WaitGroup
}

// NewSet makes a set with no activities.
func NewSet() *Set {
	s := &Set{}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Stop interrupts every activity and waits for it. The next hub takes each up where it stopped.
func (s *Set) Stop() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
}

// RegisterHub adds what workflows ask of the hub. Its own runner stops stages, which must not
// wait for a slot; a runner elsewhere learns of that when it next checks in.
func (s *Set) RegisterHub(w worker.ActivityRegistry, h *hub.Hub, r *stage.Runner) {
	add(s, w, contract.StopStage, r.Stop)
	add(s, w, contract.StopTest, void(r.StopTest))
	add(s, w, contract.LoadBoard, h.LoadBoard)
	add(s, w, contract.PublishBoard, void(h.PublishBoard))
	add(s, w, contract.IsRed, h.IsRed)
	add(s, w, contract.Amend, h.Amend)
	add(s, w, contract.FindClosed, findClosed)
	add(s, w, contract.CloseBoard, void(h.CloseBoard))
	add(s, w, contract.NextTurn, h.NextTurn)
	add(s, w, contract.EndTurn, void(h.EndTurn))
	add(s, w, contract.LoadTask, h.LoadTask)
	add(s, w, contract.PublishTask, void(h.PublishTask))
	add(s, w, contract.Merge, finite(h.Merge))
	add(s, w, contract.Advance, finite(void(h.Advance)))
	add(s, w, contract.RecordFate, void(h.RecordFate))
}

// RegisterRunner adds what workflows ask of a runner.
func (s *Set) RegisterRunner(w worker.ActivityRegistry, r *stage.Runner) {
	add(s, w, contract.RunStage, r.Run)
	add(s, w, contract.TestMerge, finite(r.TestMerge))
}

type operation[In, Out any] = func(context.Context, In) (Out, error)

func add[In, Out any](s *Set, w worker.ActivityRegistry, name string, op operation[In, Out]) {
	w.RegisterActivityWithOptions(func(ctx context.Context, in In) (out Out, err error) {
		ctx, done, err := s.enter(ctx)
		if err != nil {
			return out, err
		}
		defer done()
		out, err = op(ctx, in)
		if code := board.CodeOf(err); code != "" {
			err = temporal.NewNonRetryableApplicationError(err.Error(), string(code), nil)
		}
		return out, err
	}, activity.RegisterOptions{Name: name})
}

// enter ties an activity to the set's life, and shows Temporal that it is alive until done is called.
func (s *Set) enter(ctx context.Context) (_ context.Context, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.life.Err(); err != nil {
		return nil, nil, errors.New("the hub is stopping")
	}
	s.running.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(s.life, cancel)
	if !activity.GetInfo(ctx).IsLocalActivity {
		go beat(ctx)
	}
	return ctx, func() { detach(); cancel(); s.running.Done() }, nil
}

func beat(ctx context.Context) {
	ticker := time.NewTicker(contract.HeartbeatTimeout / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func void[In any](op func(context.Context, In) error) operation[In, struct{}] {
	return func(ctx context.Context, in In) (struct{}, error) { return struct{}{}, op(ctx, in) }
}

// finite gives up on a failure that persists, so that the merge queue can ask a person to look.
// Temporal's own count of attempts would not do: a crash or a sleeping laptop spends one too.
func finite[In, Out any](op operation[In, Out]) operation[In, Out] {
	return func(ctx context.Context, in In) (out Out, err error) {
		err = stage.Persist(ctx, func() (err error) {
			out, err = op(ctx, in)
			return err
		})
		if err != nil && ctx.Err() == nil {
			err = temporal.NewNonRetryableApplicationError(err.Error(), "trouble", nil)
		}
		return out, err
	}
}

// findClosed returns those of the workflows that are not running. It only reads.
func findClosed(ctx context.Context, ids []string) (closed []string, err error) {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(8)
	for _, id := range ids {
		group.Go(func() error {
			described, err := activity.GetClient(ctx).DescribeWorkflowExecution(ctx, id, "")
			if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			switch described.GetWorkflowExecutionInfo().GetStatus() {
			case enums.WORKFLOW_EXECUTION_STATUS_RUNNING, enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
			default:
				closed = append(closed, id)
			}
			return nil
		})
	}
	err = group.Wait()
	return closed, err
}
