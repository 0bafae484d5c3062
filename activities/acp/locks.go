package acp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

// lock turns an agent's own tools and sub-agents off. It is applied anew to every process.
type lock struct {
	args  []string
	env   []string
	files map[string]string // by path from the agent's home
	meta  sdk.Meta          // for session/new and session/load
	// namesServer means that Baton's server is in these settings, with options that the protocol lacks.
	namesServer bool
}

// callTimeout is how long an agent must wait for one of Baton's tools, which have their own limits.
const callTimeout = 24 * time.Hour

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
		files: map[string]string{".claude/settings.json": `{"permissions": {"defaultMode": "default"}}`},
		meta:  sdk.Meta{"claudeCode": json.RawMessage(object{"options": options}.String())},
		env: []string{
			"ANTHROPIC_MODEL=" + cmp.Or(a.model, a.values["ANTHROPIC_MODEL"]), "MCP_TOOL_TIMEOUT=" + strconv.FormatInt(callTimeout.Milliseconds(), 10),
			"CLAUDE_CODE_MAX_RETRIES=2",         // it retries in silence, even a bad key; Baton says why it waits
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in a prompt reads that file
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "ENABLE_TOOL_SEARCH=false", "NO_BROWSER=1",
		},
	}
}

// codexLock leaves it only apply_patch, which cannot be turned off, and is refused every write.
const codexLock = `web_search = "disabled"
approval_policy = "never"
default_permissions = "baton"
include_permissions_instructions = false
permissions.baton.extends = ":read-only"
agents.enabled = false
analytics.enabled = false
skills.include_instructions = false

[features]
shell_tool = false
unified_exec = false
shell_snapshot = false
view_image = false
multi_agent = false
apps = false
plugins = false
hooks = false
browser_use = false
computer_use = false
image_generation = false
goals = false
sleep_tool = false
tool_suggest = false
`

func lockCodex(a Agent, f folder) lock {
	var settings string
	if a.model != "" {
		settings = fmt.Sprintf("model = %q\n", a.model)
	}
	// A provider of our own takes the key from the environment. Signing in with it would overwrite the user's sign-in.
	if url := a.values["OPENAI_BASE_URL"]; a.values["OPENAI_API_KEY"] != "" && (url != "" || !a.hasFiles()) {
		settings += fmt.Sprintf("model_provider = 'baton'\nmodel_providers.baton = {name = 'Baton', env_key = 'OPENAI_API_KEY', base_url = %q}\n",
			cmp.Or(url, "https://api.openai.com/v1"))
	}
	// The server is only in the session's settings: those in the file also reach its calls on the side.
	session := object{"mcp_servers": object{serverName: object{
		"command": self(), "args": f.bridge(), "required": true, "startup_timeout_sec": 120, "tool_timeout_sec": callTimeout.Seconds(),
		"default_tools_approval_mode": "approve", "omit_tools_from": []string{"deferred", "code_mode"},
	}}}
	return lock{
		files: map[string]string{".codex/config.toml": settings + codexLock}, namesServer: true,
		env: []string{"CODEX_CONFIG=" + session.String(), "INITIAL_AGENT_MODE=permission-profile:baton", "NO_BROWSER=1"},
	}
}

func lockGemini(a Agent, f folder) lock {
	auth := "gemini-api-key"
	if a.values["GEMINI_API_KEY"] == "" && a.hasFiles() {
		auth = "oauth-personal"
	}
	settings := object{
		"tools":        object{"core": []string{}}, // a rule that denied its read_file would hide ours too
		"mcpServers":   object{serverName: object{"command": self(), "args": f.bridge(), "timeout": callTimeout.Milliseconds()}},
		"security":     object{"auth": object{"selectedType": auth}, "folderTrust": object{"enabled": false}},
		"experimental": object{"enableAgents": false}, "skills": object{"enabled": false}, "hooksConfig": object{"enabled": false},
		"general": object{"plan": object{"enabled": false}, "enableAutoUpdate": false}, "privacy": object{"usageStatisticsEnabled": false},
	}
	const policy = "[[rule]]\ntoolName = 'mcp_*'\ndecision = 'allow'\npriority = 999\n"
	return lock{
		files: map[string]string{".gemini/settings.json": settings.String(), "policy.toml": policy}, namesServer: true,
		args: []string{"--policy", filepath.Join(f.home(), "policy.toml"), "--allowed-mcp-server-names", serverName},
		env:  []string{"GEMINI_MODEL=" + cmp.Or(a.model, a.values["GEMINI_MODEL"]), "GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=1"},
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
		"npm_config_offline=true",                 // or it fetches a kit for plugins into each new home
		"OPENCODE_SERVER_PASSWORD=" + rand.Text(), // it opens an API on loopback
	}}
}
