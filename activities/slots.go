package activities

import (
	"context"
	"errors"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"baton/activities/contract"
	"baton/activities/stage"
	"baton/board"
)

// Slots limits how many stages a runner has at once, over its two task queues: the one that all
// runners share, and its own, on which a task offers its next stage to the runner that has its workspace.
type Slots struct {
	// Queue is the runner's own.
	Queue string
	used  chan struct{}

	mu    sync.Mutex
	freed chan struct{} // closed, and replaced, when a slot comes free
}

// NewSlots makes size slots for the runner with this name.
func NewSlots(runner string, size int) *Slots {
	return &Slots{Queue: contract.RunnerQueue(runner), used: make(chan struct{}, size), freed: make(chan struct{})}
}

// RegisterShared adds the activities of the shared queue. Its worker must have Tuner.
func (s *Set) RegisterShared(w worker.ActivityRegistry, r *stage.Runner, slots *Slots) {
	add(s, w, contract.RunStage, inSlot(slots, true, slots.signed(r.Run)))
	add(s, w, contract.TestMerge, inSlot(slots, true, finite(r.TestMerge)))
}

// RegisterOwn adds the activity of the runner's own queue. It turns an offer down if no slot is free.
func (s *Set) RegisterOwn(w worker.ActivityRegistry, r *stage.Runner, slots *Slots) {
	add(s, w, contract.RunStage, inSlot(slots, false, slots.signed(r.Run)))
}

// signed tells the task where its workspace now is.
func (s *Slots) signed(run operation[contract.StageInput, board.Outcome]) operation[contract.StageInput, board.Outcome] {
	return func(ctx context.Context, in contract.StageInput) (board.Outcome, error) {
		outcome, err := run(ctx, in)
		if outcome.Kind != board.Yielded { // it may be draining
			outcome.Queue = s.Queue
		}
		return outcome, err
	}
}

func inSlot[In, Out any](s *Slots, wait bool, op operation[In, Out]) operation[In, Out] {
	return func(ctx context.Context, in In) (out Out, err error) {
		if !wait && len(s.used) == cap(s.used) {
			return out, errors.New("the runner is full")
		}
		select {
		case s.used <- struct{}{}:
		case <-ctx.Done():
			return out, ctx.Err()
		}
		defer s.free()
		// A runner that was frozen or cut off can be handed an attempt that has long since timed
		// out. Beginning it would fence out the runner that has the stage now.
		if err := activity.GetClient(ctx).RecordActivityHeartbeat(ctx, activity.GetInfo(ctx).TaskToken); err != nil {
			return out, err
		}
		return op(ctx, in)
	}
}

func (s *Slots) free() {
	<-s.used
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.freed)
	s.freed = make(chan struct{})
}

// Tuner keeps a worker from taking a task off the shared queue while the runner is full.
func (s *Slots) Tuner() (worker.WorkerTuner, error) {
	others, err := worker.NewFixedSizeSlotSupplier(cap(s.used))
	if err != nil {
		return nil, err
	}
	activities, err := worker.NewFixedSizeSlotSupplier(cap(s.used))
	if err != nil {
		return nil, err
	}
	return worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: supplier{activities, s},
		WorkflowSlotSupplier: others, LocalActivitySlotSupplier: others, NexusSlotSupplier: others, SessionActivitySlotSupplier: others,
	})
}

type supplier struct {
	worker.SlotSupplier
	slots *Slots
}

func (s supplier) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	for {
		s.slots.mu.Lock()
		freed := s.slots.freed
		s.slots.mu.Unlock()
		if len(s.slots.used) < cap(s.slots.used) {
			return s.SlotSupplier.ReserveSlot(ctx, info)
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
