package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"

	"baton/activities/sandbox"
)

// Config is `browser:` in the user's config.
type Config struct {
	Command string `yaml:"command"` // a name on PATH, or a full path
}

var programs = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
}

// Find returns Chromium's path, or says how to get it.
func (c Config) Find() (string, error) {
	candidates := programs
	if c.Command != "" {
		candidates = []string{c.Command}
	}
	for _, name := range candidates {
		// A snap brings a sandbox of its own, which cannot start inside another.
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) && !strings.HasPrefix(path, "/snap/") {
			return path, nil
		}
	}
	return "", errors.New(candidates[0] + " was not found; install Chromium or Chrome (not as a snap), or give its full path as browser.command")
}

var flags = strings.Fields(`--headless --remote-debugging-pipe --window-size=1280,900 --disable-gpu --disable-dev-shm-usage --disable-quic
	--no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-extensions --disable-breakpad
	--password-store=basic --use-mock-keychain --mute-audio`)

const serveFailed = "(The serve command failed with status "

// launch starts the app's server and Chromium in one sandbox, so that they share its loopback.
// Chromium takes its orders on descriptors 3 and 4, and the standard error is left to the server.
const launch = `serve=$1; shift
{ "$SHELL" -c "$serve" || echo "` + serveFailed + `$?.)"; } </dev/null >&2 &
"$@" --user-data-dir="$TMPDIR/profile" ${HTTP_PROXY:+"--proxy-server=$HTTP_PROXY" "--proxy-bypass-list=$NO_PROXY"} about:blank \
	3<&0 4>&1 </dev/null >"$TMPDIR/chromium.log" 2>&1 || { tail -n 5 "$TMPDIR/chromium.log" >&2; exit 1; }`

// chromium is a running browser with one tab, and the app's server beside it.
type chromium struct {
	process *sandbox.Running
	tab     context.Context
	cancel  context.CancelFunc
	events  *events
}

// start returns once the tab can be driven. The browser outlasts ctx.
func (b *Browser) start(ctx context.Context, serve string) (*chromium, error) {
	argv := slices.Concat([]string{"/bin/sh", "-c", launch, "sh", serve, b.Program}, flags)
	if b.Confined || os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox") // Chromium's own works neither inside another nor for root
	}
	process, err := b.Start(context.WithoutCancel(ctx), sandbox.Process{Argv: argv})
	if err != nil {
		return nil, err
	}
	c := &chromium{process: process, events: newEvents()}
	var allocator context.Context
	allocator, c.cancel = chromedp.NewAllocatorContext(context.Background(), pipe{process})
	c.tab, _ = chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	go func() { <-process.Done(); c.cancel() }()
	defer context.AfterFunc(ctx, c.cancel)()
	if err := c.events.watch(c.tab); err != nil {
		c.close()
		return nil, fmt.Errorf("start Chromium: %w\n%s", err, c.output())
	}
	return c, nil
}

// output is the end of what the app's server has written.
func (c *chromium) output() string {
	text := strings.TrimSpace(c.process.Stderr())
	return text[max(0, len(text)-2000):]
}

func (c *chromium) close() {
	c.process.Close()
	c.cancel()
}

// pipe hands chromedp a browser that is already running.
type pipe struct{ process *sandbox.Running }

func (p pipe) Allocate(ctx context.Context, options ...chromedp.BrowserOption) (*chromedp.Browser, error) {
	return chromedp.NewBrowserTransport(ctx, chromedp.NewPipeConn(p.process.Stdout, p.process.Stdin), options...)
}

func (pipe) Wait() {}
