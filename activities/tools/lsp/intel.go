// Package lsp answers a worker's questions about code from language servers, which run read-only in its sandbox.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

const (
	timeout = 2 * time.Minute // the first question waits for the project to load
	maxOpen = 200             // past so many open files, starting again is cheaper
)

// Intel is one worker's language servers, each started by the first question for it. The caller must Close it.
type Intel struct {
	Servers []Server // from Find
	Files   tools.Files
	// Start runs a program in the worker's sandbox.
	Start func(context.Context, sandbox.Process) (*sandbox.Running, error)
	// Changed lists the files that were written or deleted since it was last called.
	Changed func(context.Context) ([]string, error)

	sessions map[int]*session // by index in Servers
}

type question struct {
	Action string `json:"action" jsonschema:"definition, references, symbols or diagnostics"`
	Path   string `json:"path" jsonschema:"A source file"`
	Symbol string `json:"symbol,omitempty" jsonschema:"A name in that file. With symbols: a name to look for in the whole project"`
	Line   int    `json:"line,omitempty" jsonschema:"Where, if the name means several things"`
}

// Tool is code_intel.
func (in *Intel) Tool() tools.Tool {
	description := "Ask a language server, which sees your edits, where a name is defined or used, or for a file's symbols or errors. For " + in.extensions() + " files."
	return tools.Define(modes.CodeIntel, description, func(q question) (tools.Action, error) {
		q.Path = in.Files.Resolve(q.Path)
		server := slices.IndexFunc(in.Servers, func(s Server) bool { return s.handles(q.Path) })
		switch traces := q.Action == "definition" || q.Action == "references"; {
		case !traces && q.Action != "symbols" && q.Action != "diagnostics":
			return tools.Action{}, tools.Mistake("The action must be definition, references, symbols or diagnostics.")
		case traces && q.Symbol == "":
			return tools.Action{}, tools.Mistakef("%s needs a symbol: a name as the file spells it.", q.Action)
		case server < 0:
			return tools.Action{}, tools.Mistakef("There is a language server only for %s files. Give the path of one, or use search.", in.extensions())
		}
		return tools.Action{Call: modes.Call{Reads: []string{q.Path}}, Run: func(ctx context.Context, _ tools.Attempt) (board.Entry, error) {
			return in.run(ctx, server, q)
		}}, nil
	})
}

func (in *Intel) extensions() string {
	var all []string
	for _, server := range in.Servers {
		all = append(all, server.Extensions...)
	}
	return strings.Join(all, " ")
}

// run makes trouble with a server a result, and has the next question start it afresh.
func (in *Intel) run(ctx context.Context, server int, q question) (board.Entry, error) {
	text, err := in.Files.Text(q.Path)
	if err == nil {
		err = in.catchUp(ctx)
	}
	if err != nil {
		return board.Entry{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it gave no answer in %s", timeout))
	defer cancel()
	lines, err := in.ask(limited, server, q, text)
	switch _, mistake := errors.AsType[tools.Mistake](err); {
	case ctx.Err() != nil || err == nil || mistake:
		return board.Entry{Text: strings.Join(lines, "\n")}, cmp.Or(ctx.Err(), err)
	case !refused(err):
		err = cmp.Or(context.Cause(limited), in.stop(server, time.Second), err)
	}
	return board.Entry{}, tools.Mistakef("%s could not answer: %.1000v\nUse search and read_file instead.", in.Servers[server].Command, err)
}

// catchUp tells every running server what the worker has changed.
func (in *Intel) catchUp(ctx context.Context) error {
	changed, err := in.Changed(ctx)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for i, s := range in.sessions {
		defer context.AfterFunc(ctx, func() { s.process.Close() })()
		if len(changed)+len(s.opened) > maxOpen || s.refresh(in.Servers[i], changed) != nil {
			_ = in.stop(i, 0)
		}
	}
	return err
}

func (in *Intel) ask(ctx context.Context, server int, q question, text string) (lines []string, err error) {
	s, started := in.sessions[server]
	if !started {
		if s, err = in.start(ctx, server); err != nil {
			return nil, err
		}
	}
	defer context.AfterFunc(ctx, func() { s.process.Close() })()
	if !started {
		if err := s.initialize(in.Servers[server]); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(s.open(q.Path, text), s.roundTrip(), s.await(ctx, func() bool { return !s.loading.Load() })); err != nil {
		return nil, err
	}
	return s.answer(ctx, q, text)
}

func (in *Intel) start(ctx context.Context, server int) (*session, error) {
	dir, err := filepath.EvalSymlinks(in.Files.Root.Name())
	if err != nil {
		return nil, err
	}
	argv := append([]string{in.Servers[server].Command}, in.Servers[server].Args...)
	process, err := in.Start(context.WithoutCancel(ctx), sandbox.Process{Argv: argv, Policy: sandbox.Policy{ReadOnly: true}})
	if err != nil {
		return nil, err
	}
	if in.sessions == nil {
		in.sessions = map[int]*session{}
	}
	in.sessions[server] = newSession(workspace{in.Files, dir}, process)
	return in.sessions[server], nil
}

// stop gives a server a moment to end by itself, and returns how it did.
func (in *Intel) stop(server int, grace time.Duration) error {
	s := in.sessions[server]
	if s == nil {
		return nil
	}
	delete(in.sessions, server)
	select {
	case <-s.process.Done():
	case <-time.After(grace):
	}
	s.process.Close()
	return s.process.Wait()
}

// Close ends every server.
func (in *Intel) Close() {
	for server := range in.sessions {
		_ = in.stop(server, 0)
	}
}
