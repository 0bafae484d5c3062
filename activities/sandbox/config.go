package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"baton/activities/sandbox/internal/egress"
)

// The network settings.
const (
	NetworkRegistries = "" // package registries and Config.Hosts, through the proxy
	NetworkOpen       = "open"
	NetworkOff        = "off"
)

// Config is the `sandbox:` section of the user's configuration.
type Config struct {
	Kind    string   `yaml:"kind,omitempty" json:"kind,omitempty"`
	Network string   `yaml:"network,omitempty" json:"network,omitempty"`
	Hosts   []string `yaml:"hosts,omitempty" json:"hosts,omitempty"` // see HostAllowed
	Read    []string `yaml:"read,omitempty" json:"read,omitempty"`   // absolute, or starting with ~
	Env     []string `yaml:"env,omitempty" json:"env,omitempty"`     // NAME, PREFIX* or NAME=value
}

// Policy says what one process may touch. All paths are absolute. Where they
// nest, the deepest decides.
type Policy struct {
	Workspace string   // the working folder
	ReadOnly  bool     // the workspace cannot be changed
	Read      []string // also readable, never writable
	Write     []string // also writable
	Caches    string   // a writable folder for build caches and HOME; empty for a temporary one
	Hidden    []string // unreadable, even under a system or toolchain path, apart from the paths above
	SetEnv    []string // KEY=value, set last and not filtered
	Config    Config
}

var envEntry = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*(\*|=[^\x00]*)?$`)

// Validate reports every setting that is wrong, with the fix.
func (c Config) Validate() error {
	var problems []error
	check := func(ok bool, key, value, fix string) {
		if !ok {
			problems = append(problems, fmt.Errorf("sandbox.%s: %q %s", key, value, fix))
		}
	}
	check(slices.Contains([]string{"", Bubblewrap, Landlock, SandboxExec, None}, c.Kind),
		"kind", c.Kind, "is unknown; use bubblewrap, landlock, sandbox-exec or none, or leave it and BATON_SANDBOX unset")
	check(slices.Contains([]string{NetworkRegistries, NetworkOpen, NetworkOff}, c.Network),
		"network", c.Network, "is unknown; use open or off, or leave it out for package registries only")
	for _, host := range c.Hosts {
		check(egress.ValidPattern(host), "hosts", host, "is not a host; write example.com, *.example.com, example.com:8443 or 10.0.0.0/8")
	}
	for _, path := range c.Read {
		check(filepath.IsAbs(expandHome(path, "/")), "read", path, "is not a full path; start it with / or ~/")
	}
	for _, entry := range c.Env {
		name, _, _ := strings.Cut(entry, "=")
		check(envEntry.MatchString(entry), "env", name, "is not a variable; write NAME, PREFIX* or NAME=value")
		check(!slices.Contains(providerKeys, entry), "env", name, "is a model provider's key, which commands never get; if they need one, give them their own as "+name+"=value")
	}
	return errors.Join(problems...)
}

func expandHome(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

func (p Policy) validate() error {
	for _, path := range slices.Concat([]string{p.Workspace}, p.Read, p.Write, p.Hidden) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("sandbox policy: %q is not an absolute path", path)
		}
	}
	if p.Caches != "" && !filepath.IsAbs(p.Caches) {
		return fmt.Errorf("sandbox policy: %q is not an absolute path", p.Caches)
	}
	if !isDir(p.Workspace) {
		return fmt.Errorf("the workspace %s is missing", p.Workspace)
	}
	return p.Config.Validate()
}
