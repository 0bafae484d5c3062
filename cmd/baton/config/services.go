package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"baton/activities/tools/browser"
	"baton/activities/tools/lsp"
	"baton/activities/tools/mcp"
	"baton/activities/tools/web"
)

// Services are the programs and servers that tools stand on. Only the user's own config can name one.
type Services struct {
	MCP             map[string]mcp.Server `yaml:"mcp"`
	Search          web.Search            `yaml:"search"`
	LanguageServers map[string]lsp.Server `yaml:"language_servers"`
	Browser         browser.Config        `yaml:"browser"`
}

func (s Services) check(d *document) error {
	return cmp.Or(checkEach(d, "mcp", s.MCP), d.blame("search", s.Search.Validate()), checkEach(d, "language_servers", s.LanguageServers))
}

func checkEach[S interface{ Validate(name string) error }](d *document, section string, servers map[string]S) error {
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if err := servers[name].Validate(name); err != nil {
			return d.blame(section+"."+name, fmt.Errorf("%s.%s: %w", section, name, err))
		}
	}
	return nil
}
