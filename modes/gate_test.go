package modes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"baton/modes"
)

func builtin(name string) modes.Mode {
	m, err := modes.Builtin().Get(name)
	if err != nil {
		panic(err)
	}
	return m
}

func parse(front string) (modes.Mode, error) {
	return modes.Parse("mine", "---\n"+front+"\n---\nDo the work.", modes.Builtin())
}

func custom(front string) modes.Mode {
	m, err := parse(front)
	if err != nil {
		panic(err)
	}
	return m
}

func gate(ms ...modes.Mode) modes.Gate { return modes.Gate{Modes: ms, OnBoard: true} }

func write(file string) modes.Call { return modes.Call{Tool: "write_file", Writes: []string{file}} }

func shell(command string) modes.Call { return modes.Call{Tool: "run_command", Command: command} }

func TestWritesStayInTheWorkspaceAndOutOfGit(t *testing.T) {
	t.Parallel()
	g := gate(builtin("coder"))
	for _, file := range []string{".git", ".git/config", "a/.GIT/hooks/x", "a/../.Git/x", ".g\u200cit/x", "../x", "a/../../x", "/etc/x"} {
		assert.False(t, g.MayEdit(file), file)
		assert.Equal(t, modes.Deny, g.Decide(write(file)).Verdict, file)
	}
	for _, file := range []string{"a.go", ".gitignore", ".github/ci.yml", "a.git/b", "..a"} {
		assert.True(t, g.MayEdit(file), file)
	}
	assert.True(t, g.MayRead(".git/HEAD"))
}

func TestPlanWritesOnlyPlans(t *testing.T) {
	t.Parallel()
	g := gate(builtin("plan"))
	assert.Equal(t, modes.Allow, g.Decide(write("docs/plans/a.yaml")).Verdict)
	assert.True(t, g.MayEdit("documentation/plans/x/a.md"))
	for _, file := range []string{"main.go", "docs/plans/../a.md", "docs/plans.md", "x/docs/plans/a.md"} {
		assert.Contains(t, g.Decide(write(file)).Reason, "docs/plans/**", file)
	}
}

func TestRepairHasOnlySharedRightsButItsOwnMethod(t *testing.T) {
	t.Parallel()
	g := gate(builtin("debugger"), custom("groups: edit\nedit: docs/"))
	assert.False(t, g.Offers("run_command"))
	assert.True(t, g.Offers("todo_write"))
	assert.True(t, g.MayEdit("docs/a.md"))
	assert.False(t, g.MayEdit("main.go"))
	assert.False(t, gate(builtin("coder"), builtin("plan")).ShellWrites())

	review := gate(builtin("reviewer"), builtin("orchestrator"))
	assert.Subset(t, review.Offered(), []string{"submit_review"})
	assert.False(t, review.Offers("handoff") || review.Offers("delegate_tasks"))
	assert.True(t, gate(builtin("coder"), builtin("reviewer")).Offers("handoff"))
}

func TestReadPatternsLeaveNoWayRound(t *testing.T) {
	t.Parallel()
	g := gate(custom("base: debug\nread: [docs]"))
	for _, tool := range []string{"run_command", "browser", "git_history", "code_intel", "recall", "diagnostics"} {
		assert.False(t, g.Offers(tool), tool)
	}
	assert.Equal(t, modes.Deny, g.Decide(modes.Call{Tool: "read_file", Reads: []string{"a.go"}}).Verdict)
	assert.Equal(t, modes.Deny, g.Decide(modes.Call{Tool: "move_file", Writes: []string{"a.go", "docs/a.go"}}).Verdict)
	assert.Equal(t, modes.Allow, g.Decide(modes.Call{Tool: "search", Reads: []string{"."}}).Verdict)
	assert.Equal(t, modes.Deny, g.Decide(modes.Call{Tool: "search", Reads: []string{".."}}).Verdict)
}

func TestCommandsByProfile(t *testing.T) {
	t.Parallel()
	const allow, ask, deny = modes.Allow, modes.AskUser, modes.Deny
	for command, want := range map[string][3]modes.Verdict{ // standard, trusted, trusted with no sandbox
		"go test":     {allow, allow, ask},
		"npm publish": {ask, allow, ask},
		"git push":    {deny, deny, deny},
		"dropdb shop": {deny, deny, deny},
	} {
		standard := gate(builtin("coder"))
		trusted := standard
		trusted.Profile = modes.Trusted
		bare := trusted
		bare.Unsandboxed = true
		for i, g := range []modes.Gate{standard, trusted, bare} {
			assert.Equal(t, want[i], g.Decide(shell(command)).Verdict, "%s, gate %d", command, i)
		}
	}
}

func TestOneApprovalCoversOneThing(t *testing.T) {
	t.Parallel()
	g := gate(builtin("build"))
	g.Permissions = modes.Permissions{"edit": "ask", "command": "ask", "mcp": "ask", "browser": "ask"}
	long := "echo " + strings.Repeat("a", 500)
	keys := map[string]bool{}
	for _, call := range []modes.Call{
		shell("npm publish"), shell("npm publish --tag x"), shell(long + "1"), shell(long + "2"),
		write("a"), write("a b"), {Tool: "write_file", Writes: []string{"a", "b"}}, {Tool: "delete_file", Writes: []string{"a"}},
		{Tool: "s/a"}, {Tool: "s/b"}, {Tool: "web_fetch", Subject: "a.example"}, {Tool: "web_fetch", Subject: "b.example"},
	} {
		key := g.Decide(call).Key
		require.NotEmpty(t, key, call)
		assert.False(t, keys[key], key)
		keys[key] = true
	}
}

