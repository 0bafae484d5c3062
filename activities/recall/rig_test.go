package recall

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"baton/activities/git"
	"baton/board"
	"baton/board/store"
	"baton/modes"
)

type files = map[string]string

// rig is a user's checkout, and the hub's repository and store for it.
type rig struct {
	testing.TB
	*Project
	checkout, state string
	store           *store.Store
	head            string
	settings        Settings
}

func newRig(t testing.TB, first files) *rig {
	r := &rig{TB: t, checkout: t.TempDir(), state: t.TempDir()}
	repo, err := git.Open(t.Context(), filepath.Join(r.state, "repo.git"))
	require.NoError(t, err)
	r.store, err = store.Empty(t.Context())
	require.NoError(t, err)
	r.Project = Open("p", r.state, repo, r.store)
	t.Cleanup(func() { _, _ = r.Close(), r.store.Close() })
	r.git("init", "-q")
	r.commit(first)
	return r
}

func (r *rig) git(args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = r.checkout, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s", out)
}

func (r *rig) write(root string, changes files) {
	for name, text := range changes {
		file := filepath.Join(root, name)
		require.NoError(r, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(r, os.WriteFile(file, []byte(text), 0o644))
	}
}

// commit commits the checkout, ignored files too, and gives the commit to the hub.
func (r *rig) commit(changes files) string {
	r.write(r.checkout, changes)
	r.git("add", "-Af")
	r.git("commit", "-q", "--allow-empty", "-m", "Change")
	c, err := git.Inspect(r.Context(), r.checkout)
	require.NoError(r, err)
	require.NoError(r, r.repo.Import(r.Context(), c, c.Head))
	r.head = c.Head
	return c.Head
}

// restart is a new hub on the same state.
func (r *rig) restart() {
	require.NoError(r, r.Close())
	r.Project = Open("p", r.state, r.repo, r.store)
}

func (r *rig) search(query, in string) string {
	text, err := r.Search(r.Context(), r.head, query, in, r.settings)
	require.NoError(r, err)
	return text
}

func (r *rig) remember(text string, links ...int64) board.Note {
	n, err := r.Remember(r.Context(), board.Note{Text: text, Links: links}, r.settings)
	require.NoError(r, err)
	return n
}

// finish stores a board of one task, whose first stage has ended with a result.
func (r *rig) finish(id, title string, result board.Result) board.StageID {
	stage := board.StageID{Board: id, Task: "t", N: 1}
	require.NoError(r, r.store.CreateBoard(r.Context(), board.Board{ID: id, Project: "p"}, board.Specs([]board.Task{{ID: "t", Title: title}}), store.Trial{Board: id}))
	_, claim, err := r.store.BeginStage(r.Context(), board.Stage{StageID: stage, Kind: board.StageWork, Mode: "coder"})
	require.NoError(r, err)
	require.NoError(r, r.store.FinishStage(r.Context(), claim, result, nil))
	return stage
}

func gateOf(mode string) modes.Gate {
	m, _ := modes.Builtin().Get(mode)
	return modes.Gate{Modes: []modes.Mode{m}}
}

func (r *rig) request(text string) Request {
	return Request{Stage: board.StageID{Board: "now", Task: "t", N: 1}, Gate: gateOf("general"), Text: text, Commit: r.head, Base: r.head, Checkout: r.checkout}
}

// assemble waits for the index first, so that what it gets does not depend on time.
func (r *rig) assemble(request Request) Assembled {
	require.NoError(r, r.ready(r.Context(), request.Commit, r.settings, false))
	r.patience = time.Minute
	return r.Assemble(r.Context(), request, r.settings)
}

func itemsOf(a Assembled, source board.Source) []board.ContextItem {
	return slices.DeleteFunc(slices.Clone(a.Account.Items), func(i board.ContextItem) bool { return i.Source != source })
}
