package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain hides the machine's own git settings and identity.
func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

type files = map[string]string

// deleted, as a file's content, removes the file.
const deleted = "\x00deleted"

// rig is a user's repository, and a hub that has a board named b on it.
type rig struct {
	testing.TB
	root, user string
	checkout   Checkout
	repo       *Repo
	pool       *Pool
	start      string
	tasks      atomic.Int64
}

func scratch(t testing.TB) *rig {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &rig{TB: t, root: root, user: filepath.Join(root, "user")}
	r.gitIn(root, "init", "-q", "-b", "main", "user")
	r.identify(r.user)
	return r
}

func newRig(t testing.TB, content files) *rig {
	r := scratch(t)
	r.commit(content)
	r.startBoard()
	return r
}

func (r *rig) identify(dir string) {
	r.gitIn(dir, "config", "user.name", "Test User")
	r.gitIn(dir, "config", "user.email", "user@example.com")
	r.gitIn(dir, "config", "gc.auto", "0")
}

func (r *rig) startBoard() {
	r.checkout = must(Inspect(r.Context(), r.user))(r)
	r.restart()
	r.start = r.checkout.Head
	require.NoError(r, r.repo.Import(r.Context(), r.checkout, r.start))
	require.NoError(r, r.repo.CreateBranch(r.Context(), "b", r.start))
}

// restart forgets everything that a hub holds in memory.
func (r *rig) restart() {
	r.repo = must(Open(r.Context(), filepath.Join(r.root, "hub.git")))(r)
	r.pool = NewPool(r.repo, filepath.Join(r.root, "pool"))
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func (r *rig) gitIn(dir string, args ...string) string {
	r.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "git %v: %s", args, out)
	return strings.TrimSuffix(string(out), "\n")
}

func (r *rig) git(args ...string) string { r.Helper(); return r.gitIn(r.user, args...) }

func (r *rig) write(dir string, content files) {
	r.Helper()
	for name, text := range content {
		if text == deleted {
			require.NoError(r, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	for name, text := range content {
		if text != deleted {
			require.NoError(r, writeFiles(dir, files{name: text}))
		}
	}
}

func (r *rig) script(path, body string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o755))
	// A shell writes it: a file that this process holds open while another test forks cannot be run.
	require.NoError(r, exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0"`, path, body).Run())
}

func (r *rig) commit(content files) string {
	r.write(r.user, content)
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", "user's commit")
	return r.git("rev-parse", "HEAD")
}

func (r *rig) tip() string { return must(r.repo.Tip(r.Context(), "b"))(r) }

func (r *rig) acquire(lease string, w Work) *Workspace {
	r.Helper()
	return must(r.pool.Acquire(r.Context(), lease, w))(r)
}

func (r *rig) fresh(lease string) *Workspace { return r.acquire(lease, Work{r.tip(), r.tip()}) }

func (r *rig) snapshot(ws *Workspace) string {
	r.Helper()
	return must(ws.Snapshot(r.Context(), "b", ws.lease))(r)
}

// work is a finished task that started from the board's tip.
func (r *rig) work(content files) Work {
	base := r.tip()
	ws := r.acquire(fmt.Sprint("task", r.tasks.Add(1)), Work{base, base})
	r.write(ws.Dir, content)
	head := r.snapshot(ws)
	require.NoError(r, ws.Release(r.Context(), true))
	return Work{base, head}
}

func (r *rig) landWork(w Work) string {
	onto := r.tip()
	merged := must(r.repo.Merge(r.Context(), onto, Landing{Head: w.Head, Message: "Land a task"}))(r)
	require.Empty(r, merged.Conflicts)
	require.NoError(r, r.repo.Advance(r.Context(), "b", onto, merged.Commit))
	return merged.Commit
}

func (r *rig) land(content files) string { return r.landWork(r.work(content)) }

func (r *rig) mirror() string { return must(r.repo.Mirror(r.Context(), r.checkout, "b"))(r) }

// content is every file of a commit in the hub.
func (r *rig) content(commit string) files {
	all := files{}
	for _, b := range must(r.repo.List(r.Context(), commit))(r) {
		all[b.Path] = string(must(r.repo.Show(r.Context(), commit, b.Path, 0))(r))
	}
	return all
}

// onDisk is everything in a folder but its own .git. An empty folder ends in a slash.
func (r *rig) onDisk(dir string) files {
	all := files{}
	var walk func(name string)
	walk = func(name string) {
		entries := must(os.ReadDir(filepath.Join(dir, name)))(r)
		if len(entries) == 0 {
			all[name+"/"] = ""
		}
		for _, entry := range entries {
			switch path := filepath.Join(name, entry.Name()); {
			case path == ".git":
			case entry.IsDir():
				walk(path)
			case entry.Type().IsRegular():
				all[path] = string(must(os.ReadFile(filepath.Join(dir, path)))(r))
			default:
				all[path] = entry.Type().String()
			}
		}
	}
	walk("")
	return all
}

func requireRefusal(t testing.TB, err error, text string) {
	t.Helper()
	require.ErrorAs(t, err, new(Refusal))
	require.ErrorContains(t, err, text)
}
