package plan_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board/plan"
)

var update = flag.Bool("update", false, "rewrite docs/plan.schema.json")

func TestSchemaFileIsCurrent(t *testing.T) {
	t.Parallel()
	const path = "../../docs/plan.schema.json"
	if *update {
		require.NoError(t, os.WriteFile(path, plan.Schema(), 0o644))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.JSONEq(t, string(plan.Schema()), string(saved), "run go test ./board/plan -update")
}

func TestOutputReadsBackAndFitsTheSchema(t *testing.T) {
	t.Parallel()
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(plan.Schema(), &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	validate := func(data []byte) error {
		var instance any
		require.NoError(t, json.Unmarshal(data, &instance))
		return resolved.Validate(instance)
	}
	for _, name := range fixtures {
		want := read(t, fixture(t, name))
		asJSON, err := json.Marshal(want)
		require.NoError(t, err)
		asYAML, err := plan.YAML(want.Plan)
		require.NoError(t, err)
		assert.NoError(t, validate(asJSON), name)
		want.Format = "baton"
		for _, data := range [][]byte{asJSON, asYAML} {
			assert.Equal(t, want.Plan, read(t, string(data)).Plan, name)
		}
	}
	assert.NoError(t, validate([]byte(`{"tasks": [{"id": 1, "run": true, "needs": "a"}]}`)))
	assert.Error(t, validate([]byte(`{"tasks": [{"id": "a", "title": "x", "brieff": "y"}]}`)))
	assert.Error(t, validate([]byte(`{"tasks": [{"id": "a"}]}`)))
}

func TestTickChangesOnlyTheMark(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, id, old, ticked string }{
		{"baton.yaml", "1.1", "done: false}", "done: true}"},
		{"baton.yaml", "fines", "# last\n", "# last\n    done: true\n"},
		{"speckit.md", "T002", "[ ] T002", "[x] T002"},
		{"speckit.md", "T001", "[X] T001", "[X] T001"},
		{"kiro.md", "1.10", "[-] 1.10", "[x] 1.10"},
		{"kiro.md", "2.2", "[ ]* 2.2", "[x]* 2.2"},
		{"openspec.md", "2.1-1", "[ ] Add a changelog", "[x] Add a changelog"},
		{"superpowers.md", "3", "[ ] **Step 2: Write", "[x] **Step 2: Write"},
		{"minnow.md", "W1-A", "status: pending", "status: completed"},
		{"minnow.md", "W2-A", `"in_progress"`, `"completed"`},
		{"minnow.md", "W2-B", "id: W2-B\n", "id: W2-B\n    status: completed\n"},
		{"checklist.md", "3", "1. [ ]", "1. [x]"},
		{"taskmaster.json", "2", `"pending"`, `"done"`},
		{"taskmaster.json", "3", `{"id": 3,`, `{"status": "done", "id": 3,`},
		{"beads.jsonl", "lib-e.2", `"in_progress"`, `"closed"`},
	} {
		source := fixture(t, c.file)
		require.Contains(t, source, c.old)
		want := strings.Replace(source, c.old, c.ticked, 1)
		for _, save := range []func(string) string{strings.Clone, windows} {
			got, err := plan.Tick([]byte(save(source)), plan.Options{}, []string{c.id, c.id})
			require.NoError(t, err, c)
			assert.Equal(t, save(want), string(got))
		}
	}
}

func windows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestTickRefuses(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"- [ ] T001 a":            `the plan has no task "1"`,
		"## Task 1: a\nNo boxes.": "no box or status",
		"tasks:\n- {id: 1, run: a, done: &no false}\n- {id: 2, run: b, done: *no}": "without changing something else",
	} {
		_, err := plan.Tick([]byte(source), plan.Options{}, []string{"1"})
		assert.ErrorContains(t, err, want)
	}
}
