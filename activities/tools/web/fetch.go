// Package web lets workers read pages and search, within the user's list of hosts.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

const (
	maxBody      = 5 << 20
	maxURL       = 2000
	maxRedirects = 10
	pageSize     = 24 << 10
	timeout      = 30 * time.Second
)

// Fetcher is one worker's web_fetch.
type Fetcher struct {
	Config sandbox.Config // as the user wrote it, without a board's grants
	// Ask answers at once for a host that is granted, and fails while the stage must wait.
	Ask func(context.Context, board.Ask) (board.Answer, error)

	lastURL, lastText string // so that the parts of a long page come from one copy
}

type fetchArgs struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty" jsonschema:"To read on in a long page"`
}

// Tool is web_fetch.
func (f *Fetcher) Tool() tools.Tool {
	const description = "Read a public web page as Markdown. A host that the user has not allowed stops your work until they answer, so fetch only what you need."
	return tools.Define(modes.WebFetch, description, func(args fetchArgs) (tools.Action, error) {
		address, err := parse(args.URL)
		if err != nil {
			return tools.Action{}, err
		}
		return tools.Action{Call: modes.Call{Subject: hostOf(address)}, Run: func(ctx context.Context, _ tools.Attempt) (board.Entry, error) {
			return f.read(ctx, address, args.Offset)
		}}, nil
	})
}

func parse(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || len(text) > maxURL || address.User != nil || defaultPorts[address.Scheme] == "" || !validHost(hostOf(address)) {
		return nil, tools.Mistakef("%.200q cannot be fetched. Give an http or https address of up to %d characters, with an ASCII host and no password.", text, maxURL)
	}
	return address, nil
}

func (f *Fetcher) read(ctx context.Context, address *url.URL, offset int) (board.Entry, error) {
	if offset == 0 || address.String() != f.lastURL {
		text, err := f.follow(ctx, address)
		if why, ok := errors.AsType[refusal](err); ok {
			return board.Entry{Denied: true, Text: "Denied. " + string(why)}, nil
		} else if err != nil {
			return board.Entry{}, err
		}
		f.lastURL, f.lastText = address.String(), text
	}
	page, err := tools.Page(f.lastText, offset, pageSize)
	return board.Entry{Text: page}, err
}

// follow judges every host on the way before it sends it anything.
func (f *Fetcher) follow(ctx context.Context, address *url.URL) (string, error) {
	for range maxRedirects + 1 {
		if err := f.admit(ctx, address); err != nil {
			return "", err
		}
		r, err := get(ctx, f.transport(address), address, http.Header{"Accept": {"text/markdown, text/html, text/*;q=0.8, */*;q=0.5"}})
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.Is(err, errPrivate):
			return "", private(address)
		case err != nil:
			return "", tools.Mistakef("%s could not be fetched: %v", address, err)
		case r.next == nil:
			return r.readable(address)
		}
		if address, err = parse(r.next.String()); err != nil {
			return "", err
		}
	}
	return "", tools.Mistakef("The page redirects more than %d times.", maxRedirects)
}

// reply is a whole response.
type reply struct {
	status      int
	contentType string
	body        []byte
	next        *url.URL // where it redirects
}

// get makes one request, within the limits of time and size. It follows no redirect.
func get(ctx context.Context, transport http.RoundTripper, address *url.URL, header http.Header) (reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took over %s", timeout))
	defer cancel()
	header.Set("User-Agent", "Baton")
	response, err := transport.RoundTrip((&http.Request{Method: http.MethodGet, URL: address, Header: header}).WithContext(ctx))
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	r := reply{status: response.StatusCode, contentType: response.Header.Get("Content-Type")}
	if next, err := response.Location(); err == nil && r.status/100 == 3 {
		r.next = next
		return r, nil
	}
	if r.body, err = io.ReadAll(io.LimitReader(response.Body, maxBody+1)); len(r.body) > maxBody {
		err = fmt.Errorf("it is over %d MB", maxBody>>20)
	}
	return r, err
}
