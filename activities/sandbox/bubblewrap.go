package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/activities/sandbox/internal/launcher"
	"baton/activities/sandbox/internal/supervisor"
)

const probeTimeout = 10 * time.Second

// bubblewrap builds a file system that holds only what the layout allows, in
// new namespaces.
type bubblewrap struct{ program string }

var isolation = strings.Fields("--unshare-all --die-with-parent --new-session --cap-drop ALL")

func openBubblewrap(s *Sandbox) (backend, error) {
	b := bubblewrap{lookPath("bwrap", "/usr/bin:"+s.host.env["PATH"])}
	if b.program == "" {
		return nil, errors.New("bwrap was not found; install the bubblewrap package")
	}
	if err := probe(b.program, slices.Concat(isolation, strings.Fields("--ro-bind / / --proc /proc --dev /dev /bin/sh -c :"))...); err != nil {
		return nil, fmt.Errorf("%w; allow it to create user namespaces (on Ubuntu, with an AppArmor profile for bwrap)", err)
	}
	return b, nil
}

// probe runs a sandbox program once, to see whether this machine lets it work.
func probe(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Dir = []string{}, "/"
	if output, err := cmd.CombinedOutput(); err != nil {
		return explained(err, output)
	}
	return nil
}

func (b bubblewrap) confine(spec *supervisor.Spec, files layout, network string) error {
	spec.Wrapper = slices.Concat([]string{b.program}, isolation, mounts(files))
	if network == NetworkOpen {
		spec.Wrapper = append(spec.Wrapper, "--share-net")
		// Abstract sockets, such as the desktop's, come with the shared network.
		if launcher.LandlockABI() >= abiScopes {
			spec.Launch.Landlock = launcher.Landlock{Scoped: scopeAbstractSockets}
		}
	}
	return nil
}

// mounts returns the arguments that build the layout.
func mounts(files layout) []string {
	var args, seal []string
	add := func(more ...string) { args = append(args, more...) }
	blank := func(dir string) { add("--tmpfs", dir); seal = append(seal, "--remount-ro", dir) }
	rules := slices.DeleteFunc(slices.Clone(files.rules), func(r rule) bool { return r.path == resolve(files.temp) })
	if len(rules) > 0 && rules[0].path == "/" {
		add("--ro-bind", "/", "/")
		rules = rules[1:]
	}
	add("--proc", "/proc", "--dev", "/dev", "--bind", files.temp, "/tmp")
	for _, dir := range foldersInTmp(files) {
		blank(dir)
	}
	for _, r := range rules {
		switch {
		case r.access == write:
			add("--bind", r.path, r.path)
		case r.access == read:
			add("--ro-bind-try", r.path, r.path)
		case !exists(r.path): // deleted since the toolchains were found
		case r.dir:
			blank(r.path)
		default:
			add("--ro-bind", os.DevNull, r.path)
		}
	}
	return slices.Concat(args, symlinks(files), seal, []string{"--remount-ro", "/"})
}

// foldersInTmp returns the folders directly in /tmp that lead to a rule. Each is
// mounted afresh: a command writes to /tmp, and could otherwise replace the path
// to a mount point with a link for the next command's set-up to follow.
func foldersInTmp(files layout) (dirs []string) {
	for _, r := range slices.Concat(files.rules, files.links) {
		for _, path := range []string{r.path, r.named} {
			rest, inTmp := strings.CutPrefix(path, "/tmp/")
			if first, _, deeper := strings.Cut(rest, "/"); inTmp && deeper && !slices.Contains(dirs, "/tmp/"+first) {
				dirs = append(dirs, "/tmp/"+first)
			}
		}
	}
	return dirs
}

// symlinks returns the arguments that make paths work by the names they were given.
func symlinks(files layout) (args []string) {
	var made []string
	for _, r := range files.links {
		parent := filepath.Dir(r.named)
		present := files.access(parent) != hide || slices.ContainsFunc(made, func(link string) bool { return within(r.named, link) })
		switch {
		case present:
		case parent == "/tmp": // a link here would still be there for the next command
			args = append(args, map[access]string{read: "--ro-bind", write: "--bind"}[files.access(r.path)], r.path, r.named)
		default:
			args = append(args, "--symlink", r.path, r.named)
		}
		made = append(made, r.named)
	}
	return args
}

func (bubblewrap) traits() traits { return traits{filtersNetwork: true, namespaces: true} }

func (bubblewrap) describe() Description {
	return Description{
		Kind: Bubblewrap,
		Enforces: []string{
			"Commands see only the workspace, their caches, the system and toolchains, and cannot change .git.",
			"Commands have their own processes, /tmp and loopback, and reach only allowed hosts.",
		},
		Limits: []string{"With sandbox.network: open, commands can reach services on this machine."},
	}
}
