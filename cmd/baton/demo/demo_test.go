package demo

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
	"baton/board"
	"baton/modes"
)

// play runs one stage's file tools on a folder, and returns the arguments of the call that ends it.
func play(t *testing.T, dir, task, mode, prompt string) string {
	r := scripted.Request{Task: task, Mode: mode, Messages: []llm.Message{{Text: prompt}}}
	for {
		reply := Script(t.Context(), r)
		r.Messages = append(r.Messages, llm.Message{Role: llm.Assistant})
		for _, call := range reply.Calls {
			if call.Name == modes.Handoff || call.Name == modes.SubmitReview {
				require.NotContains(t, call.Arguments, `"failed"`)
				return call.Arguments
			}
			r.Messages = append(r.Messages, llm.Message{Role: llm.ToolResult, Text: apply(t, dir, call)})
		}
	}
}

func apply(t *testing.T, dir string, call llm.Call) string {
	var a struct{ Path, Content, Old, New string }
	require.NoError(t, json.Unmarshal([]byte(call.Arguments), &a))
	path := filepath.Join(dir, a.Path)
	text, err := os.ReadFile(path)
	switch call.Name {
	case modes.ReadFile:
		require.NoError(t, err)
	case modes.WriteFile:
		require.NoError(t, os.WriteFile(path, []byte(a.Content), 0o600))
	case modes.EditFile:
		require.Equal(t, 1, strings.Count(string(text), a.Old), call.Arguments)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), a.Old, a.New, 1)), 0o600))
	}
	return string(text)
}

func verdict(t *testing.T, dir, task string) board.Verdict {
	var review board.Review
	require.NoError(t, json.Unmarshal([]byte(play(t, dir, task, "reviewer", "")), &review))
	return review.Verdict()
}

func runCheck(dir string) (string, error) {
	cmd := exec.Command("sh", "-c", check)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheScriptReachesItsGoalThroughRealFaults(t *testing.T) {
	t.Parallel()
	require.Nil(t, board.Validate(tasks))
	repo, err := Create(t.TempDir())
	require.NoError(t, err)
	play(t, repo, board.PlanTask, "orchestrator", "")
	for _, task := range tasks[:4] {
		play(t, repo, task.ID, task.Mode, "")
	}
	out, _ := runCheck(repo)
	assert.Contains(t, out, `"-89.-99"`)
	assert.Equal(t, board.Hold, verdict(t, repo, "export"))
	play(t, repo, "money", "debugger", "")
	play(t, repo, "export", "debugger", "")
	for _, task := range tasks[4:] {
		play(t, repo, task.ID, task.Mode, "")
	}
	play(t, repo, "months", "coder", "There is a merge conflict in commands.go.")
	for _, task := range tasks[1:] {
		assert.Equal(t, board.Ship, verdict(t, repo, task.ID))
	}
	play(t, repo, "_validate-1", "orchestrator", "")
	out, err = runCheck(repo)
	assert.NoError(t, err, out)
}

func TestTheProjectIsUsedAgainUntilSomeoneCommitsToIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	create := func() string {
		repo, err := Create(dir)
		require.NoError(t, err)
		return repo
	}
	first := create()
	assert.Equal(t, first, create())
	_, err := git(first, "commit", "--allow-empty", "-m", "Mine")
	require.NoError(t, err)
	assert.Equal(t, first+"-2", create())
}
