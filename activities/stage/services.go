package stage

import (
	"context"
	"maps"
	"os"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/activities/tools/mcp"
	"baton/board"
)

// Services are the programs and servers of the user's that some tools stand on.
type Services struct {
	MCP       map[string]mcp.Server
	Directory *mcp.Directory
	// Getenv looks up the variables that these settings name.
	Getenv func(string) string
}

// addServices adds the tools that stand on a service, and returns what ends all that they start.
func (c *conversation) addServices(ctx context.Context, box *tools.Box, root *os.Root) (end func()) {
	servers := c.addMCP(ctx, box)
	return servers.Close
}

func (c *conversation) addMCP(ctx context.Context, box *tools.Box) *mcp.Client {
	services := c.machine.Services
	client := &mcp.Client{Directory: services.Directory, Servers: maps.Clone(services.MCP), Getenv: services.Getenv, Gate: c.gate, Project: c.a.Project, Start: c.start}
	maps.DeleteFunc(client.Servers, func(_ string, s mcp.Server) bool { return s.Sandbox && c.gate.Unsandboxed })
	offered, notes := client.Tools(ctx)
	box.Tools = append(box.Tools, offered...)
	for _, note := range notes {
		c.note(ctx, note)
	}
	return client
}

// note tells the reader of the transcript something, once.
func (c *conversation) note(ctx context.Context, text string) {
	if _, told := c.journal.Last(func(e board.Entry) bool { return e.Kind == board.EntryNote && e.Text == text }); !told && ctx.Err() == nil {
		_ = c.journal.Append(ctx, board.Entry{Kind: board.EntryNote, Text: text}) // the worker's next step meets the same error
	}
}

// start runs a long-lived program with the rights of the worker's commands, or read-only if it asks.
func (c *conversation) start(ctx context.Context, p sandbox.Process) (*sandbox.Running, error) {
	policy := c.policy()
	policy.SetEnv, policy.ReadOnly = p.Policy.SetEnv, policy.ReadOnly || p.Policy.ReadOnly
	p.Policy = policy
	return c.sandbox.Start(ctx, p)
}
