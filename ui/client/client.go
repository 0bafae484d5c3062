// Package client calls a running hub over its JSON API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"baton/board"
	"baton/ui/api"
)

// ErrGone is wrapped by every failure to reach the hub. A request that fails with it may or may
// not have taken effect.
var ErrGone = errors.New("the hub is not answering")

// Client is a ui.Hub in another process. Refusals come back as *board.Error.
type Client struct {
	origin, token string
	http          *http.Client
}

// New makes a client for the hub at origin, such as http://127.0.0.1:7420.
func New(origin, token string) *Client {
	// No proxy from the environment: it would see the token. No kept connection: an action sent on
	// one that a restarted hub has closed could not be told from an action that was lost.
	transport := &http.Transport{DisableKeepAlives: true}
	return &Client{strings.TrimSuffix(origin, "/"), token, &http.Client{Transport: transport}}
}

// Call performs any operation of package api.
func Call[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (out Out, err error) {
	res, err := c.send(ctx, op.Method, op.URL(in), api.BodyOf(&in))
	if err != nil {
		return out, err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil || res.StatusCode == http.StatusNoContent {
		return out, gone(ctx, err)
	}
	if err := json.Unmarshal(data, &out); err != nil {
		return out, fmt.Errorf("%w: read the reply from %s: %w", ErrGone, c.origin, err)
	}
	return out, nil
}

// send returns only a successful response.
func (c *Client) send(ctx context.Context, method, path string, body any) (*http.Response, error) {
	var data bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&data).Encode(body); err != nil {
			return nil, fmt.Errorf("encode request: %w", err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.origin+path, &data)
	if err != nil {
		return nil, fmt.Errorf("make request: %w", err)
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", "application/json")
	res, err := c.http.Do(req)
	if err != nil {
		return nil, gone(ctx, err)
	}
	if res.StatusCode >= http.StatusMultipleChoices {
		defer res.Body.Close()
		return nil, c.failure(res)
	}
	return res, nil
}

func (c *Client) failure(res *http.Response) error {
	var e board.Error
	if json.NewDecoder(res.Body).Decode(&e) != nil || e.Code == "" {
		return fmt.Errorf("%w: something else at %s answered %s", ErrGone, c.origin, res.Status)
	}
	switch e.Code {
	case board.Invalid, board.NotFound, board.Conflict:
		return &e
	case api.Stopping, api.Unauthorized: // the second is another hub, on the port that ours had
		return fmt.Errorf("%w: %s", ErrGone, e.Message)
	}
	return errors.New(e.Message)
}

// gone does not blame the hub when the caller gave up.
func gone(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ErrGone, err)
}
