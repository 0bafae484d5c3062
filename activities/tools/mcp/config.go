// Package mcp gives workers the tools of the user's Model Context Protocol servers.
package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	defaultTimeout = 2 * time.Minute
	startTimeout   = 30 * time.Second
	minSecret      = 12 // shorter ones are words, such as a local database's password
)

// Server is one entry of `mcp:` in the user's config. Args, Env, URL and Headers may hold ${VARIABLES}.
type Server struct {
	Command string            `yaml:"command"`
	Args    []string          `yaml:"args"`
	Env     map[string]string `yaml:"env"`
	// Sandbox runs the command in the worker's workspace and sandbox. Otherwise it has the
	// user's rights, and starts in a folder that no worker can write.
	Sandbox bool `yaml:"sandbox"`

	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`

	Timeout time.Duration `yaml:"timeout"` // of one call
}

var (
	// A server's name has no double underscore, so no two tools get the same name from modelName.
	serverName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*$`)
	reference  = regexp.MustCompile(`\$\{\w+\}`)
	secretName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE`)
)

// Validate names a wrong setting and its fix. It quotes nothing that might be a key.
func (s Server) Validate(name string) error {
	address, err := url.Parse(reference.ReplaceAllString(s.URL, "1"))
	switch {
	case !serverName.MatchString(name) || len(name) > 32:
		return fmt.Errorf("%q cannot name a server; use up to 32 letters, digits and single dashes, such as issue-tracker", name)
	case (s.Command == "") == (s.URL == ""):
		return errors.New("the server needs a command or a url; give it exactly one")
	case s.Timeout != 0 && (s.Timeout < time.Millisecond || s.Timeout > time.Hour):
		return errors.New("the timeout is out of range; write a duration of up to 1h, such as 5m")
	case s.Command != "":
		return s.validateCommand()
	case len(s.Args)+len(s.Env) > 0 || s.Sandbox:
		return errors.New("args, env and sandbox belong to a command; remove them from a server with a url")
	case !strings.HasPrefix(s.URL, "${") && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("the url is not a web address; start it with https://")
	}
	return nil
}

func (s Server) validateCommand() error {
	switch fullPath := filepath.IsAbs(s.program()); {
	case len(s.Headers) > 0:
		return errors.New("headers belong to a url; give a command its keys in env")
	case !fullPath && strings.Contains(s.Command, " "):
		return errors.New("the command is more than a program's name; put the rest in args")
	case !fullPath && strings.Contains(s.Command, "/") && !s.Sandbox:
		return errors.New("the command is a relative path; write it in full, or set sandbox: true to run it from the workspace")
	}
	return nil
}

func (s Server) program() string {
	if rest, inHome := strings.CutPrefix(s.Command, "~/"); inHome {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return s.Command
}

func (s Server) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

// Expand fills in the variables. One that is not set is an error, not an empty key.
func (s Server) Expand(getenv func(string) string) (Server, error) {
	var err error
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			name := match[2 : len(match)-1]
			value := getenv(name)
			if value == "" {
				err = fmt.Errorf("%s is not set; export it before you start Baton", name)
			}
			return value
		})
	}
	s.Command, s.URL, s.Args, s.Env, s.Headers = s.program(), expand(s.URL), slices.Clone(s.Args), maps.Clone(s.Env), maps.Clone(s.Headers)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for _, section := range []map[string]string{s.Env, s.Headers} {
		for name, value := range section {
			section[name] = expand(value)
		}
	}
	return s, err
}

func (s Server) redactor(getenv func(string) string) *strings.Replacer {
	var pairs []string
	for _, secret := range s.Secrets(getenv) {
		pairs = append(pairs, secret, "[redacted]")
	}
	return strings.NewReplacer(pairs...)
}

// Secrets are the values that go by a name like a key's, without a scheme such as Bearer.
func (s Server) Secrets(getenv func(string) string) (secrets []string) {
	hide := func(name, value string) {
		if value = value[strings.LastIndex(value, " ")+1:]; secretName.MatchString(name) && len(value) >= minSecret {
			secrets = append(secrets, value)
		}
	}
	for _, match := range reference.FindAllString(fmt.Sprint(s), -1) {
		hide(match, getenv(match[2:len(match)-1]))
	}
	s, _ = s.Expand(getenv) // a missing variable holds no secret
	for _, section := range []map[string]string{s.Env, s.Headers} {
		for name, value := range section {
			hide(name, value)
		}
	}
	return secrets
}
