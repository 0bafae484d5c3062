package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"baton/board"
	"baton/cmd/baton/config"
	"baton/modes"
)

func source(t *testing.T, text string, env map[string]string) (*config.Source, config.Paths) {
	home := t.TempDir()
	paths := config.Paths{State: home, Config: home}
	require.NoError(t, os.WriteFile(paths.File(), []byte(text), 0o600))
	return config.NewSource(paths, func(name string) string { return env[name] }), paths
}

const sample = `# My settings

model: openai/one   # the cheap one

# How much to spend
budget: 12.5
permissions:
  web_fetch: off

sandbox:
  # for the private registry
  hosts: [registry.example.com] # ask first
  read: [~/sdk]
  # env: [CI]

# The end
`

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	t.Parallel()
	clean, _ := source(t, sample, nil)
	want, err := clean.Load()
	require.NoError(t, err)
	assert.Equal(t, modes.Off, want.Permissions.For("web_fetch"))
	assert.Equal(t, board.Limits{Budget: 12.5}, want.Limits())
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"letter case":  strings.NewReplacer("model:", "Model:", "hosts:", "HOSTS:").Replace(sample),
		"dashes":       "---\n" + sample + "---\n",
		"list of one":  strings.ReplaceAll(sample, "[~/sdk]", "~/sdk"),
	} {
		s, _ := source(t, text, nil)
		got, err := s.Load()
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestFaultsGiveLineCauseAndFix(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"\nmdel: x":                                 `:2: there is no setting "mdel"; did you mean "model"?`,
		"sandbox:\n  netwk: open":                   `:2: there is no setting "sandbox.netwk"; did you mean "network"?`,
		"sandbox:\n  read: []\n  network: on":       `:3: sandbox.network: "on" is unknown`,
		"budget: $5":                                ":1: budget must be a plain number",
		"budget: 0":                                 ":1: budget must be above 0",
		"parallel: 2.5":                             ":1: parallel must be a whole number",
		"parallel: 5000":                            ":1: parallel is 5000",
		"model: a\nModel: b":                        ":2: model is also set on line 1",
		"check: make":                               ":1: check is a setting of one repository",
		"profile: yolo":                             `:1: unknown profile "yolo"`,
		"permissions:\n  edit: ask\n  sudo: off":    `:3: permission for "sudo"`,
		"copy: [../.env]":                           ":1: copy names",
		"notifications:\n  webhook: example.com":    ":2: the webhook is not a web address",
		"modes:\n  coder:\n    mcp: [nothing-here]": ":3: \"nothing-here\" is not an MCP pattern",
		"model: a\n\tagent: b":                      ":2: found a tab character",
		"just words":                                ":1: the file must be a section",
		strings.Repeat("#", config.MaxSize+1):       "the file is over 256 KB",
	} {
		s, _ := source(t, text, nil)
		_, err := s.Load()
		assert.ErrorContains(t, err, want)
		assert.Equal(t, board.Invalid, board.CodeOf(err))
	}
}

func TestEnvironmentOverridesAndChangesAreSeen(t *testing.T) {
	t.Parallel()
	s, paths := source(t, "model: a/b\nparallel: 2", map[string]string{"BATON_MODEL": "c/d", "BATON_SANDBOX": "Landlock"})
	u, err := s.Load()
	require.NoError(t, err)
	assert.Equal(t, []any{"c/d", "landlock", 2}, []any{u.Model, u.Sandbox.Kind, u.Parallel})
	require.NoError(t, os.WriteFile(paths.File(), []byte("model: a/b\nparallel: 3"), 0o600))
	u, err = s.Saved()
	require.NoError(t, err)
	assert.Equal(t, []any{"a/b", 3}, []any{u.Model, u.Parallel})
}

func loadRepo(t *testing.T, text string) (config.Repo, error) {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, ".baton"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, config.RepoFile), []byte(text), 0o600))
	return config.LoadRepo(root)
}