func TestMCP(t *testing.T) {
	t.Parallel()
	g := gate(builtin("coder"))
	g.MCP = map[string][]string{"Code": {"docs/get_*"}, "ask": {"*/*"}}
	assert.True(t, g.Offers("docs/get_page/v2"))
	assert.False(t, g.Offers("docs/delete_page"))
	g.Permissions = modes.Permissions{"docs/*": "off"}
	assert.False(t, g.Offers("docs/get_page"))
	assert.False(t, gate(custom("groups: full")).Offers("docs/get_page"), "the group alone names no tool")
	assert.False(t, gate(custom("base: build\ngroups: read")).Offers("docs/get_page"))
}

func TestNonsenseFailsClosed(t *testing.T) {
	t.Parallel()
	assert.Empty(t, modes.Gate{}.Offered())
	assert.False(t, modes.Gate{}.MayRead("a") || modes.Gate{}.MayEdit("a") || modes.Gate{}.ShellWrites())
	coder := []modes.Mode{builtin("coder")}
	assert.False(t, modes.Gate{Modes: coder, Profile: "trustd"}.Writes())
	assert.False(t, modes.Gate{Modes: coder, Permissions: modes.Permissions{"edit": "no"}}.ShellWrites())
}

func TestPermissionsValidate(t *testing.T) {
	t.Parallel()
	require.NoError(t, modes.Permissions{"Edit": "ASK", "run_command": "off", "docs/*": "full"}.Validate())
	for want, ps := range map[string]modes.Permissions{
		"no such tool":       {"shell": "off"},
		"not off, ask or":    {"edit": "never"},
		"always on":          {"handoff": "off"},
		"not an MCP pattern": {"docs/[": "off"},
	} {
		assert.ErrorContains(t, ps.Validate(), want)
	}
	_, err := modes.ParseProfile("open")
	assert.ErrorContains(t, err, "restricted, standard or trusted")
}

func TestNarrowingNeverGrants(t *testing.T) {
	t.Parallel()
	mode := rapid.SampledFrom(append(modes.Builtin().All(),
		custom("groups: full\nread: docs"), custom("groups: developer\nedit: ['!docs']"), custom("groups: command")))
	tool := rapid.SampledFrom(append(modes.AllTools(), "s/a", "t/b"))
	profile := rapid.SampledFrom([]modes.Profile{"", modes.Restricted, modes.Standard, modes.Trusted})
	settings := rapid.MapOfN(rapid.OneOf(tool, rapid.SampledFrom([]string{"read", "edit", "Command", "mcp", "s/*"})),
		rapid.SampledFrom([]modes.Permission{modes.Off, modes.Ask, modes.Full}), 0, 4)
	files := []string{"a.go", "docs/plans/a.md", ".git/x"}
	rank := func(d modes.Decision) int {
		return slices.Index([]modes.Verdict{modes.Deny, modes.AskUser, modes.Allow}, d.Verdict)
	}
	rapid.Check(t, func(t *rapid.T) {
		wide := modes.Gate{
			Modes: rapid.SliceOfN(mode, 1, 2).Draw(t, "modes"), Profile: profile.Draw(t, "profile"),
			Permissions: settings.Draw(t, "settings"), OnBoard: rapid.Bool().Draw(t, "board"),
		}
		narrow := wide
		narrow.Modes = slices.Concat(wide.Modes, rapid.SliceOfN(mode, 0, 1).Draw(t, "another mode"))
		narrow.Profile = modes.Stricter(wide.Profile, profile.Draw(t, "another profile"))
		narrow.Permissions = wide.Permissions.Tighten(settings.Draw(t, "more settings"))
		narrow.SubAgent, narrow.Unsandboxed = rapid.Bool().Draw(t, "sub-agent"), rapid.Bool().Draw(t, "unsandboxed")
		calls := []modes.Call{shell("ls"), shell("npm publish")}
		for _, name := range append(modes.AllTools(), "s/a", "t/b") {
			calls = append(calls, modes.Call{Tool: name})
		}
		for _, file := range files {
			calls = append(calls, write(file), modes.Call{Tool: "read_file", Reads: []string{file}})
			require.False(t, narrow.MayEdit(file) && !wide.MayEdit(file), file)
		}
		for _, call := range calls {
			require.LessOrEqual(t, rank(narrow.Decide(call)), rank(wide.Decide(call)), call)
		}
		require.False(t, narrow.ShellWrites() && !wide.ShellWrites())
	})
}

func BenchmarkDecide(b *testing.B) {
	g, call := gate(builtin("coder"), builtin("plan")), write("docs/plans/a.yaml")
	for b.Loop() {
		g.Decide(call)
	}
}
