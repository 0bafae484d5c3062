package sandbox

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"baton/activities/sandbox/internal/launcher"
)

var (
	// pathVariables name files and folders that tools need to read.
	pathVariables = strings.Fields(`GOROOT JAVA_HOME M2_HOME MAVEN_HOME GRADLE_HOME DOTNET_ROOT ANDROID_HOME ANDROID_SDK_ROOT
		DEVELOPER_DIR SDKROOT CONDA_PREFIX VIRTUAL_ENV LOCALE_ARCHIVE SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE
		CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO`)

	// passedVariables reach commands as they are.
	passedVariables = slices.Concat(pathVariables, strings.Fields(`PATH USER LOGNAME TZ LANG LANGUAGE LC_*
		CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH MACOSX_DEPLOYMENT_TARGET
		GOFLAGS GOTOOLCHAIN GOPRIVATE GONOPROXY GONOSUMDB GOINSECURE GOEXPERIMENT CGO_*
		RUSTFLAGS RUSTUP_TOOLCHAIN RUST_BACKTRACE NODE_OPTIONS PYENV_VERSION RBENV_VERSION PIP_TRUSTED_HOST
		NIX_CFLAGS_COMPILE NIX_LDFLAGS`))

	proxyVariables = strings.Fields("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy")

	providerKeys = strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY
		AZURE_OPENAI_API_KEY GEMINI_API_KEY OPENROUTER_API_KEY OLLAMA_API_KEY BATON_TOKEN`)

	secretName  = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH`)
	urlPassword = regexp.MustCompile(`://[^/\s]*@`)
)

// cacheFolders says where in Policy.Caches each tool keeps its files. Others use HOME.
var cacheFolders = map[string]string{
	"HOME": "home", "XDG_CACHE_HOME": "cache", "GOCACHE": "go-build", "GOPATH": "go", "CARGO_HOME": "cargo",
	"npm_config_cache": "npm", "PIP_CACHE_DIR": "pip", "GRADLE_USER_HOME": "gradle",
}

// variables is an environment.
type variables map[string]string

// set takes entries of the form NAME=value, and ignores others.
func (v variables) set(entries ...string) {
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok {
			v[name] = value
		}
	}
}

// take copies the named variables. PREFIX* leaves out what looks like a secret.
func (v variables) take(from variables, patterns []string) {
	for _, pattern := range patterns {
		if prefix, wild := strings.CutSuffix(pattern, "*"); wild {
			for name, value := range from {
				if strings.HasPrefix(name, prefix) && !secretName.MatchString(name) {
					v[name] = value
				}
			}
		} else if value, ok := from[pattern]; ok {
			v[pattern] = value
		}
	}
}

func (v variables) list() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, name+"="+v[name])
	}
	return entries
}

// environment returns all the variables of a command.
func (h *host) environment(p Policy, caches, temp string) variables {
	env := variables{}
	env.take(h.env, passedVariables)
	env.take(h.env, mirrorVariables)
	for name, value := range env {
		env[name] = urlPassword.ReplaceAllString(value, "://")
	}
	maps.Copy(env, h.tools().env)
	for name, folder := range cacheFolders {
		env[name] = filepath.Join(caches, folder)
	}
	env.set("TMPDIR="+temp, "PWD="+p.Workspace, "SHELL="+h.shell, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "npm_config_update_notifier=false",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0="+resolve(p.Workspace),
		"JAVA_TOOL_OPTIONS=-Duser.home=\""+env["HOME"]+"\" -Djava.io.tmpdir=\""+temp+"\"")
	if os.Geteuid() == 0 {
		env["TAR_OPTIONS"] = "--no-same-owner" // root may not give files away in here
	}
	h.setProxy(env, p.Config.Network)
	env.take(h.env, p.Config.Env)
	h.setGoProxy(env, p.Config.Network)
	env.set(p.Config.Env...)
	env.set(p.SetEnv...)
	return env
}

func (h *host) setProxy(env variables, network string) {
	switch network {
	case NetworkOpen:
		env.take(h.env, proxyVariables)
	case NetworkRegistries:
		const port, direct = launcher.ProxyPort, "localhost,127.0.0.1,::1"
		for name := range strings.FieldsSeq("HTTP_PROXY HTTPS_PROXY http_proxy https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY") {
			env[name] = "http://127.0.0.1:" + port
		}
		env.set("NO_PROXY="+direct, "no_proxy="+direct)
		env["JAVA_TOOL_OPTIONS"] += " -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + port + " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" + port
	}
}

// setGoProxy puts the modules that the user has already downloaded first.
func (h *host) setGoProxy(env variables, network string) {
	downloads := h.tools().goDownloads
	if downloads == "" {
		return
	}
	next := cmp.Or(env["GOPROXY"], "https://proxy.golang.org,direct")
	if network == NetworkOff {
		next = "off"
	}
	// With | rather than a comma, Go goes on even if the folder is hidden.
	env["GOPROXY"] = (&url.URL{Scheme: "file", Path: downloads}).String() + "|" + next
}
