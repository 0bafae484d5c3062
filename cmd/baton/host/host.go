// Package host is the wiring: it joins the store, Temporal, the hub, a runner and the web board
// into one process.
package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"baton/activities"
	"baton/activities/contract"
	"baton/activities/hub"
	"baton/activities/project"
	"baton/activities/stage"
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
	stops []func() error // in the order of starting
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

func (p *process) start(ctx context.Context, paths config.Paths, o cli.HostOptions) error {
	p.onClose(logTo(filepath.Join(paths.State, logFile)))
	local := newSettings(paths)
	p.onClose(local.close)
	s, temporal, err := p.open(ctx, paths, local)
	if err != nil {
		return err
	}
	p.Hub = newHub(paths, s, local)
	box, _ := local.sandbox()
	runner := &stage.Runner{Hub: p.Hub, Projects: p.Projects, Sandbox: box, Machine: local.machine}
	p.Control, p.Runner, p.AllBoards = control.Client{Temporal: temporal.Client}, runner, o.AllBoards
	p.announce(ctx, local, o)
	if err := p.work(ctx, temporal, runner); err != nil {
		return err
	}
	p.serve(o)
	return nil
}

// open does the slow parts of starting side by side.
func (p *process) open(ctx context.Context, paths config.Paths, local *settings) (s *store.Store, temporal *engine.Engine, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		s, err = store.Open(ctx, filepath.Join(paths.State, storeFile))
		return err
	})
	group.Go(func() (err error) {
		temporal, err = engine.Start(ctx, paths.State, engine.Options{Logger: slog.Default(), Converter: control.Converter(), Identity: "hub"})
		return err
	})
	group.Go(func() error {
		_, err := local.sandbox()
		return err
	})
	if err = group.Wait(); s != nil {
		p.onClose(s.Close)
	}
	if temporal != nil {
		p.onClose(temporal.Close)
	}
	return s, temporal, err
}

// work takes over from a dead hub, if there was one, and starts the workers.
func (p *process) work(ctx context.Context, temporal *engine.Engine, runner *stage.Runner) error {
	open, err := temporal.OpenWorkflows(ctx)
	if err != nil {
		return err
	}
	if err := temporal.Recover(ctx, open); err != nil {
		slog.Warn("quick recovery failed, so work resumes after its timeouts", "error", err)
	}
	set, options := activities.NewSet(), temporal.WorkerOptions()
	p.onClose(func() error { set.Stop(); return nil })
	boards := worker.New(temporal.Client, contract.HubQueue, options)
	workflows.Register(boards)
	set.RegisterHub(boards, p.Hub)
	options.DisableWorkflowWorker = true
	stages := worker.New(temporal.Client, contract.StageQueue, options)
	set.RegisterRunner(stages, runner)
	for _, w := range []worker.Worker{stages, boards} {
		if err := w.Start(); err != nil {
			return err
		}
		p.onClose(func() error { w.Stop(); return nil })
	}
	p.onClose(p.revive(ctx, control.Client{Temporal: temporal.Client}))
	return p.Wake(ctx)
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

func (p *process) serve(o cli.HostOptions) {
	server := &http.Server{
		Handler:           ui.New(ui.Options{Hub: p.Hub, Machine: o.Machine, Token: o.Token, Logger: slog.Default()}),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(o.Listener) }() // it returns only once it is closed
	p.onClose(server.Close)
}
