package ui

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"baton/board"
	"baton/modes"
)

func (s *Server) machinePages() {
	s.page("/modes", func(c echo.Context) (page, error) {
		all, err := s.Hub.Modes(c.Request().Context(), c.QueryParam("repo"))
		return page{title: "Modes", section: "/modes", body: modesPage(all, c.QueryParam("repo"))}, err
	})
	s.page("/settings", func(c echo.Context) (page, error) {
		settings, err := s.Machine.Settings(c.Request().Context())
		health, sick := s.Machine.Doctor(c.Request().Context())
		return page{title: "Settings", section: "/settings", body: settingsPage(settings, health)}, errors.Join(err, sick)
	})
	s.part("/settings/storage", func(c echo.Context) (templ.Component, error) {
		leftovers, err := s.Hub.Clean(c.Request().Context(), board.CleanRequest{})
		return storage(leftovers), err
	})
}

// permissionKeys are the groups, and whatever else the user's config sets.
func permissionKeys(set modes.Permissions) []string {
	var keys []string
	for _, g := range modes.AllGroups() {
		keys = append(keys, string(g))
	}
	for _, key := range slices.Sorted(maps.Keys(set)) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func permissionOf(set modes.Permissions, key string) string {
	return strings.ToLower(strings.TrimSpace(string(set[key])))
}

// toolGroup is some rows of the tool matrix.
type toolGroup struct {
	name  string
	tools []string
}

func toolGroups() []toolGroup {
	var groups []toolGroup
	rest := modes.AllTools()
	for _, g := range modes.AllGroups() {
		if tools := g.Tools(); len(tools) > 0 {
			groups = append(groups, toolGroup{string(g), tools})
			rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(tools, name) })
		}
	}
	return append(groups, toolGroup{"other", rest})
}
