package acp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

// kind is what Baton knows of an agent's program. The zero kind is any other that speaks ACP.
type kind struct {
	command   []string
	install   string
	signIn    string
	variables []string // that it gets from the user's environment
	files     []string // that hold its sign-in
	hosts     []string
	lock      func(a Agent, f folder) lock
}

// lock turns an agent's own tools and sub-agents off. It is applied anew to every process.
type lock struct {
	args  []string
	env   []string
	files map[string]string // by path from the agent's home
	meta  sdk.Meta          // for session/new and session/load
}

// callTimeout is how long an agent must wait for one of Baton's tools, which have their own limits.
const callTimeout = 24 * time.Hour

var known = map[string]kind{
	"claude": {
		command:   []string{"claude-agent-acp"},
		install:   "with Node 22 or later, run `npm install -g @agentclientprotocol/claude-agent-acp`",
		signIn:    "Sign in with `claude`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`)",
		variables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"},
		files:     []string{"~/.claude/.credentials.json"},
		hosts:     []string{"api.anthropic.com", "platform.claude.com"},
		lock:      lockClaude,
	},
	"codex": {
		command:   []string{"codex-acp"},
		install:   "run `npm install -g @agentclientprotocol/codex-acp`",
		signIn:    "Sign in with `codex login`, or set OPENAI_API_KEY",
		variables: []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"},
		files:     []string{"~/.codex/auth.json"},
		hosts:     []string{"api.openai.com", "auth.openai.com", "chatgpt.com"},
		lock:      lockCodex,
	},
	"gemini": {
		command:   []string{"gemini", "--acp"},
		install:   "run `npm install -g @google/gemini-cli`",
		signIn:    "Sign in with `gemini`, or set GEMINI_API_KEY",
		variables: []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT", "GEMINI_MODEL"},
		files:     []string{"~/.gemini/oauth_creds.json"},
		hosts:     []string{"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"},
		lock:      lockGemini,
	},
	"opencode": {
		command:   []string{"opencode", "acp"},
		install:   "run `npm install -g opencode-ai`",
		signIn:    "Sign in with `opencode auth login`, or set ANTHROPIC_API_KEY or OPENAI_API_KEY",
		variables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"},
		files:     []string{"~/.local/share/opencode/auth.json"},
		hosts:     []string{"opencode.ai", "api.anthropic.com", "api.openai.com", "auth.openai.com", "chatgpt.com", "openrouter.ai"},
		lock:      lockOpencode,
	},
}

// object is a part of an agent's settings, which Baton only writes.
type object map[string]any

func (o object) String() string {
	data, _ := json.Marshal(o) // it holds only what is written here
	return string(data)
}

func (o object) with(key, value string) object {
	if value != "" {
		o[key] = value
	}
	return o
}

func lockClaude(a Agent, _ folder) lock {
	options := object{
		"tools": []string{}, "allowedTools": []string{"mcp__" + serverName}, "strictMcpConfig": true, "settingSources": []string{},
		"maxTurns": 10, // it tells its cost only when a turn ends
	}
	return lock{
		meta: sdk.Meta{"claudeCode": json.RawMessage(object{"options": options}.String())},
		env: []string{
			"ANTHROPIC_MODEL=" + cmp.Or(a.model, a.values["ANTHROPIC_MODEL"]), "MCP_TOOL_TIMEOUT=" + strconv.FormatInt(callTimeout.Milliseconds(), 10),
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in a prompt reads that file
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "ENABLE_TOOL_SEARCH=false", "NO_BROWSER=1",
		},
	}
}

func lockCodex(a Agent, f folder) lock {
	settings := "web_search = \"disabled\"\n"
	if a.model != "" {
		settings += "model = " + strconv.Quote(a.model) + "\n"
	}
	// A provider of our own takes the key from the environment. Signing in with it would overwrite the user's sign-in.
	if url := a.values["OPENAI_BASE_URL"]; a.values["OPENAI_API_KEY"] != "" && (url != "" || !a.hasFiles()) {
		settings += "model_provider = \"baton\"\n[model_providers.baton]\nname = \"Baton\"\nenv_key = \"OPENAI_API_KEY\"\n" +
			"base_url = " + strconv.Quote(cmp.Or(url, "https://api.openai.com/v1")) + "\n"
	}
	settings += "[agents]\nenabled = false\n[analytics]\nenabled = false\n[features]\n"
	for _, feature := range []string{"shell_tool", "unified_exec", "shell_snapshot", "view_image", "multi_agent", "apps", "plugins", "hooks",
		"browser_use", "computer_use", "image_generation", "goals", "sleep_tool", "tool_suggest"} {
		settings += feature + " = false\n"
	}
	return lock{files: map[string]string{".codex/config.toml": settings}, env: []string{"INITIAL_AGENT_MODE=read-only", "NO_BROWSER=1"}}
}

func lockGemini(a Agent, f folder) lock {
	auth := "gemini-api-key"
	if a.values["GEMINI_API_KEY"] == "" && a.hasFiles() {
		auth = "oauth-personal"
	}
	settings := object{
		"security":     object{"auth": object{"selectedType": auth}, "folderTrust": object{"enabled": false}},
		"experimental": object{"enableAgents": false}, "skills": object{"enabled": false}, "hooksConfig": object{"enabled": false},
		"general": object{"plan": object{"enabled": false}, "enableAutoUpdate": false}, "privacy": object{"usageStatisticsEnabled": false},
	}
	const policy = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 900\n\n" +
		"[[rule]]\nmcpName = \"" + serverName + "\"\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 950\n"
	return lock{
		files: map[string]string{".gemini/settings.json": settings.String(), "policy.toml": policy},
		args:  []string{"--policy", filepath.Join(f.home(), "policy.toml"), "--allowed-mcp-server-names", serverName},
		env:   []string{"GEMINI_MODEL=" + cmp.Or(a.model, a.values["GEMINI_MODEL"]), "GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=1"},
	}
}

func lockOpencode(a Agent, _ folder) lock {
	settings := object{
		"permission":   json.RawMessage(`{"*": "deny", "` + serverName + `_*": "allow"}`), // the last match decides
		"experimental": object{"mcp_timeout": callTimeout.Milliseconds()}, "agent": object{"title": object{"disable": true}},
		"autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
	}.with("model", a.model)
	return lock{env: []string{
		"OPENCODE_CONFIG_CONTENT=" + settings.String(), "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_SERVER_PASSWORD=" + rand.Text(), // it opens an API on loopback
	}}
}
