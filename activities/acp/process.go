package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/activities/sandbox"
)

// process is an agent's program, with one session open.
type process struct {
	*sandbox.Running
	ear
	door *door
	conn *sdk.Connection
	lock lock
	kill context.CancelFunc
	can  sdk.AgentCapabilities
	id   sdk.SessionId

	turn    chan ending // nil unless a prompt is under way
	waiting *call
}

// ending is how a prompt's turn ended.
type ending struct {
	sdk.PromptResponse
	err error
}

// launch starts the agent in the sandbox. It outlives ctx, so that it can be stopped in good order.
func (s *Session) launch(ctx context.Context, tools []llm.Tool) (_ *process, err error) {
	p := &process{ear: ear{tools: tools, stir: make(chan struct{}, 1), ours: map[sdk.ToolCallId]bool{}}}
	ctx, p.kill = context.WithCancel(context.WithoutCancel(ctx))
	if s.Agent.lock != nil {
		p.lock = s.Agent.lock(s.Agent, s.folder())
	}
	if err = s.folder().furnish(s.Agent, p.lock.files); err == nil {
		p.door, err = openDoor(ctx, tools, s.folder().ticket())
	}
	if err == nil {
		p.Running, err = s.Sandbox.Start(ctx, sandbox.Process{
			Argv: slices.Concat(s.Agent.command, p.lock.args), Policy: s.policy(p.lock), Loopback: []string{p.door.address},
		})
	}
	if err != nil {
		p.kill()
		return nil, err
	}
	p.conn = sdk.NewConnection(p.handle, p.Stdin, p.Stdout)
	p.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would log whatever the agent prints
	return p, nil
}

// policy has no workspace, and none of what the user's config gives to commands.
func (s *Session) policy(l lock) sandbox.Policy {
	a, f := s.Agent, s.folder()
	policy := sandbox.Policy{
		Workspace: f.desk(), ReadOnly: true, Caches: f.state(), Read: []string{f.ticket(), self()}, Write: a.shared(), Hidden: s.Hidden,
		Config: sandbox.Config{Hosts: a.hosts},
	}
	if s.OpenNetwork {
		// It then has the user's proxy, which must not get what the agent's parts say to each other.
		direct := strings.Trim(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",localhost,127.0.0.1,::1", ",")
		policy.Config.Network, policy.SetEnv = sandbox.NetworkOpen, []string{"NO_PROXY=" + direct, "no_proxy=" + direct}
	}
	for _, name := range slices.Sorted(maps.Keys(a.values)) {
		policy.SetEnv = append(policy.SetEnv, name+"="+a.values[name])
	}
	policy.SetEnv = append(policy.SetEnv, l.env...)
	return policy
}

func self() string {
	path, _ := os.Executable() // the sandbox refuses an empty path
	return path
}

// open loads a session, or makes one if there is none to load. It returns how many of Baton's
// calls the agent remembers.
func (p *process) open(ctx context.Context, f folder, id sdk.SessionId, system string) (remembered int, err error) {
	hello, err := sdk.SendRequest[sdk.InitializeResponse](p.conn, ctx, sdk.AgentMethodInitialize,
		sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: serverName, Version: "1"}})
	if p.can = hello.AgentCapabilities; err != nil {
		return 0, err
	} else if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return 0, fmt.Errorf("it speaks version %d of ACP, and Baton speaks version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	r := sdk.NewSessionRequest{Cwd: f.desk(), Meta: p.lock.meta, McpServers: []sdk.McpServer{}}
	if !p.lock.namesServer {
		r.McpServers = []sdk.McpServer{{Stdio: &sdk.McpServerStdio{Name: serverName, Command: self(), Args: f.bridge(), Env: []sdk.EnvVariable{}}}}
	}
	if p.takesSystem() {
		r.SystemPrompt = &sdk.SystemPrompt{Mode: "append", Content: []sdk.ContentBlock{sdk.TextBlock(system)}}
	}
	if id != "" && p.can.LoadSession {
		err = p.conn.SendRequestNoResult(ctx, sdk.AgentMethodSessionLoad,
			sdk.LoadSessionRequest{SessionId: id, Cwd: r.Cwd, Meta: r.Meta, McpServers: r.McpServers, SystemPrompt: r.SystemPrompt})
		if replay := p.take(); err == nil {
			p.id = id
			return replay.calls, nil
		}
	}
	created, err := sdk.SendRequest[sdk.NewSessionResponse](p.conn, ctx, sdk.AgentMethodSessionNew, r)
	if p.id = created.SessionId; err == nil && p.can.SessionCapabilities.Title != nil { // or it pays a model for one
		_ = p.conn.SendRequestNoResult(ctx, sdk.AgentMethodSessionSetTitle, sdk.UnstableSetSessionTitleRequest{SessionId: p.id, Title: "A Baton stage"})
	}
	return 0, err
}

func (p *process) takesSystem() bool { return p.can.SessionCapabilities.SystemPrompt != nil }

// prompt begins a turn. Its end arrives on p.turn.
func (p *process) prompt(text string) {
	turn := make(chan ending, 1)
	p.turn, p.waiting = turn, nil
	p.turnOver()
	go func() {
		response, err := sdk.SendRequest[sdk.PromptResponse](p.conn, context.Background(), sdk.AgentMethodSessionPrompt,
			sdk.PromptRequest{SessionId: p.id, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
		turn <- ending{response, err}
	}()
}

// grace is how long an agent has to end a turn that is cancelled, or to exit.
const grace = 5 * time.Second

// interrupt cancels the turn, and reports whether the agent ended it.
func (p *process) interrupt() (ending, bool) {
	go func() { // it blocks if the agent has stopped reading
		_ = p.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: p.id})
	}()
	defer func() { p.turn, p.waiting = nil, nil }()
	select {
	case end := <-p.turn:
		return end, true
	case <-time.After(grace):
		return ending{}, false
	}
}

// explain puts the way that the program exited in place of a broken connection.
func (p *process) explain(err error) error {
	select {
	case <-p.conn.Done():
	default:
		return err
	}
	select {
	case <-p.Done():
		if exit, ok := errors.AsType[*sandbox.ExitError](p.Wait()); ok {
			return &exited{exit.Code, exit.Stderr}
		}
		return &exited{0, p.Stderr()}
	case <-time.After(grace):
		return err
	}
}
