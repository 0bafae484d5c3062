package git

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWholeLifeOfABoard(t *testing.T) {
	t.Parallel()
	for kind, arrange := range map[string]func(*rig){
		"ordinary": func(r *rig) { r.commit(files{"a": "1"}) },
		"empty":    func(*rig) {},
		"shallow": func(r *rig) {
			r.commit(files{"a": "0"})
			r.commit(files{"a": "1"})
			r.git("clone", "-q", "--depth=1", "file://"+r.user, r.user+" shallow")
			r.user += " shallow"
			r.identify(r.user)
		},
		"linked worktree": func(r *rig) {
			r.commit(files{"a": "1"})
			r.git("worktree", "add", "-q", "-b", "topic", r.user+":linked")
			r.user += ":linked"
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := scratch(t)
			arrange(r)
			r.startBoard()
			one, two := r.work(files{"one": "1\n"}), r.work(files{"two": "2\n"})
			for _, w := range []Work{one, two} {
				r.landWork(w)
				assert.Empty(t, r.mirror())
			}
			assert.Contains(t, r.gitIn(r.fresh("look").Dir, "log", "--oneline"), "Land a task")
			r.accept("one")

			theirs := r.commit(files{"theirs": "3\n"})
			require.NoError(t, r.repo.Import(t.Context(), r.checkout, theirs))
			synced := must(r.repo.Merge(t.Context(), r.tip(), Landing{Head: theirs, AlsoParent: theirs, Message: "Sync"}))(t)
			require.NoError(t, r.repo.Advance(t.Context(), "b", r.tip(), synced.Commit))
			tip := r.land(files{"one": "again\n"})
			assert.Empty(t, r.mirror())
			r.accept()
			assert.Equal(t, r.content(tip), r.onDisk(r.user))
			assert.Empty(t, r.git("status", "-s"))

			opened := filepath.Join(r.root, "opened")
			require.NoError(t, r.repo.Export(t.Context(), Work{tip, tip}, opened))
			runner := must(Open(t.Context(), filepath.Join(r.root, "runner.git")))(t)
			var bundle bytes.Buffer
			require.NoError(t, r.repo.Bundle(t.Context(), &bundle, tip, nil))
			require.NoError(t, runner.Save(t.Context(), "b", "t", must(runner.Unbundle(t.Context(), &bundle))(t)))
			require.NoError(t, r.repo.Compact(t.Context()))
			for _, dir := range []string{r.user, r.repo.dir, opened, runner.dir} {
				r.gitIn(dir, "fsck", "--strict")
			}
		})
	}
}

func TestBundleIsThinAndChecked(t *testing.T) {
	t.Parallel()
	many := files{}
	for i := range 150 {
		many[fmt.Sprint("dir/", i)] = fmt.Sprint(i)
	}
	r := newRig(t, many)
	w := r.work(files{"new": "x"})
	var whole, thin bytes.Buffer
	require.NoError(t, r.repo.Bundle(t.Context(), &whole, w.Base, []string{strings.Repeat("1", 40)}))
	require.NoError(t, r.repo.Bundle(t.Context(), &thin, w.Head, []string{w.Base}))
	assert.Less(t, thin.Len(), whole.Len()/10)

	runner := must(Open(t.Context(), filepath.Join(r.root, "runner.git")))(t)
	for _, bad := range [][]byte{thin.Bytes(), whole.Bytes()[:whole.Len()/2], []byte("PACK\n"), nil} {
		_, err := runner.Unbundle(t.Context(), bytes.NewReader(bad))
		require.Error(t, err)
	}
	assert.Equal(t, w.Base, must(runner.Unbundle(t.Context(), &whole))(t))
	assert.Equal(t, w.Head, must(runner.Unbundle(t.Context(), &thin))(t))
	assert.Equal(t, "x", string(must(runner.Show(t.Context(), w.Head, "new", 0))(t)))
}

