package modes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Profile is how far the user trusts workers. The zero value means Standard.
type Profile string

// The profiles.
const (
	Restricted Profile = "restricted" // nothing writes or runs
	Standard   Profile = "standard"   // dangerous commands wait for approval
	Trusted    Profile = "trusted"    // they do not
)

// ParseProfile reads a profile's name in any letter case. No name means Standard.
func ParseProfile(name string) (Profile, error) {
	p := cmp.Or(Profile(fold(name)), Standard)
	if p != Restricted && p != Standard && p != Trusted {
		return "", fmt.Errorf("unknown profile %q: use restricted, standard or trusted", name)
	}
	return p, nil
}

// Stricter returns the profile that allows less.
func Stricter(a, b Profile) Profile {
	switch a, b = a.effective(), b.effective(); {
	case a == Restricted || b == Restricted:
		return Restricted
	case a == Standard || b == Standard:
		return Standard
	}
	return Trusted
}

// effective fails closed: a profile that makes no sense is Restricted.
func (p Profile) effective() Profile {
	known, _ := ParseProfile(string(p))
	return cmp.Or(known, Restricted)
}

// Permission is the user's setting for a tool.
type Permission string

// The permissions. Anything else counts as Off.
const (
	Off  Permission = "off"
	Ask  Permission = "ask"
	Full Permission = "full"
)

func (p Permission) folded() Permission { return Permission(fold(string(p))) }

func tighter(a, b Permission) Permission {
	order := []Permission{Off, Ask, Full}
	return order[max(0, min(slices.Index(order, a.folded()), slices.Index(order, b.folded())))]
}

// Permissions holds settings by tool name, group name or MCP server/tool pattern. Where several
// apply to a tool the strictest holds, so that adding one can never loosen another.
type Permissions map[string]Permission

// For returns the setting for a tool: Full unless an entry says otherwise.
func (ps Permissions) For(name string) Permission {
	t, known := describe(name)
	if !known {
		return Off
	}
	setting := Full
	for key, p := range ps {
		if t.answersTo(fold(key)) && !t.is(endsStage) {
			setting = tighter(setting, p)
		}
	}
	return setting
}

func (t tool) answersTo(key string) bool {
	if t.group == GroupMCP && matchMCP(key, t.name) {
		return true
	}
	return key == t.name || key != "" && key == string(t.group)
}

// Tighten returns settings that hold every tool to the stricter of ps and other.
func (ps Permissions) Tighten(other Permissions) Permissions {
	merged := Permissions{}
	for _, layer := range []Permissions{ps, other} {
		for key, p := range layer {
			merged[fold(key)] = tighter(cmp.Or(merged[fold(key)], Full), p)
		}
	}
	return merged
}

// Validate names every entry that would not do what its author meant.
func (ps Permissions) Validate() error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(ps)) {
		if err := validatePermission(fold(key), ps[key].folded()); err != nil {
			errs = append(errs, fmt.Errorf("permission for %q: %w", key, err))
		}
	}
	return errors.Join(errs...)
}

func validatePermission(key string, p Permission) error {
	t, isTool := lookup(key)
	switch {
	case p != Off && p != Ask && p != Full:
		return fmt.Errorf("%q is not off, ask or full", p)
	case t.is(endsStage) && p != Full:
		return errors.New("no stage could end without this tool, so it is always on: remove the entry")
	case strings.Contains(key, "/"):
		return ValidateMCP(key)
	case !isTool && !slices.Contains(AllGroups(), Group(key)):
		return fmt.Errorf("no such tool: use a group (read, edit, command, browser, mcp, debate), "+
			"an MCP pattern such as server/*, or one of %s", strings.Join(AllTools(), ", "))
	}
	return nil
}

// ValidateMCP checks a server/tool pattern, in which * stands for any text.
func ValidateMCP(pattern string) error {
	server, name, _ := strings.Cut(pattern, "/")
	if _, err := path.Match(pattern, ""); err != nil || server == "" || name == "" {
		return fmt.Errorf("%q is not an MCP pattern: write server/tool, server/* or */*", pattern)
	}
	return nil
}

func matchMCP(pattern, name string) bool {
	ok, _ := path.Match(oneSlash(pattern), oneSlash(name))
	return ok
}

// oneSlash hides all but the first slash, so that * covers a tool with slashes in its own name.
func oneSlash(name string) string {
	server, rest, _ := strings.Cut(fold(name), "/")
	return server + "/" + strings.ReplaceAll(rest, "/", "\x00")
}
