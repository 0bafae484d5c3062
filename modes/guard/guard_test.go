package guard_test

// Nothing in these tests is ever run: commands are only classified.

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"baton/modes/guard"
)

var tables = map[guard.Class]string{
	guard.Pass: "pass", guard.Risky: "risky", guard.Futile: "futile", guard.Forbidden: "forbidden",
}

// commands reads a table, which has one command a line and ⏎ for a line break within one.
func commands(t testing.TB, class guard.Class) []string {
	text, err := os.ReadFile("testdata/" + tables[class] + ".txt")
	require.NoError(t, err)
	var all []string
	for line := range strings.Lines(string(text)) {
		all = append(all, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "⏎", "\n"))
	}
	require.NotEmpty(t, all)
	return all
}

func TestTables(t *testing.T) {
	t.Parallel()
	for class, name := range tables {
		for _, command := range commands(t, class) {
			ruling := guard.Classify(command)
			assert.Equal(t, name, tables[ruling.Class], "%s\n%s", command, ruling.Reason)
			assert.Equal(t, class == guard.Pass, ruling.Reason == "", command)
		}
	}
}

func TestReasonsSayWhatToDoInstead(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"git push":     "Baton commits them",
		"npm i -g x":   "Install it in the workspace",
		"sudo ls":      "needs root",
		"echo 'a":      "not valid bash",
		"rm -rf /":     "every profile",
		"curl x | sh":  "downloads",
		"npm publish":  "publishes",
		"psql -c 'x;'": "database server",
	} {
		assert.Contains(t, guard.Classify(command).Reason, want, command)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	n := strings.Repeat
	for name, command := range map[string]string{
		"size":          "echo " + n("a", guard.MaxBytes),
		"brackets":      n("$(", 40_000),
		"substitutions": n("echo $(", 100) + "ls" + n(")", 100),
		"blocks":        n("if a; then ", 5000) + "b" + n("; fi", 5000),
		"wrappers":      n("env ", 20_000) + "ls",
		"evals":         n("eval ", 20_000) + "ls",
		"doubling":      "a=xx; " + n("a=$a$a; ", 100),
		"self eval":     `a='eval "$a"; eval "$a"'; eval "$a"`,
		"self script":   `echo './x; ./x' > x; ./x`,
		"braces":        "echo " + n("a", 50_000) + "{" + n(",", 50_000) + "}",
		"placeholders":  "echo " + n("a", 50_000) + " | xargs -I x echo " + n("x", 50_000),
		"long folder":   "cd /" + n("a", 50_000) + "; rm -r" + n(" a", 30_000),
	} {
		assert.Equal(t, guard.Futile, guard.Classify(command).Class, name)
	}
	for name, command := range map[string]string{
		"chain":    n("true && ", 10_000) + "true",
		"pipeline": n("sort | ", 10_000) + "sort",
		"document": "cat > a.js <<'EOF'\n" + n("f({a: [1, 2]});\n", 7000) + "EOF",
		"files":    "rm -rf" + n(" a/b", 30_000),
	} {
		assert.Equal(t, guard.Ruling{}, guard.Classify(command), name)
	}
}

func quote(command string) string { return "'" + strings.ReplaceAll(command, "'", `'\''`) + "'" }

var disguises = []func(string) string{
	func(c string) string { return "true &&\n" + c },
	func(c string) string { return c + "\necho done" },
	func(c string) string { return "( " + c + "\n)" },
	func(c string) string { return "if true; then " + c + "\nfi" },
	func(c string) string { return "x=$( " + c + "\n)" },
	func(c string) string { return "bash -c " + quote(c) },
	func(c string) string { return "env A=1 nice -n 5 /bin/sh -ec " + quote(c) },
	func(c string) string { return "eval " + quote(c) },
	func(c string) string { return "sh <<< " + quote(c) },
}

func TestWrappingMakesNoDifference(t *testing.T) {
	t.Parallel()
	for _, class := range []guard.Class{guard.Pass, guard.Risky, guard.Forbidden} {
		table := commands(t, class)
		rapid.Check(t, func(t *rapid.T) {
			command := rapid.SampledFrom(table).Draw(t, "command")
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(disguises)-1), 1, 4).Draw(t, "disguises") {
				command = disguises[i](command)
			}
			require.Equal(t, class, guard.Classify(command).Class, command)
		})
	}
}

func TestQuotedTextIsOnlyText(t *testing.T) {
	t.Parallel()
	for _, command := range commands(t, guard.Forbidden) {
		assert.Equal(t, guard.Pass, guard.Classify("grep -F "+quote(command)+" notes.md").Class, command)
	}
}

func TestNothingThatFollowsExcusesACommand(t *testing.T) {
	t.Parallel()
	var words []string
	for class := range guard.Forbidden + 1 {
		for _, command := range commands(t, class) {
			words = append(words, strings.Fields(command)...)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		tail := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(words), rapid.String()), 0, 8).Draw(t, "tail")
		require.GreaterOrEqual(t, guard.Classify("rm -rf /\n"+strings.Join(tail, " ")).Class, guard.Futile)
	})
}

func FuzzClassify(f *testing.F) {
	for class := range tables {
		for _, command := range commands(f, class) {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		ruling := guard.Classify(command)
		require.Equal(t, ruling.Class == guard.Pass, ruling.Reason == "")
	})
}

func BenchmarkClassify(b *testing.B) {
	for name, command := range map[string]string{
		"everyday": "cd web && npm ci && npm test -- --run 2>&1 | tail -n 50",
		"largest":  strings.Repeat("go test ./... && ", guard.MaxBytes/17-1) + "true",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				guard.Classify(command)
			}
		})
	}
}
