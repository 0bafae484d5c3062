package providers_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/providers"
	"baton/activities/llm/scripted"
)

const key = "sk-test-0123456789"

var (
	apis     = []string{"anthropic", "responses", "chat"}
	readFile = llm.Tool{Name: "read_file", Description: "Reads.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}
	hello    = llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hello"}}}
)

type script = func(context.Context, scripted.Request) scripted.Reply

func overAPIs(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for _, api := range apis {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

// inOrder answers requests as they come, repeating the last reply.
func inOrder(replies ...scripted.Reply) script {
	var n atomic.Int64
	return func(context.Context, scripted.Request) scripted.Reply {
		return replies[min(int(n.Add(1)), len(replies))-1]
	}
}

// serve fails the test if the server refuses a request.
func serve(t testing.TB, s script) *scripted.Server {
	server, err := scripted.Start(s)
	require.NoError(t, err)
	t.Cleanup(func() {
		server.Close()
		assert.Empty(t, server.Refused())
	})
	return server
}

func env(pairs ...string) func(string) string {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

// open returns the model "p/m" of a provider with this config.
func open(t testing.TB, config providers.Config) llm.Model {
	config.KeyEnv = "KEY"
	model, err := providers.New(map[string]providers.Config{"p": config}, env("KEY="+key)).Open("p/m")
	require.NoError(t, err)
	return model
}

func start(t testing.TB, api string, replies ...scripted.Reply) (llm.Model, *scripted.Server) {
	server := serve(t, inOrder(replies...))
	return open(t, providers.Config{API: api, BaseURL: server.URL}), server
}

// step takes a turn as an agent would: it stores the reply as JSON, and answers it.
func step(t testing.TB, model llm.Model, req *llm.Request) llm.Reply {
	reply, err := model.Complete(t.Context(), *req)
	require.NoError(t, err)
	stored, err := json.Marshal(reply.Message)
	require.NoError(t, err)
	var message llm.Message
	require.NoError(t, json.Unmarshal(stored, &message))
	req.Messages = append(req.Messages, message)
	for _, call := range message.Calls {
		req.Messages = append(req.Messages, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: "ok"})
	}
	if len(message.Calls) == 0 {
		req.Messages = append(req.Messages, llm.Message{Role: llm.User, Text: "Go on."})
	}
	return reply
}

func thinking(text string) scripted.Reply {
	reply := scripted.Call("read_file", `{"path": "é<a>.go"}`)
	reply.Thinking, reply.Text = "A private thought.", text
	return reply
}
