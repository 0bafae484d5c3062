package ui

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board"
	"baton/ui/api"
	"baton/ui/client"
)

var _ Hub = (*client.Client)(nil)

// ask sends a request straight to a server. Headers come in pairs; with none, it has the token.
func ask(s http.Handler, method, path string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://127.0.0.1:7420"+path, body)
	if headers == nil {
		headers = []string{"Authorization", "Bearer " + token}
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func TestClientSeesWhatTheHubSees(t *testing.T) {
	t.Parallel()
	f, server := start(t)
	f.views[0].Tasks[1].ID = "a b/c%"
	f.patches = map[string]string{"a&b, c.go": "first", "d": "second"}
	ctx := t.Context()
	for name, look := range map[string]func(Hub) (any, error){
		"overview": func(h Hub) (any, error) { return h.Overview(ctx) },
		"board":    func(h Hub) (any, error) { return h.Board(ctx, "export") },
		"task":     func(h Hub) (any, error) { return h.Task(ctx, "export", "encoder") },
		"odd task": func(h Hub) (any, error) { return h.Task(ctx, "export", "a b/c%") },
		"first page": func(h Hub) (any, error) {
			return h.Transcript(ctx, stageID("encoder", 1), board.Page{After: new(0), Limit: 2})
		},
		"earlier": func(h Hub) (any, error) {
			return h.Transcript(ctx, stageID("encoder", 1), board.Page{Before: 5, Limit: 2})
		},
		"diff": func(h Hub) (any, error) {
			return h.Diff(ctx, "export", board.DiffQuery{Paths: []string{"a&b, c.go", "d"}, Limit: 8})
		},
		"report":     func(h Hub) (any, error) { return h.Report(ctx, "demo") },
		"plans":      func(h Hub) (any, error) { return h.Plans(ctx, "/src/billing") },
		"modes":      func(h Hub) (any, error) { return h.Modes(ctx, "") },
		"preview":    func(h Hub) (any, error) { return h.Preview(ctx, board.Request{Repo: "/src/billing"}) },
		"open":       func(h Hub) (any, error) { return h.Open(ctx, "export", "pdf") },
		"acceptance": func(h Hub) (any, error) { return h.Acceptance(ctx, "export") },
		"clean":      func(h Hub) (any, error) { return h.Clean(ctx, board.CleanRequest{}) },
	} {
		want, _ := look(f)
		got, err := look(client.New(server.URL, token))
		require.NoError(t, err, name)
		assert.JSONEq(t, asJSON(want), asJSON(got), name)
	}
}

func TestClientTellsRefusalsFromFailures(t *testing.T) {
	t.Parallel()
	f, server := start(t)
	c, ctx := client.New(server.URL, token), t.Context()
	pause := board.Command{Action: board.ActPause}
	require.NoError(t, c.Steer(ctx, "export", pause))
	assert.Equal(t, pause, f.next(t))

	for _, refusal := range []error{board.Errorf(board.Conflict, "it is done"), errors.New("the disk is full")} {
		f.change(board.Event{}, func() { f.refusal = refusal })
		assert.Equal(t, refusal, c.Steer(ctx, "export", pause))
	}
	f.change(board.Event{}, func() { f.refusal = context.Canceled })
	assert.ErrorIs(t, c.Steer(ctx, "export", pause), client.ErrGone)
	assert.ErrorIs(t, client.New(server.URL, "another hub's").Steer(ctx, "export", pause), client.ErrGone)

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	assert.Equal(t, context.Canceled, c.Steer(cancelled, "export", pause))
}

func TestClientOfAHubThatDies(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := client.New(server.URL, token).Overview(t.Context())
	assert.ErrorIs(t, err, client.ErrGone)
}

func TestWatchLastsUntilTheHubStops(t *testing.T) {
	t.Parallel()
	f, server := start(t)
	events, err := client.New(server.URL, token).Watch(t.Context())
	require.NoError(t, err)
	alert := board.Event{Board: "export", Alert: "done", Text: "two\n\ndata: lines"}
	f.change(alert, func() {})
	assert.Equal(t, alert, <-events)
	f.hangUp(func() {})
	_, open := <-events
	assert.False(t, open)
}

func TestBadRequestsReachNoHub(t *testing.T) {
	t.Parallel()
	f := sample()
	s := f.server()
	for body, want := range map[string]string{
		``:                                  "no body",
		`{"action":`:                        "cannot be read",
		`{"action":"pause"} {}`:             "send only one",
		`{"action":"pause","force":true}`:   `unknown field \"force\"`,
		`{"action":"retry","mode":"build"}`: "mode is locked",
		`{"action":"edit","tasks":[{"id":"pdf","mode":"build"}]}`: "mode is locked",
		`{"action":"edit","tasks":[{"id":"pdf","run":"make"}]}`:   "mode is locked",
		`{"action":"edit","tasks":[{"id":"design"}]}`:             "has begun as architect",
	} {
		w := ask(s, http.MethodPost, "/api/v1/boards/export/commands", strings.NewReader(body))
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusConflict}, w.Code, body)
		assert.Contains(t, w.Body.String(), want, body)
	}
	huge := strings.NewReader(`{"text":"` + strings.Repeat("a", api.MaxBody))
	assert.Equal(t, http.StatusRequestEntityTooLarge, ask(s, http.MethodPost, "/api/v1/boards/export/commands", huge).Code)
	assert.Equal(t, http.StatusBadRequest, ask(s, http.MethodGet, "/api/v1/boards/export/diff?limit=all", nil).Code)
	assert.Equal(t, http.StatusNotFound, ask(s, http.MethodPatch, "/api/v1/boards/export/tasks/pdf", nil).Code)
	assert.Empty(t, f.asked)
}

func TestEditsThatKeepAStagesModePass(t *testing.T) {
	t.Parallel()
	s := sample().server()
	for _, task := range []string{`{"id":"pdf","brief":"Use the built-in font."}`, `{"id":"docs","mode":"architect"}`} {
		w := ask(s, http.MethodPost, "/api/v1/boards/export/commands", strings.NewReader(`{"action":"edit","tasks":[`+task+`]}`))
		assert.Equal(t, http.StatusNoContent, w.Code, task)
	}
}

func TestAnEmptyListIsNotNull(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, `[]`, ask((&fake{}).server(), http.MethodGet, "/api/v1/boards", nil).Body.String())
}
