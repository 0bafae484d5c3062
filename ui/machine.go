package ui

import (
	"context"

	"baton/board"
	"baton/modes"
)

// Machine is everything that can be asked of the computer that the hub runs on.
type Machine interface {
	Settings(ctx context.Context) (Settings, error)
	// SaveSettings rewrites these settings in the user's config file, and keeps the rest of it.
	SaveSettings(ctx context.Context, s Settings) error
	// SaveKey stores a provider's key. Nothing ever reads it back out.
	SaveKey(ctx context.Context, provider, key string) error
	Doctor(ctx context.Context) (Health, error)
	// Demo starts the demo board.
	Demo(ctx context.Context) (board.Summary, error)
}

// Settings is the part of the user's config that the settings page edits.
type Settings struct {
	Model       string            `json:"model"`
	Agent       string            `json:"agent"`
	Profile     string            `json:"profile"`
	Limits      board.Limits      `json:"limits"`
	Permissions modes.Permissions `json:"permissions"`
	Network     string            `json:"network"` // "", open or off
	Hosts       []string          `json:"hosts"`
	Webhook     string            `json:"webhook"`
}

// Health is what doctor found.
type Health struct {
	Version    string      `json:"version"`
	ConfigPath string      `json:"config_path"`
	Repo       string      `json:"repo,omitempty"`   // the checkout that the hub was started in
	Model      string      `json:"model,omitempty"`  // that a new board would use
	Agent      string      `json:"agent,omitempty"`  // that a new board would use in its place
	Agents     []string    `json:"agents,omitempty"` // outside agents that are installed
	Checks     []Diagnosis `json:"checks"`
}

// Diagnosis is one line of doctor's findings.
type Diagnosis struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, warn or fail
	Text   string `json:"text"`
	Fix    string `json:"fix,omitempty"`
}
