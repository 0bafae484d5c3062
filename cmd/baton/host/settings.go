package host

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"

	"baton/activities/hub"
	"baton/activities/llm"
	"baton/activities/llm/providers"
	"baton/activities/llm/scripted"
	"baton/activities/sandbox"
	"baton/activities/stage"
	"baton/activities/tools/mcp"
	"baton/board"
	"baton/cmd/baton/config"
	"baton/cmd/baton/demo"
	"baton/modes/custom"
	"baton/ui/notify"
)

// settings gives the hub and the runner the user's settings as they are now.
type settings struct {
	paths   config.Paths
	source  *config.Source
	sandbox func() (*sandbox.Sandbox, error)
	servers *mcp.Directory

	mu     sync.Mutex
	models *providers.Providers // shared, so that workers share cooldowns
	made   modelSettings
	demo   *scripted.Server
}

// modelSettings is what models was made from.
type modelSettings struct {
	providers map[string]providers.Config
	keys      map[string]string
}

func newSettings(paths config.Paths) *settings { return newSettingsIn(paths, paths.State) }

// newSettingsIn keeps the records of commands in dir, which is one process's own.
func newSettingsIn(paths config.Paths, dir string) *settings {
	s := &settings{paths: paths, source: config.NewSource(paths, os.Getenv), servers: mcp.NewDirectory(filepath.Join(paths.State, "mcp"))}
	s.sandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) {
		user, err := s.source.Load()
		if err != nil {
			return nil, err
		}
		return sandbox.New(filepath.Join(dir, commandsDir), user.Sandbox.Kind)
	})
	return s
}

func (s *settings) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.demo != nil {
		s.demo.Close()
	}
	return nil
}

// rules holds the user's settings to those of the checkout at root, if there is one.
func (s *settings) rules(root string) (c hub.Config, err error) {
	user, err := s.source.Load()
	if err != nil {
		return c, err
	}
	var repo config.Repo
	if root != "" {
		if repo, err = config.LoadRepo(root); err != nil {
			return c, err
		}
	}
	c.Limits, c.Ceiling = user.Limits().With(board.Limits{Parallel: repo.Parallel}), repo.Profile
	c.Rules = board.Rules{Check: repo.Check, Setup: repo.Setup, Model: user.Model, Agent: user.Agent, ModeAgents: user.ModeAgents(), ApproveEach: repo.ApproveEach()}
	c.Rules.Profile, c.Rules.Permissions = repo.Tighten(user.Profile, user.Permissions)
	if demo.Owns(s.paths.State, root) { // its script has no answer to a call that is denied
		c.Rules.Permissions = nil
	}
	// One of the user's own modes may be there to restrict a built-in one, which must not take its place.
	if _, broken := custom.Load("", s.paths.Config); len(broken) > 0 {
		return c, board.Errorf(board.Invalid, "%s", broken[0])
	}
	var refused []error
	c.Rules.Modes, refused = custom.Load(root, s.paths.Config)
	for _, why := range refused {
		c.Notes = append(c.Notes, fmt.Sprint("A mode was left out: ", why))
	}
	return c, nil
}

// configure is rules, with what a person should know of this machine's sandbox.
func (s *settings) configure(root string) (hub.Config, error) {
	c, err := s.rules(root)
	if err != nil {
		return c, err
	}
	user, _ := s.source.Load() // as rules has just done
	box, err := s.sandbox()
	switch {
	case err != nil:
	case box.Kind() == sandbox.None && user.Sandbox.Kind != sandbox.None:
		c.Notes = append(c.Notes, "This machine has no sandbox, so each of a worker's commands waits for your approval, and checks run with all of your rights. `baton doctor` says how to get one.")
	case box.Kind() != sandbox.None && !box.FiltersNetwork() && user.Sandbox.Network != sandbox.NetworkOpen:
		c.Unfiltered = "The sandbox in force (" + box.Kind() + ") cannot filter the network, so commands may reach any host."
	}
	return c, err
}

func (s *settings) mcp() map[string][]string {
	user, _ := s.source.Load() // a broken file grants nothing
	patterns := map[string][]string{}
	for mode, extras := range user.Modes {
		patterns[mode] = extras.MCP
	}
	return patterns
}

func (s *settings) notifications() notify.Config {
	user, _ := s.source.Load()
	return notify.Config(user.Notifications)
}

func (s *settings) machine() (stage.Machine, error) {
	user, models, err := s.providers()
	if err != nil {
		return stage.Machine{}, err
	}
	return stage.Machine{
		Sandbox: user.Sandbox, Hidden: []string{s.paths.State, s.paths.Config}, Copy: user.Copy,
		Secrets: models.Secrets(), Model: s.open, Roles: user.Routing.Roles, Settings: s.source, Agent: s.agent, Scripted: demo.Model, Services: s.services(user.Services),
	}, nil
}

// providers are made anew when their settings or the stored keys change.
func (s *settings) providers() (config.User, *providers.Providers, error) {
	user, err := s.source.Load()
	keys, unread := s.source.Keys()
	if err = cmp.Or(err, unread); err != nil {
		return user, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := (modelSettings{user.Providers, keys}); s.models == nil || !reflect.DeepEqual(now, s.made) {
		s.models, s.made = providers.New(user.Providers, s.source.Getenv), now
	}
	return user, s.models, nil
}

func (s *settings) resolve(spec string) (string, error) {
	user, models, err := s.providers()
	if err != nil || spec == demo.Model {
		return spec, err
	}
	return models.Resolve(cmp.Or(spec, user.Model))
}

func (s *settings) open(spec string, fallbacks ...string) (llm.Model, error) {
	if spec == demo.Model {
		return s.openDemo()
	}
	user, models, err := s.providers()
	if err != nil {
		return nil, err
	}
	if spec, err = models.Resolve(cmp.Or(spec, user.Model)); err != nil {
		return nil, err
	}
	if len(fallbacks) == 0 {
		fallbacks = user.Fallbacks
	}
	return models.Open(spec, fallbacks...)
}

// openDemo serves the demo's script on loopback, so that it is reached like any other model.
func (s *settings) openDemo() (model llm.Model, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.demo == nil {
		if s.demo, err = scripted.Start(demo.Script); err != nil {
			return nil, err
		}
	}
	return providers.New(map[string]providers.Config{"demo": {BaseURL: s.demo.URL}}, func(string) string { return "" }).Open(demo.Model)
}
