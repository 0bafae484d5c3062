package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	acp "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
)

const asSmallAgent = "--small-agent"

func init() {
	if len(os.Args) == 2 && os.Args[1] == asSmallAgent {
		a := &smallAgent{ready: make(chan struct{}), cancel: func() {}}
		a.conn = acp.NewConnection(a.handle, os.Stdout, os.Stdin)
		close(a.ready)
		<-a.conn.Done()
		os.Exit(0)
	}
}

// smallAgent speaks ACP, and does what the model at SMALL_BASE_URL says. Beside the tools that
// it is given it has `shell`, which asks permission, and `crash`.
type smallAgent struct {
	conn    *acp.Connection
	ready   chan struct{}
	cancel  context.CancelFunc
	tools   *mcp.ClientSession
	id      acp.SessionId
	history []llm.Message
}

func (a *smallAgent) handle(ctx context.Context, method string, params json.RawMessage) (result any, _ *acp.RequestError) {
	<-a.ready
	var request struct {
		SessionID  acp.SessionId
		McpServers []acp.McpServerStdio
		Prompt     []acp.ContentBlock
	}
	err := json.Unmarshal(params, &request)
	switch method {
	case acp.AgentMethodInitialize:
		result = acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber, AgentCapabilities: acp.AgentCapabilities{LoadSession: true}}
	case acp.AgentMethodSessionNew:
		a.id = acp.SessionId(rand.Text())
		result, err = acp.NewSessionResponse{SessionId: a.id}, a.connect(request.McpServers[0])
	case acp.AgentMethodSessionLoad:
		a.id = request.SessionID
		result, err = acp.LoadSessionResponse{}, errors.Join(a.load(ctx), a.connect(request.McpServers[0]))
	case acp.AgentMethodSessionPrompt:
		result, err = a.prompt(ctx, request.Prompt[0].Text.Text)
	case acp.AgentMethodSessionCancel:
		a.cancel()
	}
	if err != nil {
		return nil, acp.NewInternalError(err.Error())
	}
	return result, nil
}

func (a *smallAgent) connect(server acp.McpServerStdio) (err error) {
	transport := &mcp.CommandTransport{Command: exec.Command(server.Command, server.Args...)}
	a.tools, err = mcp.NewClient(&mcp.Implementation{Name: "small"}, nil).Connect(context.Background(), transport, nil)
	return err
}

func (a *smallAgent) file() string { return filepath.Join(os.Getenv("HOME"), string(a.id)) }

func (a *smallAgent) remember(m llm.Message) {
	a.history = append(a.history, m)
	data, _ := json.Marshal(a.history)
	_ = os.WriteFile(a.file(), data, 0o600) // then the session cannot be loaded, and a test says so
}

func (a *smallAgent) load(ctx context.Context) error {
	data, err := os.ReadFile(a.file())
	err = errors.Join(err, json.Unmarshal(data, &a.history))
	for _, m := range a.history {
		for _, c := range m.Calls {
			a.tell(ctx, acp.StartToolCall(acp.ToolCallId(c.ID), c.Name))
		}
	}
	return err
}

func (a *smallAgent) tell(ctx context.Context, update acp.SessionUpdate) {
	_ = a.conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: a.id, Update: update})
}

func (a *smallAgent) prompt(ctx context.Context, text string) (response acp.PromptResponse, err error) {
	ctx, a.cancel = context.WithCancel(ctx)
	a.remember(llm.Message{Role: llm.User, Text: text})
	response = acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &acp.Usage{}}
	for more := true; more && err == nil; {
		more, err = a.step(ctx, response.Usage)
	}
	if ctx.Err() != nil {
		response.StopReason, err = acp.StopReasonCancelled, nil
	}
	return response, err
}

func (a *smallAgent) step(ctx context.Context, usage *acp.Usage) (more bool, err error) {
	reply, err := a.think(ctx)
	if err != nil {
		return false, err
	}
	usage.OutputTokens += reply.Usage.Output
	usage.TotalTokens += reply.Usage.Tokens()
	a.tell(ctx, acp.UpdateAgentMessageText(reply.Text))
	a.remember(llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls})
	for _, c := range reply.Calls {
		text, err := a.call(ctx, c)
		if err != nil {
			return false, err
		}
		a.remember(llm.Message{Role: llm.ToolResult, Text: text})
	}
	return len(reply.Calls) > 0, nil
}

func (a *smallAgent) think(ctx context.Context) (reply scripted.Reply, err error) {
	var tools []args
	for tool, err := range a.tools.Tools(ctx, nil) {
		if err != nil {
			return reply, err
		}
		tools = append(tools, args{"name": "baton_" + tool.Name})
	}
	body, _ := json.Marshal(args{"tools": tools, "history": a.history})
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("SMALL_BASE_URL")+"/small", bytes.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if body, _ = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return reply, errors.New(response.Status + ": " + string(body))
	}
	return reply, json.Unmarshal(body, &reply)
}

func (a *smallAgent) call(ctx context.Context, c llm.Call) (string, error) {
	if c.Name == "crash" {
		os.Stderr.WriteString("out of memory\n")
		os.Exit(3)
	}
	a.tell(ctx, acp.StartToolCall(acp.ToolCallId(c.ID), c.Name))
	answer, err := acp.SendRequest[acp.RequestPermissionResponse](a.conn, ctx, acp.ClientMethodSessionRequestPermission, acp.RequestPermissionRequest{
		SessionId: a.id, ToolCall: acp.ToolCallUpdate{ToolCallId: acp.ToolCallId(c.ID)},
		Options: []acp.PermissionOption{{OptionId: "yes", Kind: acp.PermissionOptionKindAllowOnce}, {OptionId: "no", Kind: acp.PermissionOptionKindRejectOnce}},
	})
	name, batons := strings.CutPrefix(c.Name, "baton_")
	switch {
	case err != nil || answer.Outcome.Selected.OptionId == "no":
		return "Permission was refused.", err
	case !batons:
		return "Its own tool ran: " + name, nil
	}
	result, err := a.tools.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(c.Arguments)})
	if err != nil {
		return "", err
	}
	return result.Content[0].(*mcp.TextContent).Text, nil
}
