package stage

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"baton/activities/tools"
	"baton/board"
	"baton/docs"
	"baton/modes"
)

// selfTools are about Baton itself. Only the hub's own runner has the user's settings.
func (c *conversation) selfTools() []tools.Tool {
	const description = "Describe this machine, its toolchains' versions, the sandbox and the hosts that it refused, and this project's latest failed checks and stages."
	all := []tools.Tool{tools.Manual(docs.Pages), tools.Define(modes.Diagnostics, description, func(struct{}) (tools.Action, error) {
		return tools.Action{Run: c.diagnose}, nil
	})}
	if c.machine.Settings != nil {
		all = append(all, tools.Settings(c.machine.Settings, c.ask))
	}
	return all
}

// versions runs outside the workspace, where no file of the repository's can choose what a version manager starts.
// Java first echoes variables that it has "Picked up", which may hold secrets.
const versions = `cd / && uname -sr && df -h "$TMPDIR" | tail -n 1 | awk '{print "Free for scratch files: " $4}'
for tool in git go node npm python3 cargo rustc ruby java dotnet cc make; do
  case $tool in go) flag=version ;; java) flag=-version ;; *) flag=--version ;; esac
  if command -v $tool >/dev/null; then echo "$tool: $($tool $flag 2>&1 | grep -v "Picked up " | head -n 1)"; else missing="$missing $tool"; fi
done
echo "Not on the PATH:${missing:- none}"`

func (c *conversation) diagnose(ctx context.Context, a tools.Attempt) (board.Entry, error) {
	defer func(was bool) { c.readOnly = was }(c.readOnly)
	c.readOnly = true
	ran, err := c.shell(ctx, a.Key, versions, 30*time.Second)
	if err != nil {
		return board.Entry{}, err
	}
	about, policy := c.sandbox.Describe(), c.policy()
	return tools.Say(`# The machine, as your commands see it
%s/%s, %d CPUs
%s

# The sandbox: %s
%s
Not enforced: %s
Network: %s. Hosts that the user has added: %s
Hosts refused in this conversation: %s

# This project's latest failures, as of when this turn began
%s`,
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), strings.TrimSpace(ran.Output),
		about.Kind, strings.Join(about.Enforces, " "), strings.Join(about.Limits, " "),
		cmp.Or(policy.Config.Network, "package registries only"), cmp.Or(few(policy.Config.Hosts), "none"), cmp.Or(few(c.refusedHosts()), "none"),
		cmp.Or(strings.Join(c.a.Failures, "\n\n"), "None."))
}

func (c *conversation) refusedHosts() []string {
	hosts, entries := slices.Clone(c.refused), c.journal.Entries
	if c.a.Chat != nil {
		entries = slices.Concat(c.a.Chat.Earlier, entries)
	}
	for _, e := range entries {
		hosts = append(hosts, e.Hosts...)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
