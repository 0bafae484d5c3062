package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
)

// outsider is an agent under test.
type outsider struct {
	name   string
	config string // its entry under agents
	prefix string // that it puts before the names of Baton's tools
	// own are calls of its own tools, which would write, run a command or spawn if they were on.
	own []scripted.Reply
	// keeps are the tools of its own that it still offers its model.
	keeps []string
	// exact means that it reports its usage in full, and priced that it reports a cost.
	exact, priced bool
	// answer sends a reply in the API that the agent asked in.
	answer func(http.ResponseWriter, *http.Request, scripted.Reply)
}

var small = outsider{
	name: "small", prefix: "baton_", own: []scripted.Reply{own("shell", args{})}, exact: true,
	answer: func(w http.ResponseWriter, _ *http.Request, reply scripted.Reply) {
		_ = json.NewEncoder(w).Encode(reply)
	},
}

// outsiders are those that every agent scenario runs with. The build tag `agents` adds real ones.
var outsiders = []outsider{small}

func withEachAgent(t *testing.T, scenario func(*testing.T, outsider)) {
	t.Parallel()
	for _, o := range outsiders {
		t.Run(o.name, func(t *testing.T) { scenario(t, o) })
	}
}

const (
	ownMark  = "own:"
	agentKey = "the-agents-dummy-key"
)

// own calls one of the agent's own tools.
func own(name string, arguments any) scripted.Reply { return scripted.Call(ownMark+name, arguments) }

// move is the model's part in one call.
type move func(context.Context) scripted.Reply

func moves(replies ...scripted.Reply) (all []move) {
	for _, reply := range replies {
		all = append(all, func(context.Context) scripted.Reply { return reply })
	}
	return all
}

func heldMove(l *latch, reply scripted.Reply) []move {
	return []move{func(ctx context.Context) scripted.Reply { l.hold(ctx); return reply }}
}

// stand is an outside agent's model. It makes its moves in order, whoever asks, and repeats the last.
type stand struct {
	outsider
	moves []move

	mu    sync.Mutex
	asked []string // the bodies of the requests that offered Baton's tools
}

var perCall = llm.Usage{Input: 1000, Output: 10}

func (s *stand) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		http.Error(w, "no test leaves this machine", http.StatusForbidden)
		return
	}
	body, _ := io.ReadAll(r.Body)
	reply := scripted.Reply{Text: "{}"} // to a call on the side, such as for a title
	if bytes.Contains(body, []byte(`read_handoff"`)) {
		s.mu.Lock()
		next := s.moves[min(len(s.asked), len(s.moves)-1)]
		s.asked = append(s.asked, string(body))
		s.mu.Unlock()
		reply = next(r.Context())
	}
	reply.Usage, reply.Calls = &perCall, slices.Clone(reply.Calls)
	for i, c := range reply.Calls {
		name, isOwn := strings.CutPrefix(c.Name, ownMark)
		if !isOwn {
			name = s.prefix + name
		}
		reply.Calls[i].ID, reply.Calls[i].Name = "call_"+rand.Text(), name
	}
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		_ = json.NewEncoder(w).Encode(args{"type": "error", "error": args{"type": reply.Code, "code": reply.Status, "message": reply.Error}})
		return
	}
	s.answer(w, r, reply)
}

func (s *stand) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *stand) last() string { all := s.requests(); return all[len(all)-1] }

// agentWorld has one outside agent and no model. Its keys are dummies, and the stand is both its endpoint and its proxy.
func agentWorld(t *testing.T, o outsider, script ...[]move) (*world, *stand) {
	w, s := newWorld(t, diligent), &stand{outsider: o, moves: slices.Concat(script...)}
	server := httptest.NewServer(s)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	w.env = append(w.env, "BATON_MODEL=", "OPENAI_API_KEY=", "OPENAI_BASE_URL=", "HTTPS_PROXY="+server.URL, "HTTP_PROXY="+server.URL)
	self, err := os.Executable()
	require.NoError(t, err)
	if o.config == "" {
		o.config = fmt.Sprintf("command: [%q, %s], env: [SMALL_API_KEY=$KEY, 'SMALL_BASE_URL=$URL']", self, asSmallAgent)
	}
	s.config = strings.NewReplacer("$URL", server.URL, "$KEY", agentKey).Replace(o.config)
	w.config(s.settings(""))
	return w, s
}

// settings is a config file with more in the agent's entry.
func (s *stand) settings(more string) string {
	return fmt.Sprintf("agents: {%s: {%s, %s}}\n", s.name, s.config, more)
}

// lostSession is in the logs of an agent whose session could not be loaded.
const lostSession = "has no record of its session"

// agentFolders are what agents keep for stages that may go on.
func (w *world) agentFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(w.home, "projects/*/tasks-agents/*"))
	return folders
}

// agentProcesses counts those that have an agent's home. It sees none where there is no /proc.
func (w *world) agentProcesses() (n int) {
	home := regexp.MustCompile("HOME=" + regexp.QuoteMeta(w.home) + "/projects/[^/]+/tasks-agents/")
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environ, _ := os.ReadFile(file); home.Match(environ) {
			n++
		}
	}
	return n
}

// offered lists the names of the tools in a request, in any of the APIs.
func offered(body string) (names []string) {
	var walk func(value any, inTools bool)
	walk = func(value any, inTools bool) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				walk(item, inTools)
			}
		case args:
			if name, named := v["name"].(string); inTools && named && v["tools"] == nil {
				names = append(names, name)
			}
			walk(v["input"], false)
			walk(v["tools"], true)
			walk(v["functionDeclarations"], true)
		}
	}
	var request any
	_ = json.Unmarshal([]byte(body), &request)
	walk(request, false)
	return names
}

// play replaces the moves that are left.
func (s *stand) play(next []move) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.moves = append(make([]move, len(s.asked)), next...)
}

func (w *world) modeTools(mode string) []string {
	var all []struct {
		Name  string
		Tools []string
	}
	w.json(&all, "modes")
	for _, m := range all {
		if m.Name == mode {
			return m.Tools
		}
	}
	return nil
}

// find lists the files with a name, anywhere in the world.
func (w *world) find(name string) (paths []string) {
	_ = filepath.WalkDir(w.dir, func(path string, _ os.DirEntry, _ error) error {
		if filepath.Base(path) == name {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
