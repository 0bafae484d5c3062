package config

import (
	"fmt"
	"maps"
	"slices"

	"baton/activities/tools/mcp"
)

// Services are the programs and servers that tools stand on. Only the user's own config can name one.
type Services struct {
	MCP map[string]mcp.Server `yaml:"mcp"`
}

func (s Services) check(d *document) error {
	return checkEach(d, "mcp", s.MCP)
}

func checkEach[S interface{ Validate(name string) error }](d *document, section string, servers map[string]S) error {
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if err := servers[name].Validate(name); err != nil {
			return d.blame(section+"."+name, fmt.Errorf("%s.%s: %w", section, name, err))
		}
	}
	return nil
}
