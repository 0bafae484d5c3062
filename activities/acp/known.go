package acp

// kind is what Baton knows of an agent's program. The zero kind is any other that speaks ACP.
type kind struct {
	command   []string
	install   string
	signIn    string
	variables []string // that it gets from the user's environment
	files     []string // that hold its sign-in
	hosts     []string
	lock      func(a Agent, f folder) lock
	// failsInText means that it tells of its provider's errors as if the model had said them.
	failsInText bool
	// undercounts means that the tokens which it reports for a turn are only those of its last call.
	undercounts bool
}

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
		command:     []string{"codex-acp"},
		install:     "run `npm install -g @agentclientprotocol/codex-acp`",
		signIn:      "Sign in with `codex login`, or set OPENAI_API_KEY",
		variables:   []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"},
		files:       []string{"~/.codex/auth.json"},
		hosts:       []string{"api.openai.com", "auth.openai.com", "chatgpt.com"},
		lock:        lockCodex,
		failsInText: true,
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
		command:     []string{"opencode", "acp"},
		install:     "run `npm install -g opencode-ai`",
		signIn:      "Sign in with `opencode auth login`, or set ANTHROPIC_API_KEY or OPENAI_API_KEY",
		variables:   []string{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"},
		files:       []string{"~/.local/share/opencode/auth.json"},
		hosts:       []string{"opencode.ai", "api.anthropic.com", "api.openai.com", "auth.openai.com", "chatgpt.com", "openrouter.ai"},
		lock:        lockOpencode,
		undercounts: true,
	},
}
