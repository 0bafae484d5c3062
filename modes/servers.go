package modes

import (
	"slices"
	"strings"
)

// Reaches reports whether any tool of an MCP server could be on offer, so that a server which is
// ruled out need not be started to list them.
func (g Gate) Reaches(server string) bool {
	g.Modes = slices.Clone(g.Modes)
	for i, m := range g.Modes {
		g.Modes[i].MCP = wholeServers(m.MCP)
	}
	added := g.MCP
	g.MCP = map[string][]string{}
	for mode, patterns := range added {
		g.MCP[mode] = wholeServers(patterns)
	}
	return g.Offers(server + "/*")
}

func wholeServers(patterns []string) (widened []string) {
	for _, pattern := range patterns {
		server, _, _ := strings.Cut(pattern, "/")
		widened = append(widened, server+"/*")
	}
	return widened
}
