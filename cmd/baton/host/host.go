// Package host is the wiring: it joins the store, Temporal, the hub, a runner and the web board
// into one process.
package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"baton/activities"
	"baton/activities/contract"
	"baton/activities/hub"
	"baton/activities/project"
	"baton/activities/stage"
	"baton/board"
	"baton/board/store"
	"baton/cmd/baton/cli"
	"baton/cmd/baton/config"
	"baton/ui"
	"baton/ui/notify"
	"baton/workflows"
	"baton/workflows/control"
	"baton/workflows/engine"
)

// What the state folder holds, besides Temporal's file.
const (
	storeFile   = "baton.db"
	projectsDir = "projects"
	commandsDir = "commands"
	logFile     = "hub.log"
)

// process is a running hub.
type process struct {
	*hub.Hub
	cluster  cluster
	temporal *engine.Engine
	stops    []func() error // in the order of starting
}

func (p *process) onClose(stop func() error) { p.stops = append(p.stops, stop) }

// Close stops everything, last first. Commands that are running go on, for the next hub to find.
func (p *process) Close() (err error) {
	for _, stop := range slices.Backward(p.stops) {
		err = errors.Join(err, stop())
	}
	p.stops = nil
	return err
}

func newHub(paths config.Paths, s *store.Store, local *settings) *hub.Hub {
	return hub.New(hub.Options{
		Dir: paths.State, Store: s, Projects: &project.Shelf{Dir: filepath.Join(paths.State, projectsDir)},
		Configure: local.configure, MCP: local.mcp, Recalling: local.recalling, ResolveModel: local.resolve, CheckAgent: local.checkAgent,
	})
}

// Read opens the state for looking, with no lock and no server. It creates nothing.
func Read(ctx context.Context, paths config.Paths) (ui.Hub, io.Closer, error) {
	path, open := filepath.Join(paths.State, storeFile), openToRead
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		open = func(ctx context.Context, _ string) (*store.Store, error) { return store.Empty(ctx) }
	}
	s, err := open(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return newHub(paths, s, newSettings(paths)), s, nil
}

// Start starts a hub in this process. The caller holds the state folder's lock.
func Start(ctx context.Context, paths config.Paths, o cli.HostOptions) (cli.Hosted, error) {
	p := &process{}
	if err := p.start(ctx, paths, o); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *process) start(ctx context.Context, paths config.Paths, o cli.HostOptions) (err error) {
	p.onClose(logTo(filepath.Join(paths.State, logFile)))
	local := newSettings(paths)
	p.onClose(local.close)
	if p.cluster, err = joinCluster(ctx, paths, o.Cluster); err != nil {
		return err
	}
	s, err := p.open(ctx, paths, local)
	if err != nil {
		return err
	}
	p.Hub = newHub(paths, s, local)
	box, _ := local.sandbox()
	runner := &stage.Runner{Hub: p.Hub, Projects: p.Projects, Sandbox: box, Machine: local.machine}
	p.Control, p.Runner, p.AllBoards = control.Client{Temporal: p.temporal.Client}, runner, o.AllBoards
	secure, err := p.reachOut(paths, local)
	if err != nil {
		return err
	}
	p.announce(ctx, local, o)
	if err := p.work(ctx, runner); err != nil {
		return err
	}
	p.serve(o, secure)
	return nil
}

// open does the slow parts of starting side by side.
func (p *process) open(ctx context.Context, paths config.Paths, local *settings) (s *store.Store, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		s, err = store.Open(ctx, filepath.Join(paths.State, storeFile))
		return err
	})
	group.Go(func() (err error) {
		if p.cluster.Temporal == "" {
			p.temporal, err = engine.Start(ctx, paths.State, engineOptions("hub"))
		} else {
			p.temporal, err = engine.Dial(ctx, p.cluster.Temporal, engineOptions(p.cluster.Name))
		}
		return err
	})
	group.Go(func() error {
		_, err := local.sandbox()
		return err
	})
	if err = group.Wait(); s != nil {
		p.onClose(s.Close)
	}
	if p.temporal != nil {
		p.onClose(p.temporal.Close)
	}
	if err == nil {
		err = p.cluster.remember(paths)
	}
	return s, err
}

func engineOptions(identity string) engine.Options {
	return engine.Options{Logger: slog.Default(), Converter: control.Converter(), Identity: identity}
}

// work takes over from a dead hub, if there was one, and starts the workers.
func (p *process) work(ctx context.Context, runner *stage.Runner) error {
	list := p.temporal.OpenWorkflows
	if p.cluster.Temporal != "" {
		list = p.OpenWorkflows
	}
	open, err := list(ctx)
	if err != nil {
		return err
	}
	if err := p.temporal.Recover(ctx, open); err != nil {
		slog.Warn("quick recovery failed, so work resumes after its timeouts", "error", err)
	}
	set := activities.NewSet()
	p.onClose(func() error { set.Stop(); return nil })
	boards := worker.New(p.temporal.Client, contract.HubQueue, p.temporal.WorkerOptions())
	workflows.Register(boards)
	set.RegisterHub(boards, p.Hub, runner)
	workers, err := p.stageWorkers(ctx, set, runner)
	if err != nil {
		return err
	}
	for _, w := range append(workers, boards) {
		if err := w.Start(); err != nil {
			return err
		}
		p.onClose(func() error { w.Stop(); return nil })
	}
	p.onClose(p.revive(ctx, control.Client{Temporal: p.temporal.Client}))
	return p.Wake(ctx)
}

// stageWorkers are those of the runner in the hub's own process.
func (p *process) stageWorkers(ctx context.Context, set *activities.Set, runner *stage.Runner) ([]worker.Worker, error) {
	options := p.temporal.WorkerOptions()
	options.DisableWorkflowWorker = true
	switch {
	case p.cluster.Temporal == "":
		stages := worker.New(p.temporal.Client, contract.StageQueue, options)
		set.RegisterRunner(stages, runner)
		return []worker.Worker{stages}, nil
	case p.Idle:
		return nil, nil
	}
	p.onClose(inBackground(ctx, func(ctx context.Context) {
		_ = checkIn(ctx, runner, func() board.Presence { return presence(p.cluster.Name, p.cluster.Slots) }) // a hub never rejects itself
	}))
	return fleetWorkers(p.temporal, options, set, runner, activities.NewSlots(p.cluster.Name, p.cluster.Slots))
}

// inBackground runs work until stop is called, which waits for it.
func inBackground(ctx context.Context, work func(context.Context)) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() { defer close(done); work(ctx) }()
	return func() error { cancel(); <-done; return nil }
}

// announce sends alerts by webhook and command. The last ones go out before the hub has stopped.
func (p *process) announce(ctx context.Context, local *settings, o cli.HostOptions) {
	events, _ := p.Watch(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		notify.Run(ctx, events, local.notifications, func(id string) string { return "http://" + o.Listener.Addr().String() + "/boards/" + id })
	}()
	p.onClose(func() error { p.Hub.Close(); <-done; return nil })
}
