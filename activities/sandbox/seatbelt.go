package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"baton/activities/sandbox/internal/supervisor"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// baseProfile denies everything but what any program needs to start. In a
// profile, the last rule that matches decides.
const baseProfile = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

const openNetworkProfile = `(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbelt is the sandbox of macOS.
type seatbelt struct{}

func openSeatbelt(*Sandbox) (backend, error) {
	command := seatbeltCommand(newLayout(rulesFor(read, systemPaths...), ""), NetworkOpen)
	if err := probe(command[0], append(command[1:], "/usr/bin/true")...); err != nil {
		return nil, fmt.Errorf("%w; it needs macOS, and cannot run inside another sandbox", err)
	}
	return seatbelt{}, nil
}

func (seatbelt) confine(spec *supervisor.Spec, files layout, network string) error {
	spec.Launch.Argv = append(seatbeltCommand(files, network), spec.Launch.Argv...)
	return nil
}

// seatbeltCommand returns sandbox-exec with its arguments. Paths are passed as
// parameters, so that none is ever read as part of the profile.
func seatbeltCommand(files layout, network string) []string {
	forms := map[access]string{
		hide:  "(deny file-read-data file-read-xattr file-map-executable file-write* %[1]s)\n",
		read:  "(allow file-read-data file-read-xattr file-map-executable %[1]s)\n(deny file-write* %[1]s)\n",
		write: "(allow file-read-data file-read-xattr file-map-executable file-write* %[1]s)\n(allow network-bind network-inbound network-outbound %[1]s)\n",
	}
	var profile strings.Builder
	profile.WriteString(baseProfile)
	if network == NetworkOpen {
		profile.WriteString(openNetworkProfile)
	}
	var parameters []string
	for i, r := range files.rules {
		parameters = append(parameters, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		fmt.Fprintf(&profile, forms[r.access], fmt.Sprintf(`(subpath (param "P%d"))`, i))
	}
	return slices.Concat([]string{sandboxExec, "-p", profile.String()}, parameters, []string{"--"})
}

func (seatbelt) traits() traits { return traits{filtersNetwork: true} }

func (seatbelt) describe() Description {
	return Description{
		Kind: SandboxExec,
		Enforces: []string{
			"Commands read and write only the workspace, their caches, the system and toolchains, and cannot change .git.",
			"Commands reach other machines only through the proxy.",
		},
		Limits: []string{
			"Commands share this machine's loopback: they can reach its services, and their ports can clash.",
			"Commands can see that a file exists, and its size, wherever it is.",
			"A process that starts a session of its own outlives its command, though it stays confined.",
		},
	}
}
