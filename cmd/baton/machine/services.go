package machine

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"

	"baton/activities/tools/mcp"
	"baton/cmd/baton/config"
	"baton/ui"
)

// checkServices says which of the tools that stand on a service are offered. It starts none.
func (m Machine) checkServices(u config.User) (checks []ui.Diagnosis) {
	for _, name := range slices.Sorted(maps.Keys(u.Services.MCP)) {
		checks = append(checks, m.checkMCP(name, u.Services.MCP[name]))
	}
	return checks
}

func (m Machine) checkMCP(name string, server mcp.Server) ui.Diagnosis {
	server, err := server.Expand(m.Config.Getenv)
	_, missing := exec.LookPath(server.Command)
	switch {
	case err != nil:
		return trouble("mcp", Warn, fmt.Errorf("%s: %w", name, err))
	case server.URL != "":
		return found("mcp", "%s, over HTTP (not contacted)", name)
	case server.Sandbox:
		return found("mcp", "%s, runs %s in each worker's sandbox (not started)", name, server.Command)
	case missing != nil:
		return trouble("mcp", Warn, fmt.Errorf("%s: %s was not found; install it, or give its full path as mcp.%s.command", name, server.Command, name))
	}
	return found("mcp", "%s, runs %s with your rights (not started)", name, server.Command)
}
