package browser

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/tools/tooltest"
	"baton/modes"
)

const form = `<!doctype html><title>Orders</title><link rel="icon" href="data:,"><h1>New order</h1>
<form action="/saved"><label>Name <input name="name" value="old"></label>
<label>Size <select name="size"><option>Small<option>Large</select></label>
<label><input type="checkbox" name="gift"> Gift</label><p hidden>Unseen</p></form>
<div style="height: 3000px"></div>
<button onclick="if (confirm('Sure?')) fetch('/saved?name=later').then(r => r.text()).then(t => { out.textContent = t; missing() })">Check</button>
<p id="out"></p><a href="#1">More</a> <a href="#2">More</a>`

// TestMain lets the test binary be the app's server.
func TestMain(m *testing.M) {
	address := os.Getenv("TEST_APP")
	if address == "" {
		os.Exit(m.Run())
	}
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, form) })
	http.HandleFunc("/saved", func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("saving", r.FormValue("name"))
		fmt.Fprint(w, "Saved ", r.URL.RawQuery)
	})
	panic(http.ListenAndServe(address, nil))
}

func newWorker(t *testing.T, gate modes.Gate, program string) (*tooltest.Worker, *Browser) {
	w := tooltest.New(t, gate)
	b := &Browser{Program: program, Workspace: w.Dir, Start: w.Start, Confined: true}
	t.Cleanup(b.Close)
	w.Add(b.Tool())
	return w, b
}

func withChromium(t *testing.T) (*tooltest.Worker, *Browser) {
	program, err := Config{}.Find()
	tooltest.Need(t, "Chromium", err == nil)
	return newWorker(t, tooltest.Gate(t, "build"), program)
}

// installApp puts the server in the workspace, and picks a free address for it.
func installApp(t *testing.T, w *tooltest.Worker) (address string) {
	self, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(self)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(w.Dir, "app"), program, 0o755))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestTryingAnApp(t *testing.T) {
	t.Parallel()
	w, b := withChromium(t)
	address := installApp(t, w)
	use := func(arguments string) string { return w.Use("browser", arguments).Text }

	page := use(fmt.Sprintf(`{"action": "open", "url": %q, "serve": "TEST_APP=%s ./app"}`, address, address))
	require.Contains(t, page, `heading "New order"`)
	assert.Contains(t, page, `textbox "Name" = "old"`)
	assert.NotContains(t, page, "Unseen")
	assert.Contains(t, use(`{"action": "click", "target": "More"}`), "Several elements")
	assert.Contains(t, use(`{"action": "click", "target": "Less"}`), "no element")

	page = use(`{"action": "click", "target": "check"}`)
	for _, part := range []string{"confirm dialog, accepted: Sure?", `"Saved name=later"`, "missing is not defined", "The server wrote:\nsaving later"} {
		assert.Contains(t, page, part)
	}
	gift := regexp.MustCompile(`(#\d+) checkbox`).FindStringSubmatch(page)[1]
	assert.Contains(t, use(`{"action": "click", "target": "`+gift+`"}`), `checkbox "Gift" checked`)
	use(`{"action": "type", "target": "Size", "text": "Large"}`)
	assert.Contains(t, use(`{"action": "type", "target": "Name", "text": "Zoë\n"}`), "Saved name=Zo%C3%AB&size=Large&gift=on")

	shot := w.Use("browser", `{"action": "screenshot"}`)
	require.Len(t, shot.Images, 1)
	picture, err := png.DecodeConfig(bytes.NewReader(shot.Images[0].Data))
	require.NoError(t, err)
	assert.Equal(t, 1280, picture.Width)

	b.running.process.Close()
	assert.Contains(t, use(`{"action": "read"}`), "The browser failed")
	assert.Contains(t, use(`{"action": "read"}`), "No page is open")
	assert.Equal(t, 1, w.Starts)
}

func TestAServerThatFailsAndAFile(t *testing.T) {
	t.Parallel()
	w, _ := withChromium(t)
	result := w.Use("browser", fmt.Sprintf(`{"action": "open", "url": %q, "serve": "echo no such script; exit 7"}`, installApp(t, w)))
	assert.True(t, result.Failed)
	assert.Regexp(t, `(?s)Nothing listens.*no such script.*status 7`, result.Text)

	w.Write("site/a page.html", form)
	assert.Contains(t, w.Use("browser", `{"action": "open", "url": "site/a page.html"}`).Text, "New order")
}

func TestABrowserThatCannotStart(t *testing.T) {
	t.Parallel()
	w, _ := newWorker(t, tooltest.Gate(t, "build"), "/no/such/chromium")
	assert.Regexp(t, `(?s)The browser failed.*/no/such/chromium`, w.Use("browser", `{"action": "open", "url": "a.html"}`).Text)
}

// The commands here are only judged: the worker has no way to start one.
func TestTheGateJudgesTheServeCommand(t *testing.T) {
	t.Parallel()
	open := func(gate modes.Gate, serve string) *tooltest.Worker {
		w, b := newWorker(t, gate, "")
		b.Start = nil
		assert.True(t, w.Use("browser", fmt.Sprintf(`{"action": "open", "url": "a.html", "serve": %q}`, serve)).Denied, serve)
		return w
	}
	build := tooltest.Gate(t, "build")
	assert.Empty(t, open(build, "sudo ./app").Asked)
	assert.Equal(t, "npm publish", open(build, "npm publish").Asked[0].Detail)
	open(tooltest.Gate(t, "architect"), "")
	build.Permissions = modes.Permissions{modes.RunCommand: modes.Off}
	open(build, "./app")
}
