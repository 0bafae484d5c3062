package stage

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/activities/tools/browser"
	"baton/activities/tools/lsp"
	"baton/activities/tools/mcp"
	"baton/activities/tools/web"
	"baton/board"
	"baton/modes"
)

// Services are the programs and servers of the user's that some tools stand on.
type Services struct {
	MCP             map[string]mcp.Server
	Directory       *mcp.Directory
	Search          web.Search
	LanguageServers map[string]lsp.Server
	Browser         browser.Config
	// Getenv looks up the variables that these settings name.
	Getenv func(string) string
}

// serviced is a conversation whose box is being given the tools that stand on a service.
type serviced struct {
	*conversation
	Services
	box    *tools.Box
	writes atomic.Bool // a program was started that can change the workspace
}

// addServices adds the tools that stand on a service, and returns what ends all that they start.
func (c *conversation) addServices(ctx context.Context, box *tools.Box, root *os.Root) (end func()) {
	s := &serviced{conversation: c, box: box, Services: c.machine.Services}
	s.addWeb()
	intel, page, servers := s.addCodeIntel(root), s.addBrowser(), s.addMCP(ctx)
	return func() {
		intel.Close()
		page.Close()
		servers.Close()
		c.touched = c.touched || s.writes.Load() // they may have written since the last snapshot
	}
}

func (c *serviced) addWeb() {
	if c.machine.Sandbox.Network == sandbox.NetworkOff {
		return
	}
	c.box.Tools = append(c.box.Tools, (&web.Fetcher{Config: c.machine.Sandbox, Ask: c.ask}).Tool())
	if c.Search.Missing(c.Getenv) == nil {
		c.box.Tools = append(c.box.Tools, c.Search.Tool(c.Getenv))
	}
}

// mayStart withholds a tool that runs the repository's code where every command must ask first.
func (c *serviced) mayStart(tool string) bool { return c.gate.Offers(tool) && !c.gate.Unsandboxed }

func (c *serviced) addCodeIntel(root *os.Root) *lsp.Intel {
	seen := c.work.Head
	intel := &lsp.Intel{Files: tools.Files{Root: root}, Start: c.start, Changed: func(ctx context.Context) (files []string, err error) {
		changes, err := c.repo.Changes(ctx, seen, c.work.Head)
		for _, change := range changes {
			if files = append(files, change.Path); change.OldPath != "" {
				files = append(files, change.OldPath)
			}
		}
		seen = c.work.Head
		return files, err
	}}
	if intel.Servers, _ = lsp.Find(c.LanguageServers); len(intel.Servers) > 0 && c.mayStart(modes.CodeIntel) {
		c.box.Tools = append(c.box.Tools, intel.Tool())
	}
	return intel
}

func (c *serviced) addBrowser() *browser.Browser {
	page := &browser.Browser{Workspace: c.space.Dir, Start: c.start, Confined: c.sandbox.Kind() != sandbox.None}
	if !c.mayStart(modes.Browser) {
		return page
	}
	if program, err := c.Browser.Find(); err == nil {
		page.Program, c.box.Tools = program, append(c.box.Tools, page.Tool())
	}
	return page
}

func (c *serviced) addMCP(ctx context.Context) *mcp.Client {
	client := &mcp.Client{Directory: c.Directory, Servers: maps.Clone(c.MCP), Getenv: c.Getenv, Gate: c.gate, Project: c.a.Project, Start: c.start}
	maps.DeleteFunc(client.Servers, func(_ string, s mcp.Server) bool { return s.Sandbox && c.gate.Unsandboxed })
	for _, s := range c.MCP { // without its own /proc, a command can read a server's arguments
		c.box.Secrets = append(slices.Clip(c.box.Secrets), s.Secrets(c.Getenv)...)
	}
	offered, notes := client.Tools(ctx)
	c.box.Tools = append(c.box.Tools, offered...)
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
func (c *serviced) start(ctx context.Context, p sandbox.Process) (*sandbox.Running, error) {
	policy := c.policy()
	policy.SetEnv, policy.ReadOnly = p.Policy.SetEnv, policy.ReadOnly || p.Policy.ReadOnly
	if p.Policy = policy; !policy.ReadOnly {
		c.writes.Store(true)
	}
	return c.sandbox.Start(ctx, p)
}
