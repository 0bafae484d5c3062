// Package browser lets a worker try the app that it is building, in a Chromium that runs in its sandbox.
package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
	"baton/modes"
)

const (
	openTimeout = 2 * time.Minute // a server may have to be compiled first
	timeout     = 30 * time.Second
	maxTyped    = 2000
)

// Browser is one worker's browser, started by its first open. The caller must Close it.
type Browser struct {
	Program   string // from Config.Find
	Workspace string
	// Start runs a program with the rights of the worker's commands.
	Start    func(context.Context, sandbox.Process) (*sandbox.Running, error)
	Confined bool // Start has a sandbox

	running *chromium
	told    string // the server's output as last shown
}

type arguments struct {
	Action string `json:"action" jsonschema:"open, click, type, read or screenshot"`
	URL    string `json:"url,omitempty" jsonschema:"To open: an address, or a file's path"`
	Serve  string `json:"serve,omitempty" jsonschema:"With open: the shell command that runs the app's server. It stays up for later calls; give it again to restart it"`
	Target string `json:"target,omitempty" jsonschema:"To click or type in: an element's #number or name"`
	Text   string `json:"text,omitempty" jsonschema:"To type in place of the field's text; a newline presses Enter"`
	Offset int    `json:"offset,omitempty" jsonschema:"To read on in a long page"`
}

// Tool is browser. The gate judges a serve command as it does run_command.
func (b *Browser) Tool() tools.Tool {
	const description = "Try the app that you are building in Chromium, inside the sandbox. Each call returns the page's outline or picture, and its console."
	return tools.Define(modes.Browser, description, func(args arguments) (tools.Action, error) {
		return tools.Action{Call: modes.Call{Command: args.Serve}, Effect: tools.Unrepeatable, Run: func(ctx context.Context, _ tools.Attempt) (board.Entry, error) {
			return b.run(ctx, args)
		}}, args.check()
	})
}

func (a arguments) check() error {
	switch opens, acts := a.Action == "open", a.Action == "click" || a.Action == "type"; {
	case !opens && !acts && a.Action != "read" && a.Action != "screenshot":
		return tools.Mistake("The action must be open, click, type, read or screenshot.")
	case opens && a.URL == "":
		return tools.Mistake("open needs a url, such as http://localhost:3000.")
	case !opens && a.Serve+a.URL != "":
		return tools.Mistake("url and serve go only with open.")
	case acts && strings.TrimSpace(a.Target) == "":
		return tools.Mistakef("%s needs a target: an element's #number or name.", a.Action)
	case len(a.Text) > maxTyped:
		return tools.Mistakef("Type at most %d characters at once.", maxTyped)
	}
	return nil
}

// run fails only if ctx ends: trouble with the page or the browser is a result.
func (b *Browser) run(ctx context.Context, args arguments) (board.Entry, error) {
	limit := timeout
	if args.Action == "open" {
		limit = openTimeout
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	entry, err := b.perform(limited, args)
	_, mistake := errors.AsType[tools.Mistake](err)
	broken := b.running != nil && (limited.Err() != nil || b.running.tab.Err() != nil)
	switch {
	case ctx.Err() != nil:
		return entry, ctx.Err()
	case err != nil && limited.Err() != nil:
		entry = board.Entry{Failed: true, Text: fmt.Sprintf("The browser gave up after %s: %v", limit, err)}
	case mistake:
		entry = board.Entry{Failed: true, Text: err.Error()}
	case err != nil:
		entry = board.Entry{Failed: true, Text: "The browser failed: " + err.Error()}
	}
	b.addNews(&entry, args.URL)
	if broken {
		b.Close()
	}
	return entry, nil
}

func (b *Browser) perform(ctx context.Context, args arguments) (entry board.Entry, err error) {
	if args.Action == "open" && (b.running == nil || args.Serve != "") {
		b.Close()
		if b.running, err = b.start(ctx, args.Serve); err != nil {
			return entry, err
		}
	}
	if b.running == nil {
		return entry, tools.Mistake("No page is open: the browser closes when it fails, and whenever your work is paused. Call open, with serve if the app needs it.")
	}
	tab, cancel := context.WithCancel(b.running.tab)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	switch args.Action {
	case "open":
		err = b.running.open(tab, b.address(args.URL), args.Serve != "")
	case "click":
		err = click(tab, args.Target)
	case "type":
		err = enter(tab, args.Target, args.Text)
	}
	if err != nil {
		return entry, err
	}
	return b.running.show(tab, args)
}

// address takes what has no scheme for a local server, or else for a file of the workspace.
func (b *Browser) address(text string) string {
	switch {
	case strings.Contains(text, "://"):
		return text
	case strings.HasPrefix(text, "localhost:") || strings.HasPrefix(text, "127.0.0.1:"):
		return "http://" + text
	case !filepath.IsAbs(text):
		text = filepath.Join(b.Workspace, text)
	}
	return (&url.URL{Scheme: "file", Path: text}).String()
}

// addNews adds what the server has written since the last call, and the hosts that the sandbox
// refused the page. Those that only Chromium itself wanted are of no interest.
func (b *Browser) addNews(entry *board.Entry, address string) {
	if b.running == nil {
		return
	}
	entry.Hosts = slices.DeleteFunc(b.running.process.RefusedHosts(), func(host string) bool { return !strings.Contains(address+" "+entry.Text, "//"+host) })
	if len(entry.Hosts) > 0 {
		entry.Text += "\n(The sandbox refused " + strings.Join(entry.Hosts, ", ") + ". Only the user can allow a host.)"
	}
	if output := b.running.output(); output != b.told {
		entry.Text, b.told = entry.Text+"\n\nThe server wrote:\n"+strings.TrimSpace(strings.TrimPrefix(output, b.told)), output
	}
}

// Close ends the browser and the app's server.
func (b *Browser) Close() {
	if b.running != nil {
		b.running.close()
	}
	b.running, b.told = nil, ""
}
