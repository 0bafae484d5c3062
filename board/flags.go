package board

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// LargeFile is the size above which a file needs the user's yes.
const LargeFile = 10 << 20

// FlagKind says why a change deserves a second look.
type FlagKind string

// The kinds of flag.
const (
	FlagTests        FlagKind = "tests"
	FlagCheck        FlagKind = "check"
	FlagCI           FlagKind = "ci"
	FlagInstructions FlagKind = "instructions"
	FlagOutside      FlagKind = "outside" // the task's touches
	FlagSecret       FlagKind = "secret"
	FlagLarge        FlagKind = "large"
	FlagHost         FlagKind = "host" // Subject is a host that the sandbox refused
)

// Flag is shown to the reviewer, on the card and at accept.
type Flag struct {
	Kind    FlagKind `json:"kind"`
	Subject string   `json:"subject"` // a path or a host
	Text    string   `json:"text"`
}

// Sensitive reports whether the flagged change may land only with the user's yes.
func (f Flag) Sensitive() bool { return f.Kind == FlagSecret || f.Kind == FlagLarge }

// SecretFlag marks a file that holds a private key or one of the user's own secrets.
func SecretFlag(path string) Flag { return Flag{FlagSecret, path, "adds a secret in " + path} }

// HostFlag marks a host that a command could not reach.
func HostFlag(host string) Flag { return Flag{FlagHost, host, "the sandbox refused " + host} }

const maxOutsideFlags = 10

var (
	pattern = func(text string) func() *regexp.Regexp {
		return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
	}
	testFile  = pattern(`(?i)(^|/)(tests?|__tests__|spec|testdata)/|[._-](test|spec)s?\.\w+$|(^|/)test_[^/]+$|(?-i:Tests?\.\w+$)`)
	testStart = pattern(`^\s*(func (Test|Fuzz)|(async )?def test|(it|test)(\.\w+)?\s*\(|#\[(\w+::)?test|@Test\b)`)
	testSkip  = pattern(`\.Skip(f|Now)?\(|\b(it|test|describe)\.(skip|only|todo)\b|\bx(it|test|describe)\(|pytest\.(mark\.)?(skip|xfail)|unittest\.skip|#\[ignore|@(Disabled|Ignore)\b|^//go:build ignore`)
	runner    = pattern(`(?i)^((gnu)?makefile|justfile|taskfile\.ya?ml|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|\.golangci\.\w+|(jest|vitest|vite|playwright)\.config\.\w+|\.mocharc\.\w+)$`)
	script    = pattern(`^\s*("(pre|post)?(test|check|lint|build)[\w:-]*"\s*:|(addopts|testpaths|autotests|harness)\s*=)`)
	ciFile    = pattern(`(?i)^(\.github/(workflows|actions)/|\.gitlab-ci\.yml|\.circleci/|\.ci/|\.buildkite/|jenkinsfile|azure-pipelines\.yml|\.husky/|\.githooks/|\.pre-commit-config\.yaml)`)
	agentFile = pattern(`(?i)(^|/)(\.(baton|claude|codex|gemini|cursor|opencode|agents)/|(agents|claude|gemini|skill)\.md$|\.(roomodes|kilocodemodes|cursorrules|mcp\.json)$|copilot-instructions\.md$)`)
)

// Flags lists what is notable in a task's diff. boardCheck is the board's check command.
func Flags(t Task, boardCheck string, changes []Change, patch string) []Flag {
	named := strings.FieldsFunc(boardCheck+" "+t.Check, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>\"'", r) })
	for i := range named {
		named[i] = path.Clean(named[i])
	}
	edits, outside := scanPatch(patch), 0
	var flags []Flag
	for _, c := range changes {
		if kind, text := notable(c, edits[c.Path], named); kind != "" {
			flags = append(flags, Flag{kind, c.Path, fmt.Sprintf(text, c.Path)})
		}
		if c.Size > LargeFile && c.Status != "deleted" {
			flags = append(flags, Flag{FlagLarge, c.Path, fmt.Sprintf("adds %s, which is %d MB", c.Path, c.Size>>20)})
		}
		if len(t.Touches) > 0 && !Covers(t.Touches, c.Path) && outside < maxOutsideFlags {
			outside++
			flags = append(flags, Flag{FlagOutside, c.Path, "writes " + c.Path + ", outside its touches"})
		}
	}
	return flags
}

func notable(c Change, e edit, namedByCheck []string) (kind FlagKind, format string) {
	either := func(re *regexp.Regexp) bool { return re.MatchString(c.Path) || re.MatchString(c.OldPath) }
	switch {
	case either(ciFile()):
		return FlagCI, "changes CI in %s"
	case either(agentFile()):
		return FlagInstructions, "changes agent instructions or settings in %s"
	case either(testFile()) && (c.Status == "deleted" || !testFile().MatchString(c.Path)), e.tests < 0:
		return FlagTests, "deletes tests in %s"
	case e.skips > 0:
		return FlagTests, "skips tests in %s"
	case runner().MatchString(path.Base(c.Path)), e.scripts, c.Status != "added" && slices.Contains(namedByCheck, c.Path):
		return FlagCheck, "changes what the check runs, in %s"
	}
	return "", ""
}

// edit is what a patch does to one file's tests.
type edit struct {
	tests, skips int  // added less removed
	scripts      bool // a manifest's test command changed
}

func scanPatch(patch string) map[string]edit {
	edits, file, inHunk := map[string]edit{}, "", false
	for line := range strings.Lines(patch) {
		sign := 0
		switch {
		case strings.HasPrefix(line, "diff --git "):
			file, inHunk = "", false
		case !inHunk && strings.HasPrefix(line, "+++ b/"):
			file = strings.TrimRight(line[len("+++ b/"):], "\t\n")
		case line[0] == '@':
			inHunk = true
		case line[0] == '+':
			sign = 1
		case line[0] == '-':
			sign = -1
		}
		if sign != 0 && inHunk && file != "" {
			edits[file] = edits[file].with(file, line[1:min(len(line), 300)], sign)
		}
	}
	return edits
}

func (e edit) with(file, line string, sign int) edit {
	switch path.Base(file) {
	case "package.json", "pyproject.toml", "Cargo.toml", "setup.cfg":
		e.scripts = e.scripts || script().MatchString(line)
		return e
	}
	if path.Ext(file) != ".rs" && !testFile().MatchString(file) {
		return e
	}
	if testStart().MatchString(line) {
		e.tests += sign
	}
	if testSkip().MatchString(line) {
		e.skips += sign
	}
	return e
}
