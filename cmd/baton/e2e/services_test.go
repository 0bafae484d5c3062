package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/activities/sandbox"
	"baton/activities/tools/browser"
	"baton/activities/tools/tooltest"
	"baton/board"
)

// lastOfTask is a task's last model call so far, which holds the results of all its calls but one.
func (w *world) lastOfTask(task string) scripted.Request {
	w.t.Helper()
	requests := w.requests(task, "")
	require.NotEmpty(w.t, requests)
	return requests[len(requests)-1]
}

func TestMCPToolsGoOnlyToTheModesThatHaveThem(t *testing.T) {
	tracker := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, nil)
	sdk.AddTool(tracker, &sdk.Tool{Name: "get_issue"}, func(_ context.Context, _ *sdk.CallToolRequest, in struct{ ID int }) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprint("the text of ", in.ID)}}}, nil, nil
	})
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tracker }, nil))
	defer server.Close()
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(scripted.Call("tracker__get_issue", args{"ID": 7}), writeFile(r.Task, "text"), handoff("done"))
	})
	w.config(fmt.Sprintf("mcp: {tracker: {url: %q}, broken: {command: 'false'}}\nmodes: {coder: {mcp: ['*/*']}}", server.URL))
	w.ok("run", w.plan("tasks: [{id: a, title: A}, {id: b, title: B, mode: debugger}]"), "--id", "b", "--no-review")

	assert.Equal(t, "the text of 7", w.lastOfTask("a").Results()[0])
	assert.Contains(t, w.lastOfTask("b").Results()[0], "Denied.")
	assert.Contains(t, w.ok("logs", "b", "a"), "The MCP server broken is not offered")

	w.write(".baton/config.yaml", "mcp: {mine: {command: sh}}")
	assert.Contains(t, w.run("run", w.plan("tasks: [{id: a, title: A}]")).stderr, "a repository cannot set mcp")
}

func TestANewHostWaitsForAYesAcrossARestart(t *testing.T) {
	if sandboxKind() != sandbox.Bubblewrap {
		t.Skip("without bubblewrap these tests open the network, and nothing asks")
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>The manual</h1>") }))
	defer site.Close()
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(scripted.Call("web_fetch", args{"url": strings.Replace(site.URL, "127.0.0.1", "localhost", 1)}), handoff("done"))
	})
	w.config(fmt.Sprintf("sandbox: {hosts: [%q]}", site.Listener.Addr()))
	plan := w.plan("tasks: [{id: a, title: A, mode: architect}, {id: b, title: B, mode: architect, needs: [a]}]")
	w.run("run", plan, "--id", "b")
	assert.Equal(t, board.NeedsYou, cardOf(w.view("b"), "a").State)

	w.ok("approve", "b", "a", "--always")
	w.ok("resume", "b")
	assert.Contains(t, w.lastOfTask("a").Results()[0], "# The manual")
	assert.Contains(t, w.lastOfTask("b").Results()[0], "# The manual")

	w.config("sandbox: {network: 'off'}")
	w.ok("run", plan, "--id", "off")
	assert.NotContains(t, w.lastOfTask("a").Tools, "web_fetch")
}

func TestCodeIntelAndTheBrowserSeeTheWorkersEdits(t *testing.T) {
	_, noGopls := exec.LookPath("gopls")
	_, noChromium := browser.Config{}.Find()
	tooltest.Need(t, "gopls, Chromium or bubblewrap", noGopls == nil && noChromium == nil && sandboxKind() == sandbox.Bubblewrap)
	uses := scripted.Call("code_intel", args{"action": "references", "path": "a.go", "symbol": "A"})
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Mode == "coder" {
			return diligent(t.Context(), r)
		}
		return r.Step(uses, runCommand(`printf 'package a\nvar B = A\n' > b.go; echo '<h1>Hello</h1>' > index.html`), uses,
			scripted.Call("browser", args{"action": "open", "url": "index.html"}), scripted.Call("browser", args{"action": "screenshot"}), handoff("done"))
	})
	w.write("go.mod", "module a\n\ngo 1.21\n")
	w.write("a.go", "package a\nvar A = 1\n")
	w.commit()
	w.ok("run", w.plan("tasks: [{id: a, title: A, mode: build}, {id: c, title: C}]"), "--id", "b", "--no-review", "--check", "true")

	last := w.lastOfTask("a")
	assert.NotContains(t, last.Results()[0], "b.go")
	assert.Contains(t, last.Results()[2], "b.go:2: var B = A")
	assert.Contains(t, last.Results()[3], `heading "Hello"`)
	assert.Contains(t, string(last.Body), "data:image/png;base64,")
	assert.Less(t, len(w.requests("c", "coder")[0].Body), 11<<10, "a coder's first request")
}
