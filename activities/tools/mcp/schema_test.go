package mcp

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestModelNamesAreValidAndUnique(t *testing.T) {
	t.Parallel()
	server := rapid.StringMatching(`[ab]([-_]?[ab]){0,2}`)
	tool := rapid.OneOf(rapid.StringMatching(`[ab_./ é]{1,3}`), rapid.StringMatching(`a{60,70}`))
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]string{}
		for range 50 {
			s, name := server.Draw(t, "server"), tool.Draw(t, "tool")
			got := modelName(s, name)
			require.Regexp(t, `^[A-Za-z][A-Za-z0-9_-]{0,63}$`, got)
			if earlier, taken := seen[got]; taken {
				require.Equal(t, earlier, s+"/"+name)
			}
			seen[got] = s + "/" + name
		}
	})
}

func TestSchemasArePortable(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		`null`: `{"type":"object","properties":{}}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"type":"array"},"b":{}},"required":["a"]}`: `{"type":"object","required":["a"],
			"properties":{"a":{"type":"array","items":{"description":"A value"}},"b":{"description":"A value"}}}`,
		`{"oneOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"b":{"type":"array","items":[{"type":"number"}]}}}]}`: `{"type":"object",
			"properties":{"a":{"type":"string"},"b":{"type":"array","items":{"anyOf":[{"type":"number"}]}}}}`,
	} {
		got, err := portable(json.RawMessage(input))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
	for _, input := range []string{`{"properties":{"$filter":{}}}`, `{"properties":{"a":{"required":true}}}`} {
		_, err := portable(json.RawMessage(input))
		assert.Error(t, err, input)
	}
}

func TestWrongSettingsNameTheFix(t *testing.T) {
	t.Parallel()
	for fix, server := range map[string]Server{
		"exactly one":          {Command: "x", URL: "https://example.com"},
		"put the rest in args": {Command: "npx -y thing"},
		"write it in full":     {Command: "./server"},
		"start it with https":  {URL: "example.com/mcp"},
		"keys in env":          {Command: "x", Headers: map[string]string{"A": "b"}},
		"remove them":          {URL: "https://example.com", Sandbox: true},
		"such as 5m":           {Command: "x", Timeout: 30},
	} {
		assert.ErrorContains(t, server.Validate("good"), fix)
	}
	assert.ErrorContains(t, Server{Command: "x"}.Validate("a__b"), "cannot name a server")
	assert.NoError(t, Server{URL: "http://localhost:${PORT}/mcp"}.Validate("Issue-tracker"))
	assert.NoError(t, Server{Command: "./server", Sandbox: true}.Validate("local"))
}
