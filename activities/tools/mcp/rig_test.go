package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"baton/activities/tools"
	"baton/activities/tools/tooltest"
	"baton/modes"
)

const png = "\x89PNG\r\n\x1a\nthe rest of a picture"

// TestMain lets the test binary be a server on stdio, or a program that is a poor one.
func TestMain(m *testing.M) {
	switch os.Getenv("TEST_SERVER") {
	case "":
		os.Setenv("ANTHROPIC_API_KEY", "the-provider-key")
		os.Exit(m.Run())
	case "broken":
		os.Stderr.WriteString("no database at that address")
		os.Exit(3)
	case "mute":
		_ = sdk.NewServer(&sdk.Implementation{Name: "mute"}, nil).Run(context.Background(), &sdk.IOTransport{Reader: os.Stdin, Writer: os.Stderr})
	default:
		_ = newServer().Run(context.Background(), &sdk.StdioTransport{})
	}
}

func newServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	add := func(name string, run func(context.Context, string) (*sdk.CallToolResult, error)) {
		tool := &sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return run(ctx, string(r.Params.Arguments))
		})
	}
	say := func(text string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
	}
	add("echo", func(_ context.Context, arguments string) (*sdk.CallToolResult, error) { return say(arguments), nil })
	add("refuse", func(context.Context, string) (*sdk.CallToolResult, error) { return nil, errors.New("not today") })
	add("die", func(context.Context, string) (*sdk.CallToolResult, error) { panic("out of luck") })
	add("hang", func(ctx context.Context, _ string) (*sdk.CallToolResult, error) { <-ctx.Done(); return nil, ctx.Err() })
	add("flood", func(context.Context, string) (*sdk.CallToolResult, error) {
		return say(strings.Repeat("x", maxMessage+1)), nil
	})
	add("where", func(context.Context, string) (*sdk.CallToolResult, error) {
		dir, err := os.Getwd()
		return say("in " + dir + "\n" + strings.Join(os.Environ(), "\n")), err
	})
	add("files.picture", func(context.Context, string) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/jpeg", Data: []byte(png)}, &sdk.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg/>")},
		}}, nil
	})
	return server
}

func program(t *testing.T, kind string) Server {
	self, err := os.Executable()
	require.NoError(t, err)
	return Server{Command: self, Env: map[string]string{"TEST_SERVER": kind}}
}

type rig struct {
	*tooltest.Worker
	client *Client
	notes  []string
}

// newRig is a worker with one server, named test.
func newRig(t *testing.T, directory *Directory, gate modes.Gate, server Server) *rig {
	r := &rig{Worker: tooltest.New(t, gate)}
	getenv := func(name string) string { return map[string]string{"TRACKER_TOKEN": "a-token-of-the-user"}[name] }
	r.client = &Client{Directory: directory, Servers: map[string]Server{"test": server}, Getenv: getenv, Gate: gate, Start: r.Start}
	t.Cleanup(r.client.Close)
	var offered []tools.Tool
	offered, r.notes = r.client.Tools(t.Context())
	r.Add(offered...)
	return r
}

func builder(t *testing.T, server Server) *rig {
	return newRig(t, NewDirectory(t.TempDir()), tooltest.Gate(t, "build"), server)
}
