package providers_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/providers"
	"baton/activities/llm/scripted"
)

func TestResolve(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ spec, env, config, want string }{
		{"", "ANTHROPIC_API_KEY=k", "", "^anthropic/claude-"},
		{"", "ANTHROPIC_AUTH_TOKEN=k", "", "^anthropic/claude-"},
		{"", "OPENAI_API_KEY=k", "", "^openai/gpt-"},
		{"", "BATON_MODEL= Ollama/hf.co/a:7b\n", "", "^ollama/hf.co/a:7b$"},
		{"", "OPENAI_API_KEY=k", "{base_url: 'http://h/v1', default_model: m, idle_timeout: 30m}", "^p/m$"},
		{"", "", "", "set ANTHROPIC_API_KEY or OPENAI_API_KEY"},
		{"anthropic/m", "OPENAI_API_KEY=k", "", "set ANTHROPIC_API_KEY"},
		{"openai/m", "OPENAI_API_KEY=a\nb", "", "line break"},
		{"compat/m", "", "", "set OPENAI_BASE_URL"},
		{"compat/m", "OPENAI_BASE_URL=localhost:8000", "", "must look like https://"},
		{"gpt-5", "", "", "PROVIDER/NAME with one of anthropic, compat, ollama, openai"},
		{"ollama/", "", "", "write ollama/NAME"},
		{"p/m", "", "{base_url: 'http://h', api: grpc}", "use anthropic, responses or chat"},
		{"p/m", "", "{base_url: 'http://h', key_env: P_KEY}", "set P_KEY"},
		{"p/m", "", "{base_url: 'http://h', key_env: " + key + "}", "not the key itself"},
		{"p/m", "", "{base_url: 'http://h', headers: {A: '${B}'}}", "set B, which header A uses"},
		{"p/m", "", "{base_url: 'http://h', models: {m: {prices: {input: -1}}}}", "must not be negative"},
	} {
		var config providers.Config
		require.NoError(t, yaml.UnmarshalWithOptions([]byte(c.config), &config, yaml.Strict()))
		got, err := providers.New(map[string]providers.Config{"p": config}, env(c.env)).Resolve(c.spec)
		if err != nil {
			got = err.Error()
		}
		assert.Regexp(t, c.want, got)
		assert.NotContains(t, got, key)
	}
}

func TestAKeyReachesOnlyItsOwnProvider(t *testing.T) {
	server := serve(t, inOrder(scripted.Reply{}))
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "leaked")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "A: leaked")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "A: leaked")
	p := providers.New(map[string]providers.Config{
		"a": {API: "anthropic", BaseURL: server.URL},
		"r": {API: "responses", BaseURL: server.URL, Headers: map[string]string{"Authorization": "Bearer ${GATE}"}},
	}, env("OPENAI_API_KEY=openai-key", "ANTHROPIC_AUTH_TOKEN=anthropic-token", "GATE=gateway-secret",
		"OPENAI_BASE_URL="+server.URL+"/v1/", "ANTHROPIC_BASE_URL="+server.URL, "OLLAMA_HOST="+server.URL[len("http://"):]))
	for spec, want := range map[string]string{
		"ollama/m": "", "a/m": "", "r/m": "Bearer gateway-secret",
		"compat/m": "Bearer openai-key", "openai/m": "Bearer openai-key", "anthropic/m": "Bearer anthropic-token",
	} {
		model, err := p.Open(spec)
		require.NoError(t, err)
		step(t, model, new(hello))
		header := server.Requests()[len(server.Requests())-1].Header
		assert.Equal(t, want, header.Get("Authorization")+header.Get("X-Api-Key"), spec)
		assert.NotContains(t, fmt.Sprint(header), "leaked", spec)
	}
	assert.Equal(t, []string{"anthropic-token", "gateway-secret", "openai-key"}, p.Secrets())
}

func TestTheCatalogueSetsPriceWindowAndThinking(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		spec, body string
		window     int
		cost       float64 // of a million cached tokens read and a million written
	}{
		{"anthropic", `"thinking":{"type":"adaptive"},"output_config":{"effort":"high"}`, 1_000_000, 0.2 + 2.5},
		{"anthropic/claude-haiku-4-5", `"thinking":{"type":"enabled","budget_tokens":16000},"messages"`, 200_000, 0.1 + 1.25},
		{"openai", `"store":false,"include":["reasoning.encrypted_content"],"reasoning":{"effort":"high"}`, 1_050_000, 0.5 + 6.25},
		{"openai/gpt-5.5", `"effort":"high"`, 1_050_000, 0.5 + 5},
		{"openai/gpt-4o", `"store":false,"input"`, 128_000, 1.25 + 2.5},
		{"compat/gpt-4o", `"reasoning_effort":"high"`, 128_000, 0},
	} {
		server := serve(t, inOrder(scripted.Reply{Usage: &llm.Usage{CacheRead: 1e6, CacheWrite: 1e6}}))
		model, err := providers.New(nil, env("OPENAI_BASE_URL="+server.URL, "ANTHROPIC_BASE_URL="+server.URL)).Open(c.spec)
		require.NoError(t, err)
		usage := step(t, model, &llm.Request{Messages: hello.Messages, Effort: "high"}).Usage
		assert.InDelta(t, c.cost, usage.Cost, 0.001, c.spec)
		assert.Equal(t, c.cost > 0, usage.Priced, c.spec)
		assert.Equal(t, c.window, model.Window(), c.spec)
		assert.Contains(t, string(server.Requests()[0].Body), c.body)
	}
}

func TestEmbeddingsKeepTheirOrderAcrossBatches(t *testing.T) {
	t.Parallel()
	p := providers.New(nil, env("OPENAI_BASE_URL="+serve(t, nil).URL, "ANTHROPIC_API_KEY=k"))
	embedder, err := p.Embedder("compat/m")
	require.NoError(t, err)
	vectors, err := embedder.Embed(t.Context(), slices.Repeat([]string{"one", "two", ""}, 1000))
	require.NoError(t, err)
	assert.NotEqual(t, vectors[0], vectors[1])
	assert.True(t, slices.EqualFunc(slices.Repeat(vectors[:3], 1000), vectors, slices.Equal))

	_, err = p.Embedder("anthropic/m")
	assert.ErrorContains(t, err, "no embeddings")
}
