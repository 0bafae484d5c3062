package e2e

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/activities/sandbox"
)

// patience bounds every wait. Only a test that fails uses it up.
const patience = 2 * time.Minute

// world is one user's machine: a repository with one commit on main, a home folder and a model.
type world struct {
	t     testing.TB
	dir   string // holds the rest, and any scratch file
	repo  string // where commands run
	home  string // BATON_HOME
	model *scripted.Server
	env   []string // of each command started from now on; the last of a name counts
}

// newWorld makes the test parallel, if it is the test's first world.
func newWorld(t testing.TB, s script) *world {
	t.Helper()
	inParallel(t)
	dir, err := os.MkdirTemp("", "baton-")
	require.NoError(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	w := &world{t: t, dir: dir, repo: filepath.Join(dir, "repo"), home: filepath.Join(dir, "state")}
	t.Cleanup(w.close)
	w.model, err = scripted.Start(s)
	require.NoError(t, err)
	w.env = []string{
		asBaton + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home"), "GIT_CONFIG_NOSYSTEM=1",
		"BATON_HOME=" + w.home, "BATON_LISTEN=127.0.0.1:0", "BATON_SANDBOX=" + sandboxKind(),
		"BATON_MODEL=compat/scripted", "OPENAI_BASE_URL=" + w.model.URL, "OPENAI_API_KEY=scripted-key",
	}
	w.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	w.config("")
	w.write("README.md", "# Sample\n")
	w.git("init", "-q", "-b", "main")
	w.commit()
	return w
}

var parallelTests sync.Map

func inParallel(t testing.TB) {
	if test, ok := t.(*testing.T); ok {
		if _, already := parallelTests.LoadOrStore(test, true); !already {
			test.Parallel()
		}
	}
}

// sandboxKind is the one that BATON_SANDBOX names, or else the best that works here.
var sandboxKind = sync.OnceValue(func() string {
	dir, err := os.MkdirTemp("", "baton-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	box, err := sandbox.New(dir, os.Getenv("BATON_SANDBOX"))
	if err != nil {
		panic(err)
	}
	return box.Kind()
})

func (w *world) close() {
	w.stopHub()
	w.model.Close()
	assert.Empty(w.t, w.model.Refused(), "the model was sent malformed requests")
	if log, _ := os.ReadFile(filepath.Join(w.home, "hub.log")); w.t.Failed() && len(log) > 0 {
		w.t.Logf("hub.log ends:\n%s", log[max(0, len(log)-4000):])
	}
	_ = os.RemoveAll(w.dir) // a scratch folder that stays fails no test
}

// config replaces the user's config.yaml. It adds the yes that a sandbox with no network filter needs.
func (w *world) config(text string) {
	w.t.Helper()
	settings := map[string]any{}
	if text != "" {
		require.NoError(w.t, yaml.Unmarshal([]byte(text), &settings))
	}
	if sandboxKind() != sandbox.Bubblewrap {
		box := map[string]any{"network": sandbox.NetworkOpen}
		given, _ := settings["sandbox"].(map[string]any)
		maps.Copy(box, given)
		settings["sandbox"] = box
	}
	data, err := yaml.Marshal(settings)
	require.NoError(w.t, err)
	w.write(filepath.Join(w.home, "config.yaml"), string(data))
}

// path is absolute, or taken from the repository.
func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.repo, name)
}

// write makes a file and its folders, and returns its path. A script is made executable.
func (w *world) write(name, content string) string {
	w.t.Helper()
	path, mode := w.path(name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(w.t, os.WriteFile(path, []byte(content), mode))
	return path
}

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	require.NoError(w.t, err)
	return string(data)
}

// plan saves a plan outside the repository, and returns its path.
func (w *world) plan(text string) string { return w.write("../plan.yaml", text) }

// git runs in the repository, must succeed, and returns its trimmed output.
func (w *world) git(args ...string) string {
	w.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = w.repo, w.env
	out, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "git %s: %s", strings.Join(args, " "), out)
	return strings.TrimSpace(string(out))
}

// commit commits all that is in the checkout.
func (w *world) commit() {
	w.t.Helper()
	w.git("add", "-A")
	w.git("commit", "-q", "-m", "Change the sample")
}

// show is a file's trimmed text on a board's branch.
func (w *world) show(board, path string) string {
	w.t.Helper()
	return w.git("show", "baton/"+board+":"+path)
}

// landed lists the tasks on a board's branch, oldest first.
func (w *world) landed(board string) []string {
	w.t.Helper()
	return strings.Fields(w.git("log", "--reverse", "--format=%(trailers:key=Baton-Task,valueonly)", "baton/"+board))
}

// until polls for something that sends no event.
func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		require.Less(w.t, time.Since(start), patience, "still waiting until %s", what)
	}
}

// ctx is for calls to the API.
func (w *world) ctx() context.Context {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	return ctx
}
