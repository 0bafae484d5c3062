package host

import (
	"log/slog"
	"os"
)

const maxLog = 10 << 20

// logToStderr logs JSON lines, with a line for each stage, for whatever collects a service's output.
func logToStderr() { slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil))) }

// logTo sends the process's log to a file, away from the terminal. At each start a file over
// the limit becomes FILE.1. A hub that cannot log, as on a full disk, still runs.
func logTo(path string) (stop func() error) {
	if os.Getenv("BATON_LOG") == "stderr" {
		logToStderr()
		return func() error { return nil }
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".1")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		slog.SetDefault(slog.New(slog.DiscardHandler))
		return func() error { return nil }
	}
	slog.SetDefault(slog.New(slog.NewJSONHandler(file, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return file.Close
}
