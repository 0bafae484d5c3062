package board

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"baton/modes"
)

func TestWhoWorksOnAStage(t *testing.T) {
	t.Parallel()
	coder, reviewer := modes.Mode{Name: "coder"}, modes.Mode{Name: "reviewer"}
	settings := Rules{Model: "a/default", Agent: "claude", ModeAgents: map[string]string{"reviewer": "codex"}}
	for name, c := range map[string]struct {
		model, agent string // of the request
		task         Task
		mode         modes.Mode
		want         string
	}{
		"the board's agent":                {mode: coder, want: "claude"},
		"the mode's before the board's":    {agent: "gemini", mode: reviewer, want: "codex"},
		"the task's before the board's":    {task: Task{Agent: "gemini"}, mode: coder, want: "gemini"},
		"the reviewer's before the task's": {task: Task{Agent: "gemini"}, mode: reviewer, want: "codex"},
		"a task's model":                   {task: Task{Model: "a/big"}, mode: coder, want: "a/big"},
		"a mode's model":                   {mode: modes.Mode{Name: "docs", Model: "a/small"}, want: "a/small"},
		"a request's model":                {model: "a/big", mode: coder, want: "a/big"},
		"no agent at all":                  {agent: BuiltinAgent, mode: reviewer, want: "a/default"},
	} {
		rules, kind := settings, StageWork
		if rules.Choose(c.model, c.agent); c.mode.Name == reviewer.Name {
			kind = StageReview
		}
		agent, model := rules.Worker(c.task, c.mode, kind)
		assert.Equal(t, c.want, agent+model, name)
	}
}
