package git

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckVersion(t *testing.T) {
	t.Parallel()
	assert.NotEmpty(t, must(CheckVersion(t.Context()))(t))
	assert.Equal(t, "2.39.3", must(checkVersion("git version 2.39.3 (Apple Git-146)"))(t))
	assert.Equal(t, "3.0.0", must(checkVersion("git version 3.0.0"))(t))
	_, err := checkVersion("git version 2.34.1")
	requireRefusal(t, err, "2.34.1 is too old")
}

func TestInspectChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"dir/a": "1"})
	assert.Equal(t, Checkout{
		Root: r.user, CommonDir: r.user + "/.git", Head: r.git("rev-parse", "HEAD"), Branch: "main",
		Identity: Identity{"Test User", "user@example.com"},
	}, r.checkout)

	r.git("switch", "-q", "--detach")
	r.git("config", "--remove-section", "user")
	r.write(r.user, files{"dir/a": "1", "new": ""})
	before := r.onDisk(r.checkout.CommonDir)
	c := must(Inspect(t.Context(), filepath.Join(r.user, "dir")))(t)
	assert.Equal(t, Checkout{Root: r.user, CommonDir: r.user + "/.git", Head: r.start, Dirty: true, Identity: Baton}, c)
	assert.Equal(t, before, r.onDisk(c.CommonDir))
	assert.Equal(t, []string{"dir/a"}, must(c.Files(t.Context()))(t))
	assert.True(t, must(c.HasBranch(t.Context(), "main"))(t))
	assert.False(t, must(c.HasBranch(t.Context(), "--all"))(t))
}

func TestInspectRefusesByName(t *testing.T) {
	t.Parallel()
	again := func(args ...string) func(*rig) {
		return func(r *rig) {
			r.write(r.user, files{".git": deleted})
			r.git(args...)
		}
	}
	for want, change := range map[string]func(*rig){
		"not a folder":         func(r *rig) { require.NoError(r, os.RemoveAll(r.user)) },
		"not a git repository": again("version"),
		"bare repository":      again("init", "--bare"),
		"sha256":               again("init", "--object-format=sha256"),
		"sparse checkout":      func(r *rig) { r.git("sparse-checkout", "set", "dir") },
		"partial clone":        func(r *rig) { r.git("config", "remote.origin.promisor", "true") },
		"Git LFS":              func(r *rig) { r.commit(files{".gitattributes": "*.bin filter=lfs\n", "a.bin": "x"}) },
		"submodule": func(r *rig) {
			r.git("update-index", "--add", "--cacheinfo", "160000,"+r.git("rev-parse", "HEAD")+",lib")
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := scratch(t)
			r.commit(files{"a": "1"})
			change(r)
			_, err := Inspect(t.Context(), r.user)
			requireRefusal(t, err, want)
		})
	}
}

func TestResolveRange(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"a": "1"})
	r.git("switch", "-q", "-c", "topic")
	middle, head := r.commit(files{"b": "2"}), r.commit(files{"c": "3"})
	r.git("switch", "-q", "main")
	r.commit(files{"d": "4"})
	for spec, want := range map[string]Work{
		"main..topic": {r.start, head}, "...topic": {r.start, head}, "topic": {middle, head}, r.start: {EmptyCommit, r.start},
	} {
		assert.Equal(t, want, must(r.checkout.ResolveRange(t.Context(), spec))(t), spec)
	}
	for _, spec := range []string{"main..missing", "--all", "missing..main"} {
		_, err := r.checkout.ResolveRange(t.Context(), spec)
		requireRefusal(t, err, "is not a commit")
	}
}
