package route

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"baton/board"
)

var everyRole = Roles{Planner: &Seat{Model: "p", Effort: Low}, Validator: &Seat{Model: "v", Effort: Low}, Executor: &Seat{Effort: Low}, Parser: &Seat{Model: "s", Effort: Low}}

func (c Course) String() string {
	var steps []string
	for _, d := range c {
		steps = append(steps, strings.TrimSuffix(fmt.Sprintf("%s:%s:%s", d.Step, d.Role, d.Effort), ":"))
	}
	return strings.Join(steps, " ")
}

func TestEachModesPipelineAndEffort(t *testing.T) {
	t.Parallel()
	onBoards := everyRole
	onBoards.Boards = true
	full := func(effort, executor string) string {
		return fmt.Sprintf("classify:parser:low plan:planner:%s validate:validator:%[1]s execute:executor:%s condense:parser:low", effort, executor)
	}
	const alone = "execute:executor:low"
	for _, c := range []struct {
		roles  Roles
		worker Worker
		facts  Facts
		want   string
	}{
		{everyRole, Worker{Mode: "plan"}, Facts{}, "plan:planner:high validate:validator:low"},
		{everyRole, Worker{Mode: "general"}, Facts{board.Trivial, 0}, "classify:parser:low execute:executor:low condense:parser:low"},
		{everyRole, Worker{Mode: "general"}, Facts{board.Simple, 0}, full("low", "low")},
		{everyRole, Worker{Mode: "build"}, Facts{board.Standard, 0}, full("medium", "medium")},
		{everyRole, Worker{Mode: "debug"}, Facts{board.Complex, 0}, full("high", "high")},
		{everyRole, Worker{Mode: "build"}, Facts{}, full("medium", "medium")},
		{everyRole, Worker{Mode: "build"}, Facts{board.Simple, 1}, full("low", "medium")},
		{everyRole, Worker{Mode: "build"}, Facts{board.Simple, 9}, full("low", "high")},
		{everyRole, Worker{Mode: "ask"}, Facts{board.Trivial, 0}, "classify:parser:low execute:parser:low"},
		{everyRole, Worker{Mode: "ask"}, Facts{board.Complex, 2}, "classify:parser:low " + alone},
		{everyRole, Worker{Mode: "ask"}, Facts{}, "classify:parser:low " + alone},
		{everyRole, Worker{Mode: "reviewer"}, Facts{}, alone},
		{everyRole, Worker{Mode: "onboarding"}, Facts{}, alone},
		{everyRole, Worker{Mode: "build", SubAgent: true}, Facts{}, alone},
		{everyRole, Worker{Mode: "coder", OnBoard: true}, Facts{Setbacks: 1}, alone},
		{everyRole, Worker{Mode: "plan", OnBoard: true}, Facts{}, alone},
		{onBoards, Worker{Mode: "coder", OnBoard: true}, Facts{board.Standard, 0}, full("medium", "medium")},
		{onBoards, Worker{Mode: "plan", OnBoard: true}, Facts{board.Standard, 0}, full("medium", "medium")},
		{onBoards, Worker{Mode: "orchestrator", OnBoard: true}, Facts{}, alone},
		{Roles{}, Worker{Mode: "plan"}, Facts{}, "execute:executor"},
		{Roles{}, Worker{Mode: "build"}, Facts{Setbacks: 1}, "execute:executor"},
		{Roles{Executor: &Seat{}}, Worker{Mode: "build"}, Facts{}, "execute:executor"},
		{Roles{Executor: &Seat{}}, Worker{Mode: "build"}, Facts{Setbacks: 1}, "execute:executor:high"},
		{Roles{Planner: &Seat{}}, Worker{Mode: "build"}, Facts{}, "plan:planner execute:executor"},
	} {
		assert.Equal(t, c.want, c.roles.Course(c.roles.PipelineOf(c.worker), c.facts).String(), "%+v %+v", c.worker, c.facts)
	}
}

func TestEffortIsNeverLowered(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		least := rapid.SampledFrom([]Effort{"", Low, Medium, High}).Draw(t, "configured")
		roles := Roles{Executor: &Seat{Effort: least}}
		entries := []board.Entry{{Routed: board.Routed{Complexity: rapid.SampledFrom([]board.Complexity{"", board.Trivial, board.Simple, board.Standard, board.Complex}).Draw(t, "complexity")}}}
		inARow := 0
		for _, failed := range rapid.SliceOf(rapid.Bool()).Draw(t, "results") {
			before, _ := roles.Course(Full, factsIn(entries)).Duty(board.StepExecute)
			entries = append(entries, board.Entry{Kind: board.EntryReply}, board.Entry{Kind: board.EntryResult, Failed: failed})
			after, _ := roles.Course(Full, factsIn(entries)).Duty(board.StepExecute)
			if inARow++; !failed {
				inARow = 0
			}
			assert.GreaterOrEqual(t, before.Effort.level(), least.level())
			if inARow > 0 && inARow%3 == 0 {
				assert.Equal(t, min(before.Effort.level()+1, High.level()), after.Effort.level())
			} else {
				assert.Equal(t, before.Effort, after.Effort)
			}
		}
	})
}

func TestReadingWhatTheRolesSay(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]board.Complexity{
		"Trivial.": board.Trivial, "**complex**\r\n": board.Complex, `{"complexity": "simple"}`: board.Simple,
		"not trivial": "", "non-trivial": "", "simple or complex": "", "": "", "42": "",
	} {
		assert.Equal(t, want, complexityIn(answer), answer)
	}
	for answer, want := range map[string]bool{
		"APPROVE": true, "I read it.\n\n**Verdict: Approved.**": true, "REVISE\nNo test.": false, "I cannot approve this.": false, "APPROVE\nREVISE step 2": false,
	} {
		assert.Equal(t, want, approves(answer), answer)
	}
	steps := stepsIn("Plan:\r\n1. Read **a.go**\r\n   1. nested\r\n**2.** Edit it\r\n### Step 3: Test\n\nTraps:\n1. none\n")
	assert.Equal(t, []board.Todo{{Text: "Read a.go"}, {Text: "Edit it"}, {Text: "Test"}}, steps)
	assert.Equal(t, []board.Todo{{Text: "Read a.go"}, {Text: "Edit it", Done: true}, {Text: "Test"}}, board.Ticked(steps, "[DONE:0] [done: 2] [DONE:4]"))
	assert.Nil(t, board.Ticked(steps, "[DONE:9]"))
}
