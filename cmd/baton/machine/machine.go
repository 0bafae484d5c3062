// Package machine answers for the computer that Baton runs on: its settings, keys and health.
package machine

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"baton/board"
	"baton/cmd/baton/config"
	"baton/cmd/baton/demo"
	"baton/modes"
	"baton/ui"
)

// Machine implements ui.Machine.
type Machine struct {
	Paths  config.Paths
	Config *config.Source
	Dir    string // the folder whose checkout Doctor looks at
	// Hub returns the hub that Demo starts its board on.
	Hub func() ui.Hub
}

var _ ui.Machine = Machine{}

// Settings are as the file has them, so that saving them back stores nothing from the environment.
func (m Machine) Settings(context.Context) (ui.Settings, error) {
	u, err := m.Config.Saved()
	return ui.Settings{
		Model: u.Model, Agent: u.Agent, Profile: string(u.Profile), Limits: u.Limits(), Permissions: maps.Clone(u.Permissions),
		Network: u.Sandbox.Network, Hosts: slices.Clone(u.Sandbox.Hosts), Webhook: u.Notifications.Webhook,
	}, err
}

// SaveSettings writes only what has changed.
func (m Machine) SaveSettings(ctx context.Context, s ui.Settings) error {
	old, err := m.Settings(ctx)
	if err != nil {
		return err
	}
	tools := modes.Permissions{}
	maps.Copy(tools, old.Permissions)
	maps.Copy(tools, s.Permissions)
	before, changed := edits(old, tools), []config.Edit(nil)
	for i, edit := range edits(s, tools) {
		if !reflect.DeepEqual(edit, before[i]) {
			changed = append(changed, edit)
		}
	}
	return m.Config.Save(changed...)
}

func edits(s ui.Settings, tools modes.Permissions) []config.Edit {
	all := []config.Edit{
		config.Set(s.Model, "model"), config.Set(s.Agent, "agent"), config.Set(s.Profile, "profile"),
		config.Set(s.Limits.Parallel, "parallel"), config.Set(s.Limits.Budget, "budget"), config.Set(s.Limits.Tokens, "tokens"),
		config.Set(s.Limits.StageCalls, "stage_calls"), config.Set(s.Limits.StageMinutes, "stage_minutes"),
		config.Set(s.Network, "sandbox", "network"), config.Set(append([]string{}, s.Hosts...), "sandbox", "hosts"),
		config.Set(s.Webhook, "notifications", "webhook"),
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		all = append(all, config.Set(s.Permissions[tool], "permissions", tool))
	}
	return all
}

// SaveKey stores the key under the variable that the provider reads.
func (m Machine) SaveKey(_ context.Context, provider, key string) error {
	u, err := m.Config.Saved()
	if err != nil {
		return err
	}
	variables := map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "compat": "OPENAI_API_KEY", "ollama": "OLLAMA_API_KEY"}
	for name, p := range u.Providers {
		name = strings.ToLower(name)
		variables[name] = cmp.Or(p.KeyEnv, variables[name])
	}
	variable := variables[strings.ToLower(provider)]
	if variable == "" {
		return board.Errorf(board.Invalid, "no provider %q takes a key; use anthropic, openai, compat or ollama, or give yours a key_env under providers in %s", provider, m.Paths.File())
	}
	return m.Config.SaveKey(variable, key)
}

// Demo starts the demo board.
func (m Machine) Demo(ctx context.Context) (board.Summary, error) {
	hub := m.Hub()
	request, err := demo.Request(ctx, hub, m.Paths.State)
	if err != nil {
		return board.Summary{}, err
	}
	return hub.Create(ctx, request)
}

// Checkout is the top folder of the git checkout that holds dir, or "".
func Checkout(ctx context.Context, dir string) string {
	out, _ := exec.CommandContext(ctx, "git", "-C", dir, "rev-parse", "--show-toplevel").Output()
	return strings.TrimSuffix(string(out), "\n")
}

// version is set for a release with -ldflags "-X baton/cmd/baton/machine.version=v1.2.3".
var version string

// Version is the release, or else what the Go toolchain recorded about the build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}
