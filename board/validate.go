package board

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
)

// The limits of one board.
const (
	MaxTasks     = 10_000
	MaxEdges     = 200_000
	MaxTouches   = 200 // per task
	MaxBriefSize = 256 << 10
)

var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$`)

// ValidID reports whether a user or a model may give this name to a board or a task.
func ValidID(id string) bool { return validID.MatchString(id) }

// Problem is a fault in a list of tasks. Index and Field let a reader find its line.
type Problem struct {
	Index int    // of the task, or -1 for the list as a whole
	Field string // the task's key, as written in a plan
	Cause string
	Fix   string
}

func (p *Problem) Error() string { return p.Cause + "; " + p.Fix }

// Validate returns the first fault in tasks, or nil. It does not know which modes exist.
func Validate(tasks []Task) *Problem {
	if len(tasks) > MaxTasks {
		return &Problem{-1, "", fmt.Sprintf("there are %d tasks, and a board holds at most %d", len(tasks), MaxTasks), "split the plan"}
	}
	seen, edges := make(map[string]bool, len(tasks)), 0
	for i, t := range tasks {
		if field, cause, fix := t.fault(); cause != "" {
			return &Problem{i, field, cause, fix}
		}
		if seen[t.ID] {
			return &Problem{i, "id", fmt.Sprintf("the id %q is used twice", t.ID), "give each task its own id"}
		}
		seen[t.ID] = true
		edges += len(t.Needs)
	}
	if edges > MaxEdges {
		return &Problem{-1, "", fmt.Sprintf("there are %d dependencies, and a board holds at most %d", edges, MaxEdges), "list only direct ones"}
	}
	_, problem := NewGraph(Nodes(tasks))
	return problem
}

func (t Task) fault() (field, cause, fix string) {
	switch {
	case t.ID == "":
		return "id", "a task has no id", "add one, such as `id: encoder`"
	case !ValidID(t.ID):
		return "id", fmt.Sprintf("the id %q is not allowed", t.ID), "use up to 80 letters, digits, dots, dashes and underscores, starting with a letter or digit"
	case strings.TrimSpace(t.Title+t.Brief+t.Run) == "":
		return "id", fmt.Sprintf("task %q says nothing to do", t.ID), "give it a title, a brief or a run command"
	case len(t.Title)+len(t.Brief)+len(t.Run) > MaxBriefSize:
		return "brief", fmt.Sprintf("task %q has over %d KB of text", t.ID, MaxBriefSize>>10), "move the detail to a file in the repository and name it in the brief"
	case t.Run != "" && t.Mode+t.Model+t.Agent != "":
		return "run", fmt.Sprintf("task %q has a run command, so no mode, model or agent works on it", t.ID), "remove one or the other"
	case len(t.Touches) > MaxTouches:
		return "touches", fmt.Sprintf("task %q touches over %d paths", t.ID, MaxTouches), "use a glob such as src/**"
	}
	for _, glob := range t.Touches {
		if !doublestar.ValidatePattern(glob) || path.IsAbs(glob) || slices.Contains(strings.Split(glob, "/"), "..") {
			return "touches", fmt.Sprintf("task %q touches %q, which is not a path or glob inside the repository", t.ID, glob), "write it like src/export/**"
		}
	}
	return "", "", ""
}

// Nearest is the known name that word most likely misspells, or "".
func Nearest(word string, known []string) string {
	best, least := "", min(3, len(word)/2+1)
	for _, name := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}
