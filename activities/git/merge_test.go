package git

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMerge(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"list": "start\n", ".gitattributes": "* merge=union\n"})
	clean, same, clash := r.work(files{"b": "2"}), r.work(files{"list": "start\nann\n"}), r.work(files{"list": "start\nbob\n"})
	onto := r.landWork(same)

	landing := Landing{Head: clean.Head, Message: "Add b\n\nBaton-Task: b", Author: Identity{"A <x>\n", "a@example.com"}, When: time.Now()}
	merged := must(r.repo.Merge(t.Context(), onto, landing))(t)
	assert.Equal(t, merged, must(r.repo.Merge(t.Context(), onto, landing))(t))
	assert.Equal(t, onto+" "+merged.Tree+" A x b\n", r.gitIn(r.repo.dir, "log", "-1", "--format=%P %T %an %(trailers:key=Baton-Task,valueonly)", merged.Commit))
	assert.Equal(t, "start\nann\n", r.content(merged.Commit)["list"])
	assert.Equal(t, onto, r.tip())

	for _, head := range []string{same.Head, same.Base, onto} {
		merged = must(r.repo.Merge(t.Context(), onto, Landing{Head: head}))(t)
		assert.True(t, merged.Empty)
		assert.Equal(t, onto, merged.Commit)
	}
	assert.Equal(t, Merged{Conflicts: []string{"list"}}, must(r.repo.Merge(t.Context(), onto, Landing{Head: clash.Head}))(t))
	r.gitIn(r.repo.dir, "fsck", "--strict")
}

func TestRebaseLosesNeitherSide(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"text": "0\n", "bin": "\x000", "edited": "e0\n", "removed": "r0\n"})
	w := r.work(files{"text": "task\n", "bin": "\x00task", "edited": "e1\n", "removed": deleted, "clean": "c"})
	onto := r.land(files{"text": "branch\n", "bin": "\x00branch", "edited": deleted, "removed": "r1\n"})

	moved, conflicts, err := r.repo.Rebase(t.Context(), w, onto)
	require.NoError(t, err)
	assert.Equal(t, []string{"bin", "edited", "removed", "text"}, conflicts)
	got := r.content(moved.Head)
	assert.Regexp(t, `^<{7} \w+\nbranch\n={7}\ntask\n>{7} \w+\n$`, got["text"])
	assert.Subset(t, got, files{"bin": "\x00branch", "bin" + otherSuffix: "\x00task", "edited": "e1\n", "removed": "r1\n", "clean": "c"})
	assert.Contains(t, got["edited"+noteSuffix], "deleted in the branch and modified in this task")
	assert.Equal(t, conflicts, must(r.repo.Unresolved(t.Context(), moved.Head, conflicts))(t))

	ws := r.acquire("mend", moved)
	r.write(ws.Dir, files{"text": "Title\n=======\n", "edited" + noteSuffix: deleted, "bin" + noteSuffix: deleted})
	assert.Equal(t, []string{"bin", "removed"}, must(r.repo.Unresolved(t.Context(), r.snapshot(ws), conflicts))(t))
}

func TestBringingInTheUsersCommits(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"a": "0\n"})
	onto := r.land(files{"a": "board\n"})
	theirs := r.commit(files{"a": "user\n", "b": "2"})
	require.NoError(t, r.repo.Import(t.Context(), r.checkout, theirs))
	moved, conflicts, err := r.repo.Rebase(t.Context(), Work{r.start, theirs}, onto)
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, conflicts)

	ws := r.acquire("mend", moved)
	r.write(ws.Dir, files{"a": "both\n"})
	merged := must(r.repo.Merge(t.Context(), onto, Landing{Head: r.snapshot(ws), AlsoParent: theirs, Message: "Sync"}))(t)
	assert.Equal(t, onto+" "+theirs, r.gitIn(r.repo.dir, "log", "-1", "--format=%P", merged.Commit))
	assert.Equal(t, files{"a": "both\n", "b": "2"}, r.content(merged.Commit))
	assert.True(t, must(r.repo.Merge(t.Context(), merged.Commit, Landing{Head: theirs, AlsoParent: theirs}))(t).Empty)
}
