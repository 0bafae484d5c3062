package providers_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/providers"
)

// BenchmarkCall makes one call with a 100 KB conversation, to a server that replays a recorded stream.
func BenchmarkCall(b *testing.B) {
	req := hello
	for i := range 50 {
		id := fmt.Sprint("call_", i)
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: id, Name: "read_file", Arguments: `{"path":"a.go"}`}}},
			llm.Message{Role: llm.ToolResult, CallID: id, Text: strings.Repeat("\treturn a.b(c), nil\n", 100)})
	}
	for api, path := range map[string]string{"anthropic": "/messages", "responses": "/responses", "chat": "/chat/completions"} {
		b.Run(api, func(b *testing.B) {
			model, server := start(b, api, thinking("Let me look."))
			step(b, model, new(hello))
			res, err := http.Post(server.URL+path, "application/json", bytes.NewReader(server.Requests()[0].Body))
			require.NoError(b, err)
			defer res.Body.Close()
			recorded, err := io.ReadAll(res.Body)
			require.NoError(b, err)
			replay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = w.Write(recorded)
			}))
			defer replay.Close()
			model = open(b, providers.Config{API: api, BaseURL: replay.URL})
			for b.Loop() {
				_, err := model.Complete(b.Context(), req)
				require.NoError(b, err)
			}
		})
	}
}
