package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/activities/llm"
	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

// maxOffered leaves room for the built-in tools under the 128 that some providers take.
const maxOffered = 96

// Client is one worker's use of the user's servers. The caller must Close it.
type Client struct {
	Directory *Directory
	Servers   map[string]Server
	Getenv    func(string) string
	Gate      modes.Gate
	// Project keeps apart the lists of servers that run from a workspace.
	Project string
	// Start runs a program in the worker's sandbox. Only the policy's SetEnv is filled in.
	Start func(context.Context, sandbox.Process) (*sandbox.Running, error)

	links []*link
}

// Tools returns the tools that the gate could allow, and notes for the user on any that are
// missing. A server that the gate rules out is not contacted.
func (c *Client) Tools(ctx context.Context) (all []tools.Tool, notes []string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Servers)), func(name string) bool { return !c.Gate.Reaches(name) })
	lists, errs := make([][]*sdk.Tool, len(names)), make([]error, len(names))
	c.links = make([]*link, len(names))
	var listing sync.WaitGroup
	for i, name := range names {
		listing.Go(func() { c.links[i], lists[i], errs[i] = c.open(ctx, name) })
	}
	listing.Wait()
	for i, l := range c.links {
		if errs[i] != nil {
			notes = append(notes, fmt.Sprintf("The MCP server %s is not offered: %s", l.name, l.secrets.Replace(errs[i].Error())))
		}
		for _, listed := range lists[i] {
			if tool, err := l.tool(listed); err == nil {
				all = append(all, tool)
			} else if c.Gate.Offers(tool.GateName) {
				notes = append(notes, fmt.Sprintf("The MCP tool %s is not offered: %v", tool.GateName, err))
			}
		}
	}
	offered := 0
	all = slices.DeleteFunc(all, func(t tools.Tool) bool {
		if c.Gate.Offers(t.GateName) {
			offered++
		}
		return offered > maxOffered
	})
	if offered > maxOffered {
		notes = append(notes, fmt.Sprintf("Only %d of %d MCP tools are offered; turn the others off under permissions.", maxOffered, offered))
	}
	return all, notes
}

func (c *Client) open(ctx context.Context, name string) (*link, []*sdk.Tool, error) {
	server, err := c.Servers[name].Expand(c.Getenv)
	l, scope := &link{name: name, server: server, secrets: c.Servers[name].redactor(c.Getenv), start: c.Start}, c.Project
	if err != nil {
		return l, nil, err
	}
	if !server.Sandbox {
		scope, l.start = "", func(ctx context.Context, p sandbox.Process) (*sandbox.Running, error) {
			return c.Directory.startOutside(ctx, name, p)
		}
	}
	listed, err := c.Directory.tools(ctx, scope, l)
	return l, listed, err
}

// Close ends every connection, and the servers that were started for them.
func (c *Client) Close() {
	var closing sync.WaitGroup
	for _, l := range c.links {
		closing.Go(l.close)
	}
	closing.Wait()
}

func (l *link) tool(listed *sdk.Tool) (tools.Tool, error) {
	schema, err := portable(listed.InputSchema)
	return tools.Tool{
		Tool:     llm.Tool{Name: modelName(l.name, listed.Name), Description: fmt.Sprintf("%.*s", maxDescription, cmp.Or(listed.Description, listed.Title, listed.Name)), Schema: schema},
		GateName: l.name + "/" + listed.Name,
		Bind: func(arguments string) (tools.Action, error) {
			var object map[string]json.RawMessage
			if json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(arguments), "{}")), &object) != nil || object == nil {
				return tools.Action{}, tools.Mistake("The arguments are not a JSON object. Call the tool again with one that fits its schema.")
			}
			return tools.Action{Effect: tools.Unrepeatable, Run: func(ctx context.Context, _ tools.Attempt) (board.Entry, error) {
				return l.call(ctx, &sdk.CallToolParams{Name: listed.Name, Arguments: object})
			}}, nil
		},
	}, err
}

// call fails only if ctx ends: trouble with a server is a result, so that the board goes on.
func (l *link) call(ctx context.Context, params *sdk.CallToolParams) (board.Entry, error) {
	var result *sdk.CallToolResult
	sent := false
	err := l.use(ctx, l.server.timeout(), func(ctx context.Context) (err error) {
		sent = true
		result, err = l.session.CallTool(ctx, params)
		return err
	})
	entry := board.Entry{Failed: true}
	switch {
	case err == nil:
		entry = entryOf(result)
	case ctx.Err() != nil:
		return entry, ctx.Err()
	case !sent:
		entry.Text = fmt.Sprintf("The MCP server %s is not available: %v\nNothing was done. Go on without it, or say that it blocks you.", l.name, err)
	case refused(err):
		entry.Text = fmt.Sprintf("The MCP server %s refused the call: %v", l.name, err)
	default:
		entry.Text = fmt.Sprintf("The MCP server %s failed: %v\nThe call's outcome is unknown: check before you repeat it. The next call connects afresh.", l.name, err)
	}
	entry.Text = l.secrets.Replace(entry.Text)
	return entry, nil
}

// refused reports whether the server itself turned a request down. The SDK gives failures of the
// connection codes too, from the range that JSON-RPC leaves to implementations.
func refused(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code > -32000 || answer.Code < -32099)
}
