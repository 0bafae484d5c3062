package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/activities/llm"
)

const serverName = "baton"

// door is the MCP server of one agent's process. It runs nothing: it hands each call to the session.
type door struct {
	address string
	calls   chan *call
	server  *mcp.Server
}

// call is one that an agent is waiting on.
type call struct {
	llm.Call
	result chan *mcp.CallToolResult
	wanted context.Context // ends if the agent stops waiting
}

// openDoor serves tools, until ctx ends, to whoever can read the ticket file.
func openDoor(ctx context.Context, tools []llm.Tool, ticket string) (*door, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	d := &door{listener.Addr().String(), make(chan *call), mcp.NewServer(&mcp.Implementation{Name: serverName, Version: "1"}, nil)}
	for _, t := range tools {
		d.offer(ctx, t)
	}
	password := rand.Text()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go d.serve(ctx, conn, password)
		}
	}()
	return d, os.WriteFile(ticket, []byte(d.address+" "+password), 0o600)
}

// offer leaves out a tool that the SDK panics at: a schema may come from the user's MCP server.
func (d *door) offer(ctx context.Context, t llm.Tool) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Warn("a tool is not offered to an outside agent", "tool", t.Name, "error", fault)
		}
	}()
	tool := &mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema}
	d.server.AddTool(tool, func(wanted context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		wanted, cancel := context.WithCancel(wanted)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return d.pass(wanted, r.Params)
	})
}

func (d *door) serve(ctx context.Context, conn net.Conn, password string) {
	defer conn.Close()
	given := make([]byte, len(password))
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadFull(conn, given); err != nil || subtle.ConstantTimeCompare(given, []byte(password)) != 1 {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	_ = d.server.Run(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}) // the session sees for itself that an agent has gone
}

func (d *door) pass(wanted context.Context, p *mcp.CallToolParamsRaw) (*mcp.CallToolResult, error) {
	c := &call{llm.Call{ID: rand.Text(), Name: p.Name, Arguments: cmp.Or(string(p.Arguments), "{}")}, make(chan *mcp.CallToolResult, 1), wanted}
	for queue := d.calls; ; {
		select {
		case queue <- c:
			queue = nil
		case result := <-c.result:
			return result, nil
		case <-wanted.Done():
			return nil, wanted.Err()
		}
	}
}

func (c *call) answer(m llm.Message) {
	result := &mcp.CallToolResult{IsError: m.IsError, Content: []mcp.Content{&mcp.TextContent{Text: m.Text}}}
	for _, image := range m.Images {
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	c.result <- result
}
