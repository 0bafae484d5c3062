package plan_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"baton/board"
	"baton/board/plan"
)

// TestMain fixes the seed. Pass -rapid.seed to try another.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestSavedVariantsGiveTheSameTasks(t *testing.T) {
	t.Parallel()
	for _, name := range fixtures {
		clean := fixture(t, name)
		want := read(t, clean)
		rapid.Check(t, func(t *rapid.T) {
			got := read(t, resave(t, clean))
			require.Equal(t, want.Format, got.Format)
			require.Equal(t, strings.ToLower(shape(want.Tasks)), strings.ToLower(shape(got.Tasks)))
		})
	}
}

// resave writes a plan again as people and editors do.
func resave(t *rapid.T, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(line + strings.Repeat("\n", rapid.IntRange(0, 2).Draw(t, "blank lines")))
	}
	text = rapid.SampledFrom([]string{"", "\n\n", "# My plan\n\n"}).Draw(t, "top") + out.String()
	text = rapid.SampledFrom([]func(string) string{strings.Clone, strings.ToLower, upperKeywords.Replace}).Draw(t, "case")(text)
	if rapid.Bool().Draw(t, "no last line end") {
		text = strings.TrimRight(text, "\n")
	}
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return rapid.SampledFrom([]string{text, "\ufeff" + text, wide}).Draw(t, "encoding")
}

var upperKeywords = strings.NewReplacer("[x]", "[X]", "Task ", "TASK ", "Step", "STEP", "Wave", "WAVE", "Files", "FILES", "epends", "EPENDS",
	"Touches", "TOUCHES", "done", "DONE", "closed", "CLOSED", "completed", "COMPLETED", "title", "Title", "blocks", "Blocks", "tasks:", "Tasks:")

func TestYAMLReadsBack(t *testing.T) {
	t.Parallel()
	awkward := rapid.SampledFrom([]string{"\n", " ", "\t", "\r", "- [ ] a", "```", "---", ": ", " #", "1.10", "true", "null", "~", "<<", "*", "!", "\"", "tasks:", "<!--", "\u0085", "é"})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringN(0, 4, -1)), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		want := board.Plan{Format: "baton", Goal: text.Draw(t, "goal"), Check: text.Draw(t, "check"), Context: []string{text.Draw(t, "context")}}
		ids := rapid.SliceOfNDistinct(rapid.StringMatching(`[01]\.[01]0?|true|null|no|0x1|1e3|[a-c]`), 1, 5, rapid.ID).Draw(t, "ids")
		for i, id := range ids {
			task := board.Task{ID: id, Title: text.Draw(t, "title") + "x", Brief: text.Draw(t, "brief"), Run: text.Draw(t, "run"), Touches: []string{"**/*.go"},
				Review: rapid.Ptr(rapid.Bool(), true).Draw(t, "review"), Done: rapid.Bool().Draw(t, "done")}
			if i > 0 {
				task.Needs = ids[:i]
			}
			want.Tasks = append(want.Tasks, task)
		}
		data, err := plan.YAML(want)
		require.NoError(t, err)
		got, err := plan.Read(data, plan.Options{})
		require.NoError(t, err, string(data))
		require.Equal(t, want, got.Plan)
	})
}

func TestTickChangesOnlyTicks(t *testing.T) {
	t.Parallel()
	for _, format := range formats {
		rapid.Check(t, func(t *rapid.T) {
			done := rapid.SliceOfN(rapid.Bool(), 1, 12).Draw(t, "done")
			source := windows(generate(format, len(done), 3, func(int) bool { return false }))
			var ids []string
			for i, task := range read(t, source).Tasks {
				if done[i] {
					ids = append(ids, task.ID)
				}
			}
			got, err := plan.Tick([]byte(source), plan.Options{}, ids)
			require.NoError(t, err)
			require.Equal(t, windows(generate(format, len(done), 3, func(i int) bool { return done[i] })), string(got))
		})
	}
}

// The scheduler looks only at direct needs, so order must hold along open tasks alone.
func TestOpenTasksKeepTheirPhases(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"speckit", "kiro", "openspec", "superpowers", "minnow", "checklist", "beads"} {
		rapid.Check(t, func(t *rapid.T) {
			width := rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "width")
			done := rapid.SliceOfN(rapid.Bool(), 4*width, 4*width).Draw(t, "done")
			donePhase := rapid.IntRange(0, 4).Draw(t, "ticked phase")
			tasks := read(t, generate(format, len(done), width, func(i int) bool { return done[i] || i/width == donePhase })).Tasks
			before := map[string][]string{}
			for i, task := range tasks {
				if task.Done {
					continue
				}
				for _, id := range task.Needs {
					before[task.ID] = append(before[task.ID], before[id]...)
				}
				before[task.ID] = slices.Compact(slices.Sorted(slices.Values(append(before[task.ID], task.ID))))
				for _, earlier := range tasks[:i/width*width] {
					require.True(t, earlier.Done || slices.Contains(before[task.ID], earlier.ID), "%s can start before %s", task.ID, earlier.ID)
				}
			}
		})
	}
}

func TestWidePhasesGiveFewEdges(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"speckit", "kiro", "minnow", "beads"} {
		for _, width := range []int{16, 500} {
			edges, tasks := 0, read(t, generate(format, 1000, width, func(i int) bool { return i%7 == 0 })).Tasks
			for _, task := range tasks {
				edges += len(task.Needs)
			}
			require.LessOrEqual(t, edges, len(tasks)*board.MaxEdges/board.MaxTasks, fmt.Sprint(format, width))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range fixtures {
		f.Add([]byte(fixture(f, name)))
	}
	f.Add([]byte(generate("kiro", 4, 2, func(int) bool { return false })))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := plan.Read(data, plan.Options{})
		if err != nil {
			_, explained := errors.AsType[*plan.Error](err)
			require.True(t, explained || errors.Is(err, plan.ErrProse), err)
			return
		}
		require.Nil(t, board.Validate(got.Tasks))
		written, err := plan.YAML(got.Plan)
		require.NoError(t, err)
		back, err := plan.Read(written, plan.Options{})
		require.NoError(t, err)
		require.Equal(t, got.Tasks, back.Tasks)
	})
}

func FuzzTick(f *testing.F) {
	for _, name := range fixtures {
		f.Add([]byte(fixture(f, name)), uint8(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, pick uint8) {
		before, err := plan.Read(data, plan.Options{})
		if err != nil {
			return
		}
		i := int(pick) % len(before.Tasks)
		if ticked, err := plan.Tick(data, plan.Options{}, []string{before.Tasks[i].ID}); err == nil {
			after, err := plan.Read(ticked, plan.Options{})
			require.NoError(t, err)
			require.True(t, after.Tasks[i].Done)
		}
	})
}
