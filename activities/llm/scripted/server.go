// Package scripted is a model server on loopback that answers from a script.
//
// It streams Anthropic Messages, OpenAI Responses and Chat Completions, serves embeddings,
// and refuses the malformed requests that real providers refuse.
package scripted

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Server is a running scripted model.
type Server struct {
	// URL is the origin. It serves as any API's base URL, with or without "/v1".
	URL string

	script func(context.Context, Request) Reply
	http   *http.Server

	mu       sync.Mutex
	requests []Request
	refused  []string
}

// api is one wire format.
type api struct {
	name   string
	parse  func(*Request) error // fills the request in from its Body, or says why it is malformed
	stream func(*stream)
}

var apis = map[string]api{
	"/messages":         {"anthropic", parseMessages, streamMessages},
	"/responses":        {"responses", parseResponses, streamResponses},
	"/chat/completions": {"chat", parseChat, streamChat},
}

// Start serves script on a free port. Calls of script run concurrently, and
// their context ends when the client hangs up or the server closes.
func Start(script func(ctx context.Context, r Request) Reply) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start scripted model: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), script: script}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // returns at Close
	return s, nil
}

// Close stops the server and drops its connections.
func (s *Server) Close() { _ = s.http.Close() }

// Requests lists the well-formed model calls so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refused says what was wrong with each malformed request so far. The script never sees those.
func (s *Server) Refused() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refused)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	path := strings.ReplaceAll(r.URL.Path, "/v1/", "/")
	if api, ok := apis[path]; ok {
		s.complete(w, r, api, body)
	} else if path != "/embeddings" {
		fail(w, Reply{Status: http.StatusNotFound, Error: "no such endpoint"})
	} else if err := embed(w, body); err != nil {
		s.refuse(w, err)
	}
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request, api api, body []byte) {
	req := Request{
		API: api.name, Header: r.Header, Body: body,
		Board: r.Header.Get("X-Baton-Board"), Task: r.Header.Get("X-Baton-Task"), Mode: r.Header.Get("X-Baton-Mode"),
	}
	if err := cmp.Or(api.parse(&req), checkConversation(req)); err != nil {
		s.refuse(w, err)
		return
	}
	number := s.record(req)
	if reply := s.script(r.Context(), req); reply.Status != 0 {
		fail(w, reply)
	} else {
		api.stream(newStream(r.Context(), w, req, reply, number))
	}
}

func (s *Server) record(req Request) (number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	return len(s.requests)
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	s.mu.Lock()
	s.refused = append(s.refused, err.Error())
	s.mu.Unlock()
	fail(w, Reply{Status: http.StatusBadRequest, Code: "invalid_request_error", Error: err.Error()})
}

func fail(w http.ResponseWriter, reply Reply) {
	if reply.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(reply.RetryAfter.Seconds()))))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = w.Write(marshal(errorBody(reply)))
}

// errorBody has the fields of both vendors' errors.
func errorBody(reply Reply) object {
	code := cmp.Or(reply.Code, "api_error")
	message := cmp.Or(reply.Error, http.StatusText(reply.Status))
	return object{"type": "error", "error": object{"type": code, "code": code, "message": message}}
}
