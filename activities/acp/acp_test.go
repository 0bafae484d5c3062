package acp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/board"
)

// Whole conversations are tested in cmd/baton/e2e.

func TestCheckNamesTheFault(t *testing.T) {
	t.Parallel()
	program := []string{"mine"}
	for want, c := range map[string]Config{
		"has no command":     {},
		"which is unknown":   {Like: "nobody"},
		"name the model in":  {Command: program, Model: "big"},
		"a relative path":    {Command: []string{"./mine"}},
		"is negative":        {Command: program, Timeout: -time.Second},
		"is not a host":      {Command: program, Hosts: []string{"https://example.com/"}},
		"start each with ~/": {Command: program, Files: []string{"~/../other"}},
		"within your home":   {Command: program, Files: []string{"~/."}},
		"NAME=value":         {Command: program, Env: []string{"MINE_*"}},
	} {
		assert.ErrorContains(t, Agents{"mine": c}.Check("mine"), want)
	}
	assert.NoError(t, Agents{"careful": {Like: "claude", Model: "opus"}}.Check("careful"))
	assert.NoError(t, Agents{"baton": {Modes: []string{"reviewer"}}}.Check("baton"))
	assert.ErrorContains(t, Agents{"baton": {Model: "opus"}}.Check("baton"), "only modes")
}

func TestAnAgentGetsOnlyItsOwnVariablesAndHosts(t *testing.T) {
	t.Parallel()
	env := map[string]string{"OPENAI_API_KEY": "its-own-key", "ANTHROPIC_API_KEY": "another's", "OPENAI_BASE_URL": "https://gateway.example/v1"}
	getenv := func(name string) string { return env[name] }
	a, err := Agents{"codex": {Command: []string{"sh"}}}.Find("codex", getenv)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"OPENAI_API_KEY": "its-own-key", "OPENAI_BASE_URL": "https://gateway.example/v1"}, a.values)
	assert.Contains(t, a.hosts, "gateway.example:443")
	assert.Equal(t, "bad key [redacted]", a.redact("bad key its-own-key"))

	a, err = Agents{"codex": {Command: []string{"sh"}, Env: []string{"OPENAI_API_KEY="}}}.Find("codex", getenv)
	require.NoError(t, err)
	assert.NotContains(t, a.values, "OPENAI_API_KEY")
}

func TestOnlyBatonsToolsArePermitted(t *testing.T) {
	t.Parallel()
	permitted := func(title string, kind sdk.ToolKind) bool {
		e := ear{tools: []llm.Tool{{Name: "read_file"}}, ours: map[sdk.ToolCallId]bool{}}
		return e.announce("1", title, kind)
	}
	for _, title := range []string{"mcp__baton__read_file", "mcp.baton.read_file", "baton_read_file", "Tool: baton/read_file", "read_file (baton MCP Server)"} {
		assert.True(t, permitted(title, sdk.ToolKindExecute), title)
		assert.True(t, permitted(title+": a.txt", sdk.ToolKindOther), title)
		assert.False(t, permitted(title+" && echo more", sdk.ToolKindExecute), title)
	}
	for _, title := range []string{"", "read_file", "other_read_file", "baton_write_file", "echo baton read_file"} {
		assert.False(t, permitted(title, sdk.ToolKindOther), title)
	}
}

func TestTheEndOfATurnPutsEstimatesRight(t *testing.T) {
	t.Parallel()
	m := meter{base: 1}
	m.hear(heard{context: 100})
	assert.Equal(t, llm.Usage{Input: 100}, m.estimate(llm.Request{}))
	m.hear(heard{cost: new(1.5)})
	_, correction := m.settle(&sdk.Usage{TotalTokens: 130, OutputTokens: 10, CachedReadTokens: new(int64(50))})
	assert.Equal(t, board.Usage{Input: 20, Cached: 50, Output: 10, Cost: 0.5, Unpriced: -100}, correction)

	assert.Equal(t, llm.Usage{Input: 2}, m.estimate(llm.Request{System: "12345678"}))
	_, correction = m.settle(nil)
	assert.Zero(t, correction, "with no report, the estimate stands")

	m.hear(heard{cost: new(0.25)})
	_, correction = m.settle(nil)
	assert.Equal(t, board.Usage{Cost: 0.25}, correction, "a count that has started anew is not a refund")
}

func step(name, result string) []llm.Message {
	return []llm.Message{{Role: llm.Assistant, Calls: []llm.Call{{Name: name}}}, {Role: llm.ToolResult, Text: result}}
}

func TestRecapTellsWhatTheAgentLacks(t *testing.T) {
	t.Parallel()
	messages := append([]llm.Message{{Role: llm.User, Text: "the brief"}}, step("first", "one")...)
	messages = append(messages, llm.Message{Role: llm.User, Text: "the message"})
	for range 200 {
		messages = append(messages, step("filler", strings.Repeat("x", 40<<10))...)
	}
	messages = append(messages, step("last", "the end")...)

	all := recap("the system", messages, 0)
	for _, want := range []string{"the system", "the brief", "the message", "Earlier steps are left out", "the end"} {
		assert.Contains(t, all, want)
	}
	assert.Less(t, len(all), recapLimit+4*stepLimit)

	latest := recap("the system", messages, 202)
	assert.Contains(t, latest, "the end")
	assert.NotContains(t, latest, "filler")
	assert.NotContains(t, latest, "the brief")
}

func TestARenewedSignInNeverReplacesANewerOne(t *testing.T) {
	t.Parallel()
	a, f := Agent{home: t.TempDir(), kind: kind{files: []string{"~/auth.json"}}}, folder(t.TempDir())
	theirs, its := a.path("~/auth.json"), filepath.Join(f.home(), "auth.json")
	require.NoError(t, os.WriteFile(theirs, []byte(`"first"`), 0o600))
	saves := func(text string, age time.Duration) string {
		require.NoError(t, f.furnish(a, nil))
		require.NoError(t, os.Remove(its))
		require.NoError(t, os.WriteFile(its, []byte(text), 0o600))
		require.NoError(t, os.Chtimes(its, time.Time{}, time.Now().Add(-age)))
		require.NoError(t, f.giveBack(a))
		data, err := os.ReadFile(theirs)
		require.NoError(t, err)
		return string(data)
	}
	assert.Equal(t, `"first"`, saves(`"stale"`, time.Hour))
	assert.Equal(t, `"first"`, saves(`"cut sh`, -time.Hour))
	assert.Equal(t, `"renewed"`, saves(`"renewed"`, -time.Hour))
}
