package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/google/renameio/v2"

	"baton/activities/sandbox"
	"baton/board"
)

// Source gives the user's settings and keys as they are now. It is safe for concurrent use,
// and cheap enough to ask before every stage or model call.
type Source struct {
	paths  Paths
	getenv func(string) string

	mu     sync.Mutex
	parsed bool
	data   []byte // the file that user and err came from
	user   User
	err    error
}

// NewSource reads nothing yet. getenv is the process's environment, usually os.Getenv.
func NewSource(paths Paths, getenv func(string) string) *Source {
	return &Source{paths: paths, getenv: getenv}
}

// Load returns the settings, with BATON_MODEL and BATON_SANDBOX applied.
// Its maps and lists are shared: do not change them.
func (s *Source) Load() (User, error) {
	u, err := s.Saved()
	if err != nil {
		return User{}, err
	}
	kind := strings.ToLower(s.getenv("BATON_SANDBOX"))
	if (sandbox.Config{Kind: kind}).Validate() != nil {
		return User{}, board.Errorf(board.Invalid, "BATON_SANDBOX is %q; use bubblewrap, landlock, sandbox-exec or none, or unset it for the best that works", kind)
	}
	u.Model, u.Sandbox.Kind = cmp.Or(s.getenv("BATON_MODEL"), u.Model), cmp.Or(kind, u.Sandbox.Kind)
	return u, nil
}

// Saved returns the settings as the file has them. The file is parsed again only if it has changed.
func (s *Source) Saved() (User, error) {
	data, err := s.read()
	if err != nil {
		return User{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.parsed || !bytes.Equal(data, s.data) {
		s.parsed, s.data = true, data
		s.user, s.err = parseUser(s.paths.File(), data)
	}
	return s.user, s.err
}

func (s *Source) read() ([]byte, error) {
	data, err := readAll(os.Open(s.paths.File()))
	if err != nil {
		return nil, board.Errorf(board.Invalid, "your settings cannot be read: %v; mend or remove that file", err)
	}
	return data, nil
}

// Getenv returns a variable of the environment, or else the key that is stored under that name.
// Stored keys never enter the environment, so no child process inherits one.
func (s *Source) Getenv(name string) string {
	if value := s.getenv(name); value != "" {
		return value
	}
	keys, _ := s.Keys() // doctor reports a broken file; here it means that no key is stored
	return keys[name]
}

// Keys returns the stored keys by variable name.
func (s *Source) Keys() (map[string]string, error) {
	data, err := readAll(os.Open(s.paths.Keys()))
	keys := map[string]string{}
	if err != nil || len(data) > 0 && (json.Unmarshal(data, &keys) != nil || keys == nil) {
		return nil, board.Errorf(board.Invalid, "%s cannot be read; remove it, and save your keys again", s.paths.Keys())
	}
	return keys, nil
}

// SaveKey stores a key under the name of the variable that it stands for. An empty key removes it.
func (s *Source) SaveKey(variable, key string) error {
	if key = strings.TrimSpace(key); len(key) > 8<<10 || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return board.Errorf(board.Invalid, "that is not a key: a key is one word of plain characters; copy it again")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	keys, err := s.Keys()
	if err = cmp.Or(err, s.paths.MakeState()); err != nil {
		return err
	}
	if keys[variable] = key; key == "" {
		delete(keys, variable)
	}
	data, err := json.Marshal(keys)
	if err = cmp.Or(err, renameio.WriteFile(s.paths.Keys(), data, 0o600, renameio.IgnoreUmask())); err != nil {
		return fmt.Errorf("save key: %w", err)
	}
	return nil
}
