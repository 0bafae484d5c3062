package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/activities/sandbox"
)

// maxMessage is the most bytes that a server may send at once.
const maxMessage = 16 << 20

// link is one worker's connection to one server. It is made when first used, and again after a failure.
type link struct {
	name    string
	server  Server
	secrets *strings.Replacer
	start   func(context.Context, sandbox.Process) (*sandbox.Running, error)

	process *sandbox.Running
	session *sdk.ClientSession
}

// use gives a request so long to be answered. Any error but the server's own refusal ends the connection.
func (l *link) use(ctx context.Context, limit time.Duration, request func(context.Context) error) error {
	if l.session == nil {
		if err := l.connect(ctx); err != nil {
			return fmt.Errorf("connect: %w", err)
		}
	}
	return l.within(ctx, limit, request)
}

func (l *link) connect(ctx context.Context) error {
	transport, err := l.transport(ctx)
	if err != nil {
		return err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "baton", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	err = l.within(ctx, min(startTimeout, l.server.timeout()), func(ctx context.Context) (err error) {
		l.session, err = client.Connect(ctx, transport, nil)
		return err
	})
	if err != nil {
		l.close()
	}
	return err
}

func (l *link) transport(ctx context.Context) (transport sdk.Transport, err error) {
	if l.server.URL != "" {
		client := &http.Client{Transport: signed(l.server)}
		return &sdk.StreamableClientTransport{Endpoint: l.server.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: 2, MaxEventSize: maxMessage}, nil
	}
	process := sandbox.Process{Argv: append([]string{l.server.Command}, l.server.Args...)}
	for name, value := range l.server.Env {
		process.Policy.SetEnv = append(process.Policy.SetEnv, name+"="+value)
	}
	// The process outlasts this call; close ends it.
	if l.process, err = l.start(context.WithoutCancel(ctx), process); err != nil {
		return nil, err
	}
	return &sdk.IOTransport{Reader: l.process.Stdout, Writer: l.process.Stdin, MaxLineLength: maxMessage}, nil
}

func (l *link) within(ctx context.Context, limit time.Duration, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer came in %s", limit))
	defer cancel()
	if process := l.process; process != nil { // a write to a program that has stopped reading ignores ctx
		defer context.AfterFunc(ctx, func() { process.Close() })()
	}
	err := request(ctx)
	if err == nil || ctx.Err() == nil && refused(err) {
		return err
	}
	defer l.close()
	return cmp.Or(context.Cause(ctx), l.exit(), withoutURL(err))
}

// exit is how the server's process ended, if it has or is just about to.
func (l *link) exit() error {
	if l.process == nil {
		return nil
	}
	select {
	case <-l.process.Done():
		return l.process.Wait()
	case <-time.After(time.Second):
		return nil
	}
}

// withoutURL leaves out the server's address, which can hold a key.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return errors.New(strings.ReplaceAll(err.Error(), failure.URL, "its url"))
	}
	return err
}

func (l *link) close() {
	if l.process != nil {
		l.process.Stdin.Close() // the protocol's request to finish
		_ = l.exit()
		l.process.Close()
	}
	if l.session != nil {
		l.session.Close()
	}
	l.process, l.session = nil, nil
}

// signed sends a server's headers to that server alone, and bounds its answers.
type signed Server

func (s signed) RoundTrip(r *http.Request) (*http.Response, error) {
	if home, err := url.Parse(s.URL); err != nil || r.URL.Scheme != home.Scheme || r.URL.Host != home.Host {
		return nil, fmt.Errorf("it redirects to %s; if you trust that host, make it the server's url", r.URL.Host)
	}
	r = r.Clone(r.Context())
	for name, value := range s.Headers {
		r.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}
