package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"baton/activities/sandbox"
	"baton/activities/tools"
)

const (
	// quiet is how long a server that only publishes its diagnostics must have nothing to add.
	quiet = 2 * time.Second
	tick  = 20 * time.Millisecond
)

// session is one running server. It has the file that is being asked about open, and reads the others itself.
type session struct {
	*conn
	workspace
	process *sandbox.Running
	opened  map[string]string // the text that it was given, by file
	version int

	loading, pulls atomic.Bool
	published      sync.Map // of report, by path
}

type report struct {
	diagnostics []diagnostic
	at          time.Time
}

func newSession(w workspace, process *sandbox.Running) *session {
	s := &session{workspace: w, process: process, opened: map[string]string{}}
	s.conn = dial(process.Stdout, process.Stdin, s.hear)
	return s
}

func (s *session) initialize(server Server) error {
	s.loading.Store(server.announces)
	var result struct {
		Capabilities struct{ DiagnosticProvider *struct{} }
	}
	root := uriOf(s.dir)
	params := initializeParams{RootURI: root, Folders: []folder{{root, "workspace"}}, Capabilities: json.RawMessage(capabilities), Options: server.options}
	if err := s.call("initialize", params, &result); err != nil {
		return errors.New(err.Error()) // no refusal: the server is of no use
	}
	s.pulls.Store(result.Capabilities.DiagnosticProvider != nil)
	return s.notify("initialized", struct{}{})
}

// hear agrees to every request, with no settings of its own.
func (s *session) hear(m message) json.RawMessage {
	var params struct {
		URI           string
		Diagnostics   []diagnostic
		Quiescent     bool
		Items         []struct{}
		Registrations []struct{ Method string }
	}
	_ = json.Unmarshal(m.Params, &params) // other methods have other shapes
	switch m.Method {
	case "textDocument/publishDiagnostics":
		s.published.Store(pathOf(params.URI), report{params.Diagnostics, time.Now()})
	case "experimental/serverStatus":
		s.loading.Store(!params.Quiescent)
	case "client/registerCapability":
		for _, r := range params.Registrations {
			s.pulls.CompareAndSwap(false, r.Method == "textDocument/diagnostic")
		}
	case "workspace/configuration":
		return json.RawMessage("[" + strings.TrimSuffix(strings.Repeat("null,", len(params.Items)), ",") + "]")
	}
	return json.RawMessage("null")
}

func (s *session) about(file string) documentParams {
	return documentParams{Document: document{URI: uriOf(filepath.Join(s.dir, file))}}
}

// refresh tells the server of files that have changed. It hands over those of its own language,
// because a server that watches the disk notices too late.
func (s *session) refresh(server Server, changed []string) (err error) {
	var events fileEvents
	for _, file := range changed {
		event := fileEvent{s.about(file).Document.URI, created}
		if _, absent := s.files.Root.Lstat(file); absent != nil {
			event.Type = deleted
		}
		events.Changes = append(events.Changes, event)
		if text, unread := s.files.Text(file); unread == nil && server.handles(file) {
			err = errors.Join(err, s.open(file, text))
		} else {
			err = errors.Join(err, s.shut(file))
		}
	}
	if len(changed) == 0 || err != nil {
		return err
	}
	return s.notify("workspace/didChangeWatchedFiles", events)
}

func (s *session) open(file, text string) error {
	if given, open := s.opened[file]; open && given == text {
		return nil
	}
	err := s.shut(file)
	s.opened[file] = text
	s.version++
	params := s.about(file)
	params.Document.Language, params.Document.Version, params.Document.Text = language(file), s.version, &text
	return errors.Join(err, s.notify("textDocument/didOpen", params))
}

func (s *session) shut(file string) error {
	if _, open := s.opened[file]; !open {
		return nil
	}
	delete(s.opened, file)
	return s.notify("textDocument/didClose", s.about(file))
}

// await polls until something holds, or the server ends.
func (s *session) await(ctx context.Context, holds func() bool) error {
	for !holds() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.process.Done():
			return errors.New("it has ended")
		case <-time.After(tick):
		}
	}
	return nil
}

// diagnose asks for a file's diagnostics. A server that cannot be asked is made to open the file afresh, and heard out.
func (s *session) diagnose(ctx context.Context, file, text string) ([]diagnostic, error) {
	if err := errors.Join(s.shut(file), s.roundTrip()); err != nil {
		return nil, err
	}
	path := filepath.Join(s.dir, file)
	s.published.Delete(path)
	err := s.open(file, text)
	var last report
	patience, cancel := context.WithTimeout(ctx, timeout/2)
	defer cancel()
	if err == nil && s.await(patience, func() bool {
		stored, heard := s.published.Load(path)
		last, _ = stored.(report)
		return s.pulls.Load() || heard && time.Since(last.at) > quiet
	}) != nil {
		return nil, tools.Mistake("The language server said nothing about this file. Run the compiler or the tests instead.")
	}
	if err != nil || !s.pulls.Load() {
		return last.diagnostics, err
	}
	var pulled struct{ Items []diagnostic }
	err = s.call("textDocument/diagnostic", s.about(file), &pulled)
	return pulled.Items, err
}

// roundTrip returns once the server has dealt with what it was sent. The protocol has it refuse a method that it does not know.
func (s *session) roundTrip() error {
	if err := s.call("$/roundTrip", struct{}{}, new(json.RawMessage)); !refused(err) {
		return err
	}
	return nil
}
