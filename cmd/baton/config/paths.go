// Package config finds Baton's folders, and reads the user's settings, a repository's settings
// and the stored keys. A fault in a file is a *board.Error with its line, cause and fix.
package config

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Paths are Baton's two folders, as absolute paths. With BATON_HOME they are the same one.
type Paths struct {
	State  string
	Config string
}

// Find returns the folders that the environment names. It creates nothing.
func Find(getenv func(string) string) (Paths, error) {
	home := getenv("BATON_HOME")
	if home == "" {
		return Paths{State: filepath.Join(xdg.StateHome, "baton"), Config: filepath.Join(xdg.ConfigHome, "baton")}, nil
	}
	home, err := filepath.Abs(home)
	if err != nil {
		return Paths{}, fmt.Errorf("find BATON_HOME: %w", err)
	}
	return Paths{State: home, Config: home}, nil
}

// File is the user's config file, which need not exist.
func (p Paths) File() string { return filepath.Join(p.Config, "config.yaml") }

// Modes is the folder of the user's own modes.
func (p Paths) Modes() string { return filepath.Join(p.Config, "modes") }

// Keys is the file of stored keys. It lies with the state, because people publish their config folders.
func (p Paths) Keys() string { return filepath.Join(p.State, "keys.json") }

// MakeState creates the state folder, for its owner alone.
func (p Paths) MakeState() error {
	if err := os.MkdirAll(p.State, 0o700); err != nil {
		return fmt.Errorf("create the state folder: %w; set BATON_HOME to a folder that you can write", err)
	}
	if err := os.Chmod(p.State, 0o700); err != nil {
		return fmt.Errorf("make the state folder private: %w; set BATON_HOME to a folder that you own", err)
	}
	return nil
}
