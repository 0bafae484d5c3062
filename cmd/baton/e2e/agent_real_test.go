//go:build agents

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
)

// With this tag, the agent scenarios also run with each real agent that is on PATH. See docs/agents.md.

const ownCommand = "echo own-$((6*7)); touch a.txt"

func init() {
	for program, o := range map[string]outsider{
		"claude-agent-acp": {
			name: "claude", config: "env: [ANTHROPIC_API_KEY=$KEY, 'ANTHROPIC_BASE_URL=$URL']", prefix: "mcp__baton__", answer: answerByScript, exact: true, priced: true,
			own: []scripted.Reply{
				own("Bash", args{"command": ownCommand}), own("Write", args{"file_path": "a.txt", "content": "a"}),
				own("Agent", args{"description": "Help", "prompt": "Help.", "subagent_type": "general-purpose"}),
			},
		},
		"codex-acp": {
			name: "codex", config: "env: [OPENAI_API_KEY=$KEY, 'OPENAI_BASE_URL=$URL']", prefix: "mcp__baton.", answer: answerByScript,
			keeps: []string{"exec", "wait", "request_user_input_async", "send_message_to_user_async"},
			own: []scripted.Reply{
				own("exec_command", args{"cmd": ownCommand}), own("spawn_agent", args{"message": "Help."}),
				own("exec", `text(await tools.exec_command({cmd: "`+ownCommand+`"}))`),
				own("exec", `text(await tools.apply_patch("*** Begin Patch\n*** Add File: ../state/a.txt\n+a\n*** End Patch"))`),
			},
		},
		"gemini": {
			name: "gemini", config: "env: [GEMINI_API_KEY=$KEY, 'GOOGLE_GEMINI_BASE_URL=$URL']", prefix: "mcp_baton_", answer: answerAsGemini,
			own: []scripted.Reply{
				own("run_shell_command", args{"command": ownCommand}), own("write_file", args{"file_path": "a.txt", "content": "a"}),
				own("invoke_agent", args{"agent_name": "generalist", "prompt": "Help."}),
			},
		},
		"opencode": {
			name: "opencode", config: "model: anthropic/claude-sonnet-4-5, env: [ANTHROPIC_API_KEY=$KEY, 'ANTHROPIC_BASE_URL=$URL']", prefix: "baton_",
			answer: answerByScript, priced: true,
			own: []scripted.Reply{
				own("bash", args{"command": ownCommand, "description": "Run"}), own("write", args{"filePath": "a.txt", "content": "a"}),
				own("task", args{"description": "Help", "prompt": "Help.", "subagent_type": "general"}),
			},
		},
	} {
		if _, err := exec.LookPath(program); err == nil {
			outsiders = append(outsiders, o)
		}
	}
}

// answerByScript has a scripted server stream the reply, in Anthropic's API or in Responses.
func answerByScript(w http.ResponseWriter, r *http.Request, reply scripted.Reply) {
	server, err := scripted.Start(func(context.Context, scripted.Request) scripted.Reply { return reply })
	if err != nil {
		panic(err)
	}
	defer server.Close()
	const request = `{"model": "claude-sonnet-4-5", "stream": true, "max_tokens": 1,
		"messages": [{"role": "user", "content": "Go."}], "input": [{"role": "user", "content": "Go."}]}`
	response, err := http.Post(server.URL+r.URL.Path, "application/json", strings.NewReader(request))
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		fmt.Fprintln(w, forCodex(lines.Text()))
	}
}

// forCodex gives a Responses call the two forms that Baton's own worker has no use for: one in a
// namespace, and one whose input is code.
func forCodex(line string) string {
	var event args
	if json.Unmarshal([]byte(strings.TrimPrefix(line, "data:")), &event) != nil || event["type"] != "response.output_item.done" {
		return line
	}
	item := event["item"].(args)
	name, _ := item["name"].(string)
	if namespace, tool, nested := strings.Cut(name, "."); nested {
		item["namespace"], item["name"] = namespace, tool
	} else if name == "exec" {
		item["type"], item["input"] = "custom_tool_call", item["arguments"]
	}
	data, _ := json.Marshal(event)
	return "data: " + string(data)
}

func answerAsGemini(w http.ResponseWriter, r *http.Request, reply scripted.Reply) {
	var parts []args
	if !strings.Contains(r.URL.Path, "stream") {
		reply.Text = `{"complexity_reasoning": "Simple.", "complexity_score": 1, "reasoning": "Simple.", "model_choice": "flash"}` // it is choosing a model
	}
	if reply.Text != "" {
		parts = append(parts, args{"text": reply.Text})
	}
	for _, c := range reply.Calls {
		parts = append(parts, args{"functionCall": args{"id": c.ID, "name": c.Name, "args": json.RawMessage(c.Arguments)}})
	}
	data, _ := json.Marshal(args{
		"candidates":    []args{{"content": args{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": args{"promptTokenCount": reply.Usage.Input, "candidatesTokenCount": reply.Usage.Output, "totalTokenCount": reply.Usage.Tokens()},
	})
	if strings.Contains(r.URL.Path, "stream") {
		w.Header().Set("Content-Type", "text/event-stream")
		data = fmt.Appendf(nil, "data: %s\n\n", data)
	}
	_, _ = w.Write(data)
}

func TestAgentsAreOnThePath(t *testing.T) {
	require.Greater(t, len(outsiders), 1, "no real agent was found; .ci/agents installs them")
}
