package modes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/modes"
)

// The expectation below is spelt out by hand from the specification, and shares nothing with the
// package's own tables.
const (
	reading = "read_file list_files search git_history code_intel skill recall "
	editing = "write_file edit_file move_file delete_file "
	web     = "web_fetch web_search "
	chatter = "remember issues spawn_sub_agent "
	mcpTool = "tracker/create_issue"
)

var specified = map[string]string{
	"orchestrator": reading + web + "debate delegate_tasks handoff read_handoff",
	"architect":    reading + web + "handoff read_handoff",
	"coder":        reading + editing + "run_command todo_write handoff read_handoff",
	"debugger":     reading + editing + "run_command todo_write handoff read_handoff",
	"reviewer":     reading + web + "submit_review read_handoff",
	"general":      reading + editing + web + chatter + "run_command browser settings manual handoff read_handoff",
	"build":        reading + editing + web + chatter + "run_command browser todo_write handoff read_handoff",
	"plan":         reading + web + chatter + "run_command write_file handoff read_handoff",
	"debug":        reading + editing + web + chatter + "run_command browser todo_write diagnostics handoff read_handoff",
	"ask":          reading + web + "handoff read_handoff",
	"onboarding":   reading + "manual handoff read_handoff",
}

func in(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func expected(mode, tool, place string, profile modes.Profile, setting modes.Permission) modes.Verdict {
	switch {
	case !in(tool, specified[mode]) && (tool != mcpTool || !in(mode, "general build debug")),
		place != "board" && in(tool, "handoff read_handoff delegate_tasks"),
		place != "chat" && tool == "spawn_sub_agent",
		place == "sub-agent" && tool == "debate",
		profile == "restricted" && in(tool, editing+"run_command browser remember issues settings "+mcpTool):
		return modes.Deny
	case in(tool, "handoff submit_review delegate_tasks"):
		return modes.Allow
	}
	return map[modes.Permission]modes.Verdict{"off": modes.Deny, "ask": modes.AskUser, "full": modes.Allow}[setting]
}

func TestBuiltinTools(t *testing.T) {
	t.Parallel()
	require.Len(t, modes.Builtin().All(), len(specified))
	for _, m := range modes.Builtin().All() {
		assert.ElementsMatch(t, strings.Fields(specified[m.Name]), m.Tools(), m.Name)
		assert.Equal(t, in(m.Name, "coder debugger general build plan debug"), m.Writes(), m.Name)
		assert.Equal(t, in(m.Name, "coder debugger general build debug"), gate(m).ShellWrites(), m.Name)
	}
}

func TestEveryModeToolProfileAndPermission(t *testing.T) {
	t.Parallel()
	tools := append(modes.AllTools(), mcpTool, "switch_mode", "WRITE_FILE", "tracker/", "")
	for _, m := range modes.Builtin().All() {
		for _, tool := range tools {
			for _, profile := range []modes.Profile{modes.Restricted, modes.Standard, modes.Trusted} {
				for _, setting := range []modes.Permission{modes.Off, modes.Ask, modes.Full} {
					for _, place := range []string{"board", "chat", "sub-agent"} {
						checkCell(t, m, tool, place, profile, setting)
					}
				}
			}
		}
	}
}

func checkCell(t *testing.T, m modes.Mode, tool, place string, profile modes.Profile, setting modes.Permission) {
	g := modes.Gate{
		Modes: []modes.Mode{m}, Profile: profile, Permissions: modes.Permissions{tool: setting},
		OnBoard: place == "board", SubAgent: place == "sub-agent",
	}
	want, got := expected(m.Name, tool, place, profile, setting), g.Decide(modes.Call{Tool: tool, Command: "ls"})
	cell := []any{"%s, %q, %s, %s, %s", m.Name, tool, place, profile, setting}
	assert.Equal(t, want, got.Verdict, cell...)
	assert.Equal(t, want != modes.Deny, g.Offers(tool), cell...)
	assert.Equal(t, want == modes.Allow, got.Reason == "", cell...)
	assert.Equal(t, want == modes.AskUser, got.Key != "", cell...)
}