func TestExportAndCollect(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"a": "0", "empty": "", ".gitignore": "*.log\n"})
	dir := filepath.Join(r.root, "open", "t")
	requireRefusal(t, r.repo.Export(t.Context(), Work{r.start, r.start}, r.user), "did not make it")
	require.NoError(t, r.repo.Export(t.Context(), Work{r.start, r.start}, dir))
	w := r.work(files{"a": "1", "b": "1"})
	require.NoError(t, r.repo.Export(t.Context(), w, dir))
	assert.Equal(t, r.content(w.Head), r.onDisk(dir))
	assert.NoFileExists(t, filepath.Join(dir, ".git/objects/info/alternates"))
	assert.Equal(t, w, must(r.repo.Collect(t.Context(), dir, w.Base, "b", "t"))(t))

	r.identify(dir)
	r.write(dir, files{"a": "committed", "forced.log": "kept", ".git/info/exclude": ".DS_Store\n"})
	r.gitIn(dir, "add", "-f", "a", "forced.log")
	r.gitIn(dir, "commit", "-q", "-m", "mend")
	r.write(dir, files{"b": deleted, "new/c": "loose", "new/run.log": "", ".DS_Store": ""})
	edited := r.onDisk(dir)
	tip := r.land(files{"landed": "since"})
	require.NoError(t, r.repo.Export(t.Context(), w, dir))
	requireRefusal(t, r.repo.Export(t.Context(), Work{tip, tip}, dir), "your edits")

	mended := must(r.repo.Collect(t.Context(), dir, tip, "b", "t"))(t)
	assert.Equal(t, w.Base, mended.Base)
	assert.Equal(t, files{"a": "committed", "empty": "", ".gitignore": "*.log\n", "forced.log": "kept", "new/c": "loose"}, r.content(mended.Head))
	assert.Equal(t, mended.Head, must(r.repo.Saved(t.Context(), "b"))(t)["t"])
	assert.Equal(t, edited, r.onDisk(dir))
}

// Not parallel: it sets PATH.
func TestPushAndPullRequest(t *testing.T) {
	r := newRig(t, files{"a": "0"})
	_, err := r.checkout.Push(t.Context(), Destination{})
	requireRefusal(t, err, "no remote")
	remote := filepath.Join(r.root, "remote.git")
	r.git("init", "-q", "--bare", "-b", "main", remote)
	r.git("remote", "add", "origin", remote)
	assert.Equal(t, Pushed{Remote: "origin", Branch: "main"}, must(r.checkout.Push(t.Context(), Destination{}))(t))

	gh, calls := filepath.Join(r.root, "bin/gh"), filepath.Join(r.root, "calls")
	r.script(gh, `{ printf '%s|' "$@"; cat; } > `+calls+`; echo https://example.com/pull/1`)
	t.Setenv("PATH", filepath.Dir(gh)+":"+os.Getenv("PATH"))
	r.land(files{"a": "1"})
	accepted := r.accept()
	assert.Equal(t, Pushed{"origin", "baton/b", "https://example.com/pull/1"}, must(r.checkout.PullRequest(t.Context(), Destination{}, "b", "--web $(x)", "Report"))(t))
	assert.Equal(t, "pr|create|--head=baton/b|--title=--web $(x)|--body-file=-|Report", string(must(os.ReadFile(calls))(t)))
	assert.Equal(t, r.start+"\n"+accepted, r.gitIn(remote, "rev-parse", "main", "baton/b"))

	r.git("push", "-q", "origin", ":baton/b")
	r.mirror()
	for base, want := range map[string]string{"main": "-|--base=main|Report", "unpushed": "-|Report"} {
		must(r.checkout.PullRequest(t.Context(), Destination{Branch: Branch("b"), Base: base}, "b", "Title", "Report"))(t)
		assert.Contains(t, string(must(os.ReadFile(calls))(t)), want)
	}
	assert.Equal(t, r.tip(), r.gitIn(remote, "rev-parse", "baton/b"))

	r.git("switch", "-q", "-c", "topic")
	r.script(gh, `printf 'a pull request already exists:\nhttps://example.com/pull/2\n' >&2; exit 1`)
	assert.Equal(t, Pushed{"origin", "topic", "https://example.com/pull/2"}, must(r.checkout.PullRequest(t.Context(), Destination{}, "b", "Title", "Report"))(t))
	r.script(gh, `echo 'not logged in to https://example.com' >&2; exit 4`)
	_, err = r.checkout.PullRequest(t.Context(), Destination{}, "b", "Title", "Report")
	requireRefusal(t, err, "not logged in")

	r.git("commit", "-q", "--amend", "-m", "rewritten")
	_, err = r.checkout.Push(t.Context(), Destination{})
	requireRefusal(t, err, "could not be pushed")
	assert.Equal(t, accepted, r.gitIn(remote, "rev-parse", "topic"))
}
