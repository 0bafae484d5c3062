package engine

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/log/tag"
	"google.golang.org/grpc/grpclog"
)

// gRPC would write to stderr, and its logger may be set only before any use.
func init() {
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, io.Discard))
}

// serverLog passes on the server's errors and drops its chatter. Unlike the
// server's own logger, it never exits or panics.
type serverLog struct {
	to    *slog.Logger
	fatal atomic.Pointer[error] // the first message that asked for an exit
	muted atomic.Bool           // set while stopping, when errors are expected
	last  sync.Map              // message to when it was last passed on
}

// With drops the tags, which would otherwise be copied on every dropped message.
func (l *serverLog) With(...tag.Tag) log.Logger { return l }

func (*serverLog) Debug(string, ...tag.Tag) {}
func (*serverLog) Info(string, ...tag.Tag)  {}
func (*serverLog) Warn(string, ...tag.Tag)  {}

// Error logs a warning: the server retries what it reports here. On a full disk
// it does so many times a second, so repeats are dropped.
func (l *serverLog) Error(message string, tags ...tag.Tag) {
	last, seen := l.last.Load(message)
	if l.muted.Load() || seen && time.Since(last.(time.Time)) < 10*time.Second {
		return
	}
	l.last.Store(message, time.Now())
	l.to.Warn("embedded Temporal", "error", logged(message, tags))
}

func (l *serverLog) DPanic(message string, tags ...tag.Tag) { l.Error(message, tags...) }
func (l *serverLog) Panic(message string, tags ...tag.Tag)  { l.Fatal(message, tags...) }

func (l *serverLog) Fatal(message string, tags ...tag.Tag) {
	err := logged(message, tags)
	l.fatal.CompareAndSwap(nil, &err)
	l.to.Error("embedded Temporal", "error", err)
}

func logged(message string, tags []tag.Tag) error {
	for _, t := range tags {
		if t.Key() == "error" {
			message += fmt.Sprint(": ", t.Value())
		}
	}
	return errors.New(message)
}
