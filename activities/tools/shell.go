package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"baton/activities/sandbox"
	"baton/board"
	"baton/modes"
)

const (
	defaultTimeout = 600
	maxTimeout     = 4 * 3600
)

type commandArgs struct {
	Command string `json:"command"`
	Timeout int    `json:"timeout_seconds,omitempty" jsonschema:"Default 600"`
}

// Shell is run_command. run starts the script with this id, or finds it again.
func Shell(run func(ctx context.Context, id, script string, timeout time.Duration) (sandbox.Result, error)) Tool {
	const description = "Run a shell command from the workspace's root, in a sandbox, with no input. Each call is a new shell, and background processes end with it. Use $TMPDIR for scratch files."
	return Define(modes.RunCommand, description, func(args commandArgs) (Action, error) {
		if strings.TrimSpace(args.Command) == "" || strings.ContainsRune(args.Command, 0) {
			return Action{}, Mistake("The command is empty, or holds a NUL character.")
		}
		seconds := min(cmp.Or(max(0, args.Timeout), defaultTimeout), maxTimeout)
		return Action{Call: modes.Call{Command: args.Command}, Effect: Attaches, Run: func(ctx context.Context, a Attempt) (board.Entry, error) {
			result, err := run(ctx, a.Key, args.Command, time.Duration(seconds)*time.Second)
			return board.Entry{Text: describe(result, seconds), Failed: result.ExitCode != 0 || result.TimedOut, Hosts: result.RefusedHosts}, err
		}}, nil
	})
}

func describe(r sandbox.Result, seconds int) string {
	text := cmp.Or(strings.TrimRight(r.Output, "\n"), "(no output)")
	switch {
	case r.Unknown:
		text += "\n(The machine restarted during this command, so its outcome is unknown. Check what it did before you run it again.)"
	case r.TimedOut:
		text += fmt.Sprintf("\n(Stopped after %d s. If it needs longer, raise timeout_seconds.)", seconds)
	case r.ExitCode != 0:
		text += fmt.Sprintf("\n(exit status %d)", r.ExitCode)
	}
	if len(r.RefusedHosts) > 0 {
		text += fmt.Sprintf("\n(The sandbox refused %s. Only the user can allow a host: go on without it, or ask.)", strings.Join(r.RefusedHosts, ", "))
	}
	return text
}
