// Package engine runs Temporal for Baton: a server embedded in this process on
// one SQLite file, or a connection to an outside cluster.
package engine

import (
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
)

const (
	defaultNamespace = "default"
	maxActivities    = 2000
)

// Options configures [Start] and [Dial].
type Options struct {
	// Logger receives the SDK's messages and the server's errors. Nil discards them.
	Logger *slog.Logger
	// Converter encodes payloads. Nil means the SDK's own.
	Converter converter.DataConverter
	// Identity names this process to Temporal. On an outside cluster it must be
	// unique to one state folder and the same after a restart, since
	// [Engine.Recover] finds its own activities by it.
	Identity string
}

// Engine is a live connection to Temporal.
type Engine struct {
	Client    client.Client
	Namespace string

	identity string
	server   *server // nil on an outside cluster
	closing  sync.Once
}

func (o Options) logger() *slog.Logger {
	if o.Logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return o.Logger
}

func (o Options) client(hostPort, namespace string) client.Options {
	worker.SetBinaryChecksum("baton") // or the first worker hashes the whole executable
	return client.Options{
		HostPort:      hostPort,
		Namespace:     namespace,
		Identity:      o.Identity,
		DataConverter: o.Converter,
		Logger:        log.NewStructuredLogger(o.logger()),
	}
}

// WorkerOptions returns the options for a worker on this engine. Such a worker
// stops without waiting for its activities: [Engine.Recover] picks them up.
func (e *Engine) WorkerOptions() worker.Options {
	return worker.Options{
		Identity:                           e.identity,
		MaxConcurrentActivityExecutionSize: maxActivities,
		MaxConcurrentWorkflowTaskPollers:   8,
		MaxConcurrentActivityTaskPollers:   4,
		// A cancellation reaches an activity only in the reply to a heartbeat.
		MaxHeartbeatThrottleInterval:     time.Second,
		DefaultHeartbeatThrottleInterval: time.Second,
		// The default of one second is tripped by a machine that is busy compiling.
		DeadlockDetectionTimeout: 8 * time.Second,
	}
}

// Close ends the connection and stops the embedded server, if there is one.
// Stop workers first. Once it returns, nothing writes to the state folder.
// Closing twice is harmless.
func (e *Engine) Close() (err error) {
	e.closing.Do(func() {
		e.Client.Close()
		if e.server != nil {
			err = e.server.stop()
		}
	})
	return err
}
