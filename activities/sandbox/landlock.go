package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/activities/sandbox/internal/launcher"
	"baton/activities/sandbox/internal/supervisor"
)

// The versions of Landlock that brought each feature.
const (
	abiTruncate    = 3 // the first that can keep a file from being emptied
	abiTCP         = 4
	abiIoctl       = 5
	abiScopes      = 6
	abiUnixSockets = 9
	abiUDP         = 10
)

// Rights, from linux/landlock.h.
const (
	fsExecute     = 1 << 0
	fsWriteFile   = 1 << 1
	fsReadFile    = 1 << 2
	fsReadDir     = 1 << 3
	fsTruncate    = 1 << 14
	fsIoctlDevice = 1 << 15
	fsResolveUnix = 1 << 16
	fsOfFiles     = fsExecute | fsWriteFile | fsReadFile | fsTruncate | fsIoctlDevice | fsResolveUnix

	netConnectTCP = 1 << 1
	netSendUDP    = 1 << 3

	scopeAbstractSockets = 1 << 0
	scopeSignals         = 1 << 1
)

// devices are writable. Terminals are not: the user's own are among them.
var devices = strings.Fields("/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/shm")

// landlock has the kernel refuse what the layout does not allow. It needs no
// privilege, but cannot give a command its own view of anything.
type landlock struct{ abi int }

func openLandlock(*Sandbox) (backend, error) {
	abi := launcher.LandlockABI()
	if abi < abiTruncate {
		return nil, errors.New("it needs Linux 6.2 or later, with landlock in the kernel's lsm= list")
	}
	return landlock{abi}, nil
}

// since returns the rights if the kernel knows them.
func (l landlock) since(abi int, rights int) int {
	if l.abi < abi {
		return 0
	}
	return rights
}

func (l landlock) confine(spec *supervisor.Spec, files layout, network string) error {
	ruleset := launcher.Landlock{
		FS:     (fsTruncate<<1 - 1) | l.since(abiIoctl, fsIoctlDevice) | l.since(abiUnixSockets, fsResolveUnix),
		Scoped: l.since(abiScopes, scopeAbstractSockets|scopeSignals),
	}
	if network == NetworkOff {
		if l.abi < abiTCP {
			return errors.New("sandbox.network: off needs bubblewrap, or Landlock on Linux 6.7 or later")
		}
		ruleset.Net = netConnectTCP | l.since(abiUDP, netSendUDP)
	}
	files = newLayout(slices.Concat(rulesFor(read, "/proc"), rulesFor(write, devices...), files.rules), files.temp)
	rights := map[access]int{read: fsExecute | fsReadFile | fsReadDir, write: ruleset.FS}
	for _, r := range files.rules {
		if r.access != hide {
			ruleset.Grants = append(ruleset.Grants, grants(files, r.path, r.dir, rights[r.access])...)
		}
	}
	spec.Launch.Landlock = ruleset
	return nil
}

// grants allows a path apart from what is hidden beneath it. Landlock has no
// exceptions, so the folders on the way to one are granted entry by entry.
func grants(files layout, path string, dir bool, rights int) (list []launcher.Grant) {
	if !dir {
		return []launcher.Grant{{Path: path, Access: rights & fsOfFiles}}
	}
	hidden := slices.DeleteFunc(slices.Clone(files.rules), func(r rule) bool { return r.access != hide || !within(r.path, path) })
	if len(hidden) == 0 {
		return []launcher.Grant{{Path: path, Access: rights}}
	}
	if !slices.ContainsFunc(hidden, func(r rule) bool { return r.dir }) {
		list = append(list, launcher.Grant{Path: path, Access: fsReadDir})
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays denied
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); entry.Type() != fs.ModeSymlink && files.access(child) != hide {
			list = append(list, grants(files, child, entry.IsDir(), rights)...)
		}
	}
	return list
}

func (landlock) traits() traits { return traits{} }

func (l landlock) describe() Description {
	d := Description{
		Kind: Landlock,
		Enforces: []string{
			fmt.Sprintf("Commands read and write only the workspace, their caches, the system and toolchains (Landlock ABI %d).", l.abi),
			"Commands cannot read the memory or environment of other processes.",
		},
		Limits: []string{
			"The network is not filtered: a program that ignores the proxy reaches any host, and services on this machine.",
			"Commands share this machine's ports and /dev/shm, and can see the names and arguments of its processes.",
			"Commands can change the permissions and times of your files, and the workspace's .git file.",
		},
	}
	note := func(abi int, enforced, limit string) {
		if l.abi >= abi {
			d.Enforces = append(d.Enforces, enforced)
		} else {
			d.Limits = append(d.Limits, limit)
		}
	}
	note(abiScopes, "Commands cannot signal other processes or use their abstract sockets.", "Commands can signal your other processes and use their abstract sockets.")
	note(abiUnixSockets, "Commands cannot use Unix sockets outside their own folders.", "Commands can use your Unix sockets, such as Docker's or the desktop's, and through them leave the sandbox.")
	note(abiUDP, "With sandbox.network: off, TCP and UDP are refused, on loopback too.", "With sandbox.network: off, UDP still works.")
	return d
}
