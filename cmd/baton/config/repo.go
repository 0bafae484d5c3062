package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"baton/board"
	"baton/modes"
)

// RepoFile is where a repository keeps its settings.
const RepoFile = ".baton/config.yaml"

// Repo is a repository's settings. Anyone may have written them, so they can only take rights away.
type Repo struct {
	Check       string            `yaml:"check"`
	Setup       string            `yaml:"setup"`
	Parallel    int               `yaml:"parallel"`
	Approve     string            `yaml:"approve"` // "each", or "" or "end"
	Profile     modes.Profile     `yaml:"profile"`
	Permissions modes.Permissions `yaml:"permissions"`
}

// ApproveEach reports whether every task waits for the user's review before it lands.
func (r Repo) ApproveEach() bool { return r.Approve == "each" }

// Tighten holds the user's profile and permissions to the repository's.
func (r Repo) Tighten(profile modes.Profile, permissions modes.Permissions) (modes.Profile, modes.Permissions) {
	return modes.Stricter(profile, cmp.Or(r.Profile, modes.Trusted)), permissions.Tighten(r.Permissions)
}

// LoadRepo reads the settings in the user's checkout at root. It follows no link out of the checkout.
func LoadRepo(root string) (Repo, error) {
	name := filepath.Join(root, RepoFile)
	data, err := readAll(os.OpenInRoot(root, RepoFile))
	if err != nil {
		return Repo{}, board.Errorf(board.Invalid, "%s cannot be read: %v; make it an ordinary file in the repository", name, err)
	}
	d, err := parse(name, data)
	if err != nil {
		return Repo{}, err
	}
	d.explain = belongsToUser
	var r Repo
	if err := d.decode(&r); err != nil {
		return Repo{}, err
	}
	if err := r.check(d); err != nil {
		return Repo{}, err
	}
	return r, nil
}

func belongsToUser(key string) string {
	if _, known := settingsOf(reflect.TypeFor[User]())[key]; !known {
		return ""
	}
	return fmt.Sprintf("a repository cannot set %s, because whoever wrote it could then spend your money, "+
		"reach your files or send your code elsewhere; move it to your own config.yaml, which `baton doctor` names", key)
}

func (r *Repo) check(d *document) error {
	r.Approve, r.Profile = strings.ToLower(r.Approve), modes.Profile(strings.ToLower(string(r.Profile)))
	if !slices.Contains([]string{"", "each", "end"}, r.Approve) {
		return d.fault(d.lines["approve"], "approve is %q; use each to review every task before it lands, or end to review the board once", r.Approve)
	}
	if r.Profile == modes.Trusted {
		return d.fault(d.lines["profile"], "a repository can only tighten the profile; remove this line, and pass --profile trusted if you trust it")
	}
	for _, tool := range slices.Sorted(maps.Keys(r.Permissions)) {
		if strings.EqualFold(string(r.Permissions[tool]), string(modes.Full)) {
			return d.fault(d.lines["permissions."+tool], "a repository can only tighten permissions; set %q to ask or off, or remove the line", tool)
		}
	}
	_, badProfile := modes.ParseProfile(string(r.Profile))
	return cmp.Or(d.blame("profile", badProfile), d.checkPermissions(r.Permissions), d.checkLimit("parallel", board.Limits{Parallel: r.Parallel}))
}
