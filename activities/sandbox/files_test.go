package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWritesAreAllowListed(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		r.policy.Write, r.policy.Read = []string{r.mkdir("extra")}, []string{r.mkdir("state/git")}
		r.ok("mkdir a b && echo x > a/f && mv a/f b && ln b/f g && touch $HOME/f $TMPDIR/f " + r.path("extra/f"))
		for _, name := range []string{"outside", "home/file", "state/db", "state/git/config"} {
			path := r.write(name, "kept")
			r.refused("echo x > " + path)
			r.refused("ln -sf " + path + " link && echo x > link")
			r.refused("ln -f " + path + " hard && echo x > hard")
			r.refused("mv " + path + " .")
			r.refused("touch " + path + ".new")
			require.Equal(t, "kept", r.read(name))
		}
	})
}

func TestReadOnlyWorkspace(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		r.write("state/workspace/file", "kept")
		r.policy.ReadOnly, r.policy.Write = true, []string{r.mkdir("state/workspace/plans")}
		require.Equal(t, "kept", r.ok("touch $TMPDIR/f $HOME/f plans/f && cat file"))
		for _, script := range []string{": > file", "rm file", "mkdir new"} {
			r.refused(script)
		}
	})
}

func TestLinksInTheWorkspaceGrantNothing(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		secret := r.write("home/private/key", "secret")
		r.ok(fmt.Sprintf("ln -s %[1]s .git && ln -s %[1]s plans && ln -s %[1]s docs", filepath.Dir(secret)))
		r.policy.Write, r.policy.Config.Read = []string{r.path("state/workspace/plans")}, []string{r.path("state/workspace/docs")}
		r.refused("cat " + secret)
	})
}

func TestToolchainsAreReadableButNotTheRest(t *testing.T) {
	const path = "PATH=$ROOT/home:$ROOT/home/bin:$ROOT/home/.local/bin:$ROOT/home/.cargo/bin:$ROOT/home/sdk/bin:$ROOT/home/project/bin:.:$PATH"
	each(t, confining, func(t *testing.T, r *rig) {
		readable := []string{"bin/tool", ".cargo/bin/cargo", ".rustup/settings.toml", ".nvm/v1/bin/node", "sdk/bin/cc", "sdk/lib/libc", "project/bin/tool", "apps/x/bin/x", "apps/x/lib/x"}
		private := []string{".netrc", ".ssh/id", ".cargo/credentials.toml", ".nvm/.npmrc", ".local/share/keyrings/login", "project/lib/code", "project/.git/config", "apps/y/data"}
		for _, name := range append(readable, private...) {
			r.write("home/"+name, "content")
		}
		r.mkdir("home/.local/lib")
		require.NoError(t, os.Symlink(r.path("home/apps/x/bin/x"), filepath.Join(r.mkdir("home/.local/bin"), "x")))
		for _, name := range append(readable, ".local/bin/x") {
			require.Equal(t, "content", r.ok("cat "+r.path("home/"+name)))
		}
		for _, name := range private {
			r.refused("grep content " + r.path("home/"+name))
		}
		require.Equal(t, r.path("home/.rustup")+"\n", r.ok("echo $RUSTUP_HOME"))
	}, path)
}

func TestHiddenFoldersUnderAToolchain(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		tool, checkout, state := r.write("opt/tool", "x"), r.write("opt/src/checkout/bin/f", "x"), r.write("opt/state/db", "x")
		r.policy.Hidden = []string{r.path("opt/src/checkout"), r.path("opt/state")}
		r.policy.Workspace, r.policy.Read = r.mkdir("opt/state/work"), []string{r.write("opt/state/git/HEAD", "x")}
		r.ok("touch f && cat " + tool + " " + r.policy.Read[0] + " " + r.write("opt/src/sibling", "x"))
		r.refused("cat " + checkout)
		r.refused("cat " + state)
		r.refused("ls " + r.path("opt/state") + " | grep db")
	}, "PATH=$ROOT/opt:$ROOT/opt/src/checkout/bin:$PATH")
}

func TestConfigReadAppearsInHome(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		path := r.write("home/.config/tool/settings", "mine")
		r.refused("cat " + path)
		r.policy.Config.Read = []string{"~/.config/tool", "~/missing"}
		require.Equal(t, "minemine", r.ok("cat ~/.config/tool/settings "+path))
		r.refused("echo x > ~/.config/tool/settings")
	})
}

func TestPathsThroughSymbolicLinks(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		require.NoError(t, os.Symlink(r.path("state"), r.path("a 'link\"")))
		r.policy = Policy{Workspace: r.path("a 'link\"/workspace"), Caches: r.path("a 'link\"/caches"), Hidden: []string{r.path("a 'link\"")}}
		r.ok(`touch "$PWD/f" "$HOME/f"`)
		require.FileExists(t, r.path("state/workspace/f"))
		require.FileExists(t, r.path("state/caches/home/f"))
	})
}

func TestTempFolderBelongsToTheGroup(t *testing.T) {
	each(t, confining, func(t *testing.T, r *rig) {
		r.policy.Caches = ""
		temp := r.ok("echo kept | tee $HOME/f > $TMPDIR/f; printf %s $TMPDIR")
		require.Equal(t, "kept\nkept\n", r.ok("cat $TMPDIR/f $HOME/f"))
		other := r.command("cat " + temp + "/f || cat " + existingTemp(r.group("group").dir) + "/f")
		other.Group = "other"
		require.NotZero(t, r.run(other).ExitCode)
	})
}

func TestGitReadsButCannotWrite(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	each(t, confining, func(t *testing.T, r *rig) {
		const git = "git -c user.name=a -c user.email=a@example.com "
		setup := exec.Command("sh", "-c", "git init -q --separate-git-dir ../git && echo a > f && git add f && "+git+"commit -qm first")
		setup.Dir, setup.Env = r.policy.Workspace, r.host.env.list()
		require.NoError(t, setup.Run())
		r.policy.Read = []string{r.path("state/git")}

		require.Equal(t, " M f\nfirst\n", r.ok("echo b > f; git status -s && git log --format=%s && git diff | grep -q +b"))
		r.refused(git + "commit -am second")
		r.refused("git config core.fsmonitor x")
		if r.Kind() != Landlock {
			r.refused("echo x > .git || rm .git || mv .git moved")
		}
	})
}

func TestEnvironmentIsAllowListed(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		r.policy.Config.Env = []string{"WANTED", "OPENAI_*", "FIXED=1"}
		r.policy.SetEnv = []string{"TERM=set"}
		output := r.ok("env")
		require.NotContains(t, output, "canary")
		for _, want := range []string{"LC_TIME=C", "WANTED=yes", "OPENAI_LOG=on", "FIXED=1", "TERM=set", "PIP_INDEX_URL=https://mirror.example/simple", "HOME=" + r.path("state/caches/home")} {
			require.Contains(t, "\n"+output, "\n"+want+"\n")
		}
	}, "LC_TIME=C", "WANTED=yes", "OPENAI_LOG=on", "OPENAI_API_KEY=canary", "SSH_AUTH_SOCK=canary", "OTHER=canary",
		"HTTPS_PROXY=http://me:canary@127.0.0.1:1", "PIP_INDEX_URL=https://me:canary@mirror.example/simple")
}
