package lsp

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/tools"
	"baton/activities/tools/tooltest"
)

type worker struct {
	*tooltest.Worker
	intel   *Intel
	changed []string
}

func newWorker(t *testing.T, server Server) *worker {
	w := &worker{Worker: tooltest.New(t, tooltest.Gate(t, "reviewer"))}
	root, err := os.OpenRoot(w.Dir)
	require.NoError(t, err)
	w.intel = &Intel{Servers: []Server{server}, Files: tools.Files{Root: root}, Start: w.Start, Changed: func(context.Context) (changed []string, _ error) {
		changed, w.changed = w.changed, nil
		return changed, nil
	}}
	t.Cleanup(func() { w.intel.Close(); root.Close() })
	w.Add(w.intel.Tool())
	return w
}

func (w *worker) edit(file, text string) {
	w.Write(file, text)
	w.changed = append(w.changed, file)
}

func (w *worker) ask(action, path, symbol string) string {
	return w.Use("code_intel", fmt.Sprintf(`{"action": %q, "path": %q, "symbol": %q}`, action, path, symbol)).Text
}

// project has a function named total in lib, on line 2, which main calls on line 3 with one argument.
type project struct {
	manifest, settings string
	lib, defines       string // with %s for more parameters
	parameter          string
	main, calls        string
	other              string // a new file that can call it as main does
}

var projects = map[string]project{
	"go": {"go.mod", "module shop\n\ngo 1.21\n", "lib.go", "package shop\nfunc total(n int%s) int { return n }\n", ", tax int",
		"main.go", "package shop\n// a total\nfunc init() { _, _ = \"é😀\", total(1) }\n", "other.go"},
	"typescript": {"tsconfig.json", "{}", "lib.ts", "\nexport function total(n: number%s) { return n }\n", ", tax: number",
		"main.ts", "// a total\nimport * as lib from './lib'\nexport const x = ['é😀', lib.total(1)]\n", "other.ts"},
	"python": {"pyproject.toml", "", "lib.py", "\ndef total(n: int%s): return n\n", ", tax: int",
		"main.py", "# a total\nimport lib\nx = ['é😀', lib.total(1)]\n", "other.py"},
	"rust": {"Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/sums.rs", "\npub fn total(n: i32%s) -> i32 { n }\n", ", _tax: i32",
		"src/main.rs", "// a total\nmod sums;\nfn main() { let _ = (\"é😀\", sums::total(1)); }\n", ""},
}

func TestRealServers(t *testing.T) {
	t.Parallel()
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := builtIn[name]
			if _, err := exec.LookPath(server.Command); name == "go" {
				tooltest.Need(t, "gopls", err == nil)
			} else if os.Getenv("BATON_TEST_LANGUAGES") == "" {
				t.Skipf("set BATON_TEST_LANGUAGES=all to try %s too", server.Command)
			}
			w := newWorker(t, server)
			w.edit(p.manifest, p.settings)
			w.edit(p.lib, fmt.Sprintf(p.defines, ""))
			w.edit(p.main, p.calls)

			assert.Regexp(t, `(?s)line 3 of.*\n`+p.lib+`:2: [^\n]*total\(n.*total`, w.ask("definition", p.main, "total"))
			assert.Contains(t, w.ask("references", p.lib, "total"), p.main+":3: ")
			assert.Contains(t, w.ask("symbols", p.lib, ""), "2: function total")
			assert.Contains(t, w.ask("symbols", p.main, "tota"), p.lib+":2: function")
			assert.Contains(t, w.ask("diagnostics", p.main, ""), "no problems")

			if p.other != "" {
				w.edit(p.other, p.calls)
				assert.Contains(t, w.ask("references", p.lib, "total"), p.other+":3: ")
				require.NoError(t, os.Remove(filepath.Join(w.Dir, p.other)))
				w.changed = []string{p.other}
				assert.NotContains(t, w.ask("references", p.lib, "total"), p.other)
			}
			w.edit(p.lib, fmt.Sprintf(p.defines, p.parameter))
			assert.Contains(t, w.ask("diagnostics", p.main, ""), p.main+":3: error: ")
			assert.Equal(t, 1, w.Starts)
		})
	}
}

func TestMistakesAndABrokenServer(t *testing.T) {
	t.Parallel()
	w := newWorker(t, Server{Command: "sh", Args: []string{"-c", "echo no licence >&2; exit 4"}, Extensions: []string{"C"}})
	w.edit("a.c", "int a;")
	assert.Contains(t, w.ask("rename", "a.c", "a"), "The action must be")
	assert.Contains(t, w.ask("definition", "a.c", ""), "needs a symbol")
	assert.Contains(t, w.ask("symbols", "a.rb", ""), "only for C files")
	assert.Contains(t, w.ask("symbols", "b.c", ""), "does not exist")
	assert.Contains(t, w.ask("symbols", "../a.c", ""), "outside the workspace")
	assert.Zero(t, w.Starts)

	for range 2 {
		assert.Contains(t, w.ask("symbols", "a.c", ""), "status 4: no licence")
	}
	assert.Equal(t, 2, w.Starts)
}

func TestOccurrences(t *testing.T) {
	t.Parallel()
	const text = "func (a A) Close()\r\nfunc (b B) Close() // Closed\n\n\"😀\"; Close(); Close()"
	assert.Equal(t, []position{{0, 11}, {1, 11}, {3, 6}, {3, 15}}, occurrences(text, "Close", 0))
	assert.Equal(t, position{1, 11}, occurrences(text, "(*B).Close", 0)[0])
	assert.Equal(t, position{3, 6}, occurrences(text, "Close()", 5)[0])
	assert.Empty(t, occurrences(text, "Clos", 0))
}

func TestTheUsersSettingsLieOverTheBuiltInOnes(t *testing.T) {
	t.Parallel()
	installed, missing := Find(map[string]Server{"Python": {Command: "sh"}, "typescript": {Command: "/nowhere/typescript-language-server"}})
	assert.Len(t, append(installed, missing...), len(builtIn))
	assert.Equal(t, Server{Command: "sh", Extensions: []string{".py", ".pyi"}}, installed[0])
	assert.Equal(t, []string{"--stdio"}, missing[0].Args)
	assert.ErrorContains(t, Server{Command: "clangd"}.Validate("c"), "extensions")
	assert.ErrorContains(t, Server{Command: "gopls serve"}.Validate("go"), "args")
}
