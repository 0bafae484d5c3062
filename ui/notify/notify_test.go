package notify

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board"
)

func runOn(t *testing.T, c Config, all ...board.Event) {
	events := make(chan board.Event, len(all))
	for _, e := range all {
		events <- e
	}
	close(events)
	Run(t.Context(), events, func() Config { return c }, func(id string) string { return "http://hub.example/boards/" + id })
}

func TestWebhookGetsOnlyAlertsEvenAfterAFailure(t *testing.T) {
	t.Parallel()
	got := make(chan Alert, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var a Alert
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&a))
		got <- a
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer server.Close()
	runOn(t, Config{Webhook: server.URL},
		board.Event{Board: "b", Journal: true},
		board.Event{Board: "b", Task: "t", Alert: "needs_you", Text: "ask <!channel>"},
		board.Event{Board: "b", Alert: "done"})
	require.Len(t, got, 2)
	assert.Equal(t, Alert{"needs_you", "b", "t", "ask <!channel>", "http://hub.example/boards/b", "Baton, b: ask &lt;!channel&gt; http://hub.example/boards/b"}, <-got)
	assert.Equal(t, "done", (<-got).Alert)
}

func TestCommandGetsTextAsData(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	const text = `$(echo no) "; echo no`
	runOn(t, Config{Command: `{ printf '%s %s\n' "$BATON_ALERT" "$BATON_MESSAGE"; cat; } > '` + out + `'`}, board.Event{Board: "b", Alert: "budget", Text: text})
	printed, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Contains(t, string(printed), "budget "+text+"\n"+`{"alert":"budget","board":"b"`)
}

func TestAFailureDoesNotNameTheWebhook(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	err := post(t.Context(), server.URL+"/secret", Alert{})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "secret")
}
