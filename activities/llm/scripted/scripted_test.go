package scripted_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
)

func TestRefusesWhatProvidersRefuse(t *testing.T) {
	t.Parallel()
	const hi = `{"role":"user","content":"hi"}`
	call := func(id, arguments string) string {
		return `{"role":"assistant","tool_calls":[{"id":"` + id + `","function":{"name":"f","arguments":"` + arguments + `"}}]}`
	}
	tool := func(name, schema string) string {
		return `"messages":[` + hi + `],"tools":[{"name":"` + name + `","input_schema":` + schema + `}]`
	}
	cached := strings.Repeat(`{"type":"text","text":"x","cache_control":{"type":"ephemeral"}},`, 5)
	for _, c := range []struct{ path, fields, want string }{
		{"chat/completions", `"messages":[` + hi + `,` + call("a", "{}") + `]`, "has no result"},
		{"chat/completions", `"messages":[` + call("a", "{}") + `,` + hi + `]`, "has no result"},
		{"chat/completions", `"messages":[{"role":"tool","tool_call_id":"a","content":"x"}]`, "no open tool call"},
		{"chat/completions", `"messages":[` + call("a", "{") + `]`, "not a JSON object"},
		{"chat/completions", `"messages":[` + call("f:0", "{}") + `]`, "must match"},
		{"chat/completions", `"messages":[` + hi + `,{"role":"assistant","content":""}]`, "must not be empty"},
		{"messages", `"messages":[{"role":"user","content":" "}]`, "must not be blank"},
		{"messages", `"messages":[{"role":"user","content":[` + strings.TrimSuffix(cached, ",") + `]}]`, "cache_control"},
		{"messages", `"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":"y"}]},` + hi + `]`, "signature"},
		{"messages", tool("a/b", `{"type":"object","properties":{}}`), "must match"},
		{"messages", tool("f", `{"type":"string"}`), "type object"},
		{"messages", tool("f", `{"type":"object","properties":{"a":{"type":"array"}}}`), "missing items"},
		{"responses", `"input":[` + hi + `,{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}]`, "has no result"},
		{"responses", `"input":[{"type":"reasoning","id":"rs_1","summary":[]},` + hi + `]`, "could not be verified"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			server, err := scripted.Start(func(context.Context, scripted.Request) scripted.Reply { return scripted.Reply{} })
			require.NoError(t, err)
			defer server.Close()
			body := `{"model":"m","stream":true,"max_tokens":9,` + c.fields + `}`
			res, err := http.Post(server.URL+"/v1/"+c.path, "application/json", strings.NewReader(body))
			require.NoError(t, err)
			defer res.Body.Close()
			assert.Equal(t, http.StatusBadRequest, res.StatusCode)
			assert.Contains(t, strings.Join(server.Refused(), ""), c.want)
			assert.Empty(t, server.Requests())
		})
	}
}
