package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/board/plan"
)

var formats = []string{"baton", "speckit", "kiro", "openspec", "superpowers", "minnow", "checklist", "taskmaster", "beads"}

// generate writes n tasks of about 600 bytes, in phases of width that run together where the format can say so.
func generate(format string, n, width int, done func(int) bool) string {
	words := strings.Repeat("Keep the loan's history, and report what fails to the desk. ", 8) + "Then test it."
	var top, out, end strings.Builder
	var waves []string
	for i := range n {
		phase, k, first := i/width+1, i%width+1, i%width == 0
		mark := func(open, closed string) string { return map[bool]string{false: open, true: closed}[done(i)] }
		title := fmt.Sprintf("Add part %d in src/part%[1]d.go", i)
		if first && !strings.Contains("baton taskmaster beads", format) {
			fmt.Fprintf(&out, "\n## Wave %d\n\n", phase)
			waves = append(waves, fmt.Sprintf(`{"tasks": ["%d"]}`, phase))
		}
		switch format {
		case "baton":
			fmt.Fprintf(&out, "  - id: t%d\n%s    title: %s\n    brief: |\n      %s\n    needs: [%s]\n", i, mark("", "    done: true\n"), title, words, previous("t", i))
		case "speckit":
			fmt.Fprintf(&out, "- [%s] T%04d [P] [US1] %s\n  - %s\n", mark(" ", "x"), i, title, words)
		case "kiro", "openspec":
			fmt.Fprintf(&out, "- [%s] %d.%d %s\n  - %s\n", mark(" ", "x"), phase, k, title, words)
		case "checklist":
			fmt.Fprintf(&out, "- [%s] %s\n  - %s\n", mark(" ", "x"), title, words)
		case "superpowers":
			fmt.Fprintf(&out, "### Task %d: %s\n\n**Files:**\n- Create: `src/part%[1]d.go`\n\n- [%[3]s] **Step 1: Write**\n\n```go\n%s\n```\n\n- [%[3]s] **Step 2: Commit**\n\n", i+1, title, mark(" ", "x"), words)
		case "minnow":
			fmt.Fprintf(&top, "  - id: W%d-%d\n    status: %s\n", phase, k, mark("pending", "completed"))
			fmt.Fprintf(&out, "#### Task W%d-%d: %s\n- **Build:** %s\n- **Depends on:** none\n\n", phase, k, title, words)
		case "taskmaster":
			fmt.Fprintf(&out, `,{"id": %d, "title": %q, "details": %q, "status": %q, "dependencies": [%s]}`+"\n", i, title, words, mark("pending", "done"), previous("", i))
		case "beads":
			if first {
				fmt.Fprintf(&out, `{"id":"e%d","title":"Phase","issue_type":"epic","dependencies":[{"depends_on_id":"e%d","type":"blocks"}]}`+"\n", phase, phase-1)
			}
			fmt.Fprintf(&out, `{"id":"b%d","title":%q,"description":%q,"status":%q,"dependencies":[{"depends_on_id":"e%d","type":"parent-child"}]}`+"\n", i, title, words, mark("open", "closed"), phase)
		}
	}
	switch format {
	case "baton":
		return "tasks:\n" + out.String()
	case "minnow":
		return "---\ntodos:\n" + top.String() + "---\n" + out.String()
	case "taskmaster":
		return `{"tasks": [` + out.String()[1:] + "]}"
	case "kiro":
		fmt.Fprintf(&end, "\n```json\n{\"waves\": [%s]}\n```\n", strings.Join(waves, ",\n"))
	}
	return out.String() + end.String()
}

func previous(prefix string, i int) string {
	if i == 0 {
		return ""
	}
	return fmt.Sprint(prefix, i-1)
}

func BenchmarkRead(b *testing.B) {
	for _, format := range formats {
		for _, n := range []int{1250, 5000} {
			b.Run(fmt.Sprint(format, "/", n), func(b *testing.B) {
				data := []byte(generate(format, n, 16, func(i int) bool { return i%5 == 0 }))
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					got, err := plan.Read(data, plan.Options{})
					require.NoError(b, err)
					require.Equal(b, format, got.Format)
					require.Equal(b, n, len(got.Tasks))
				}
			})
		}
	}
}