func TestRepositoryCanOnlyTighten(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"check: make\nmodel: a/b":     ":2: a repository cannot set model",
		"sandbox:\n  network: open":   ":1: a repository cannot set sandbox",
		"profile: Trusted":            "can only tighten the profile",
		"permissions:\n  edit: full":  ":2: a repository can only tighten permissions",
		"approve: sometimes":          `approve is "sometimes"`,
		"notifications: {command: x}": "cannot set notifications",
	} {
		_, err := loadRepo(t, text)
		assert.ErrorContains(t, err, want)
	}
	r, err := loadRepo(t, "approve: Each\npermissions: {edit: ask, command: ask}")
	require.NoError(t, err)
	profile, permissions := r.Tighten(modes.Trusted, modes.Permissions{"command": modes.Off})
	assert.True(t, r.ApproveEach())
	assert.Equal(t, modes.Trusted, profile)
	assert.Equal(t, modes.Permissions{"edit": modes.Ask, "command": modes.Off}, permissions)
}

func TestRepositoryFileIsOptionalAndFollowsNoLinkOut(t *testing.T) {
	t.Parallel()
	root, outside := t.TempDir(), t.TempDir()
	_, err := config.LoadRepo(root)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(outside, "config.yaml"), []byte("check: make"), 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(root, ".baton")))
	_, err = config.LoadRepo(root)
	assert.ErrorContains(t, err, "cannot be read")
}

func TestStoredKeysArePrivateAndYieldToTheEnvironment(t *testing.T) {
	t.Parallel()
	s, paths := source(t, "", map[string]string{"B_KEY": "from-env"})
	require.NoError(t, s.SaveKey("A_KEY", " stored\n"))
	require.NoError(t, s.SaveKey("B_KEY", "stored"))
	assert.Equal(t, []string{"stored", "from-env"}, []string{s.Getenv("A_KEY"), s.Getenv("B_KEY")})
	info, err := os.Stat(paths.Keys())
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
	assert.Error(t, s.SaveKey("A_KEY", "two\nlines"))
	require.NoError(t, s.SaveKey("A_KEY", ""))
	assert.Empty(t, s.Getenv("A_KEY"))
}

func TestSaveKeepsCommentsAndOtherKeys(t *testing.T) {
	t.Parallel()
	s, paths := source(t, sample, nil)
	require.NoError(t, s.Save(
		config.Set("openai/two", "model"),
		config.Set([]string{"a.example.com"}, "sandbox", "hosts"),
		config.Set("", "permissions", "web_fetch"),
		config.Set("https://example.com/hook", "notifications", "webhook")))
	want := strings.NewReplacer("openai/one  ", "openai/two", "registry.example", "a.example", "permissions:\n  web_fetch: off\n", "").
		Replace(sample) + "notifications:\n  webhook: https://example.com/hook\n"
	assert.ErrorContains(t, s.Save(config.Set("yolo", "profile")), "unknown profile")
	got, err := os.ReadFile(paths.File())
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func TestWhatIsSavedIsLoaded(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		start := rapid.SampledFrom([]string{"", "# only a comment", sample, `{"budget": 3}`, "  budget: 3", "sandbox:\nnotifications:\n  command: |\n    a\n    # b\n"})
		s, _ := source(t, start.Draw(r, "file"), nil)
		want, err := s.Saved()
		require.NoError(r, err)
		want.Agent = rapid.StringOf(rapid.RuneFrom([]rune("a #:'\"-[*&1"))).Draw(r, "agent")
		want.Sandbox.Network = rapid.SampledFrom([]string{"", "off"}).Draw(r, "network")
		want.Notifications.Webhook = "http://example.com"
		require.NoError(r, s.Save(config.Set(want.Agent, "agent"), config.Set(want.Sandbox.Network, "sandbox", "network"),
			config.Set(want.Notifications.Webhook, "notifications", "webhook")))
		got, err := s.Saved()
		require.NoError(r, err)
		assert.Equal(r, want, got)
	})
}
