package machine_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/cmd/baton/config"
	"baton/cmd/baton/machine"
	"baton/modes"
)

func newMachine(t *testing.T, settings string, env map[string]string) machine.Machine {
	t.Parallel()
	home := t.TempDir()
	paths := config.Paths{State: home, Config: home}
	require.NoError(t, os.WriteFile(paths.File(), []byte(settings), 0o600))
	return machine.Machine{Paths: paths, Dir: home, Config: config.NewSource(paths, func(name string) string { return env[name] })}
}

func TestSavingSettingsWritesOnlyWhatChanged(t *testing.T) {
	m := newMachine(t, "# mine\ncopy:   [.env]\npermissions:\n  edit: ask\n  web_fetch: off # never\n", map[string]string{"BATON_MODEL": "ollama/x"})
	s, err := m.Settings(t.Context())
	require.NoError(t, err)
	s.Limits.Budget, s.Hosts = 9, []string{}
	s.Permissions = modes.Permissions{"web_fetch": modes.Off, "my.server/*": modes.Ask}
	require.NoError(t, m.SaveSettings(t.Context(), s))
	text, err := os.ReadFile(m.Paths.File())
	require.NoError(t, err)
	assert.Equal(t, "# mine\ncopy:   [.env]\npermissions:\n  web_fetch: off # never\n  my.server/*: ask\nbudget: 9\n", string(text))
}

func statuses(t *testing.T, m machine.Machine) map[string]string {
	health, err := m.Doctor(t.Context())
	require.NoError(t, err)
	byName := map[string]string{}
	for _, d := range health.Checks {
		byName[d.Name] = d.Status
	}
	return byName
}

func TestASavedKeyMendsTheModel(t *testing.T) {
	m := newMachine(t, "model: own/x\nproviders:\n  own: {base_url: 'http://127.0.0.1:1/v1', key_env: OWN_KEY}", nil)
	assert.Equal(t, machine.Fail, statuses(t, m)["model"])
	assert.ErrorContains(t, m.SaveKey(t.Context(), "other", "k"), "no provider")
	require.NoError(t, m.SaveKey(t.Context(), "Own", "a-dummy-key"))
	assert.Equal(t, machine.OK, statuses(t, m)["model"])
}

func TestDoctorGoesOnPastBrokenSettings(t *testing.T) {
	found := statuses(t, newMachine(t, "mdel: x", nil))
	assert.Equal(t, []string{machine.Fail, machine.OK, machine.Warn}, []string{found["settings"], found["git"], found["model"]})
}
