package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"baton/activities/tools"
	"baton/board"
)

const pageSize = 16 << 10

// open loads a page. If the app's server was only just started, it waits for it to listen.
func (c *chromium) open(ctx context.Context, address string, starting bool) error {
	for {
		err := chromedp.Do(ctx, chromedp.Navigate(address))
		failure, unloaded := errors.AsType[*chromedp.LoadError](err)
		switch {
		case !unloaded:
			return err
		case failure.ErrorText != "net::ERR_CONNECTION_REFUSED":
			return tools.Mistakef("%s did not load: %s", address, failure.ErrorText)
		case !starting || strings.Contains(c.output(), serveFailed):
			return tools.Mistakef("Nothing listens at %s. Give the command that starts it as serve; one from run_command has ended.", address)
		}
		if err := chromedp.Do(ctx, chromedp.Sleep(200*time.Millisecond)); err != nil {
			return fmt.Errorf("wait for %s to listen: %w", address, err)
		}
	}
}

func locate(ctx context.Context, target string) (element, error) {
	o, err := readOutline(ctx)
	if err != nil {
		return element{}, err
	}
	return o.find(target)
}

// click presses the mouse on an element, so that whatever covers it is in the way, as for a person.
func click(ctx context.Context, target string) error {
	e, err := locate(ctx, target)
	if err != nil {
		return err
	}
	_, unscrolled := chromedp.Call(ctx, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{BackendNodeID: e.id})
	shape, err := chromedp.Call(ctx, dom.GetContentQuads, dom.GetContentQuadsParams{BackendNodeID: e.id})
	if unscrolled != nil || err != nil || len(shape.Quads) == 0 || len(shape.Quads[0]) < 8 {
		return tools.Mistakef("%s is not on the screen. To choose from a list, type the option into the list.", e)
	}
	corners := shape.Quads[0]
	return chromedp.Do(ctx, chromedp.MouseClickXY((corners[0]+corners[4])/2, (corners[1]+corners[5])/2))
}

// enter replaces a field's text, key by key.
func enter(ctx context.Context, target, text string) error {
	e, err := locate(ctx, target)
	if err != nil {
		return err
	}
	if _, err := chromedp.Call(ctx, dom.Focus, dom.FocusParams{BackendNodeID: e.id}); err != nil {
		return tools.Mistakef("%s takes no typing.", e)
	}
	wipe := input.DispatchKeyEventParams{Type: kb.KeyRawDown, Commands: []string{"selectAll", "deleteBackward"}}
	if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, wipe); err != nil {
		return err
	}
	return chromedp.Do(ctx, chromedp.KeyEvent(text))
}

// show is the page once it has settled: where it is, what its console said, and its outline or picture.
func (c *chromium) show(ctx context.Context, args arguments) (entry board.Entry, err error) {
	settled := c.events.settle(ctx)
	history, err := chromedp.Run(ctx, chromedp.NavigationEntries())
	if err != nil {
		return entry, err
	}
	var lines []string
	if int(history.CurrentIndex) < len(history.Entries) {
		at := history.Entries[history.CurrentIndex]
		lines = append(lines, fmt.Sprintf("%.200s (%.500s)", at.Title, at.URL))
	}
	if !settled {
		lines = append(lines, "(The page is still fetching something.)")
	}
	lines = append(lines, c.events.take()...)
	var body string
	if args.Action == "screenshot" {
		entry.Images = []board.Image{{MediaType: "image/png"}}
		entry.Images[0].Data, err = chromedp.Run(ctx, chromedp.CaptureScreenshot())
	} else {
		body, err = pageOfOutline(ctx, args.Offset)
	}
	entry.Text = strings.TrimSpace(strings.Join(append(lines, "", body), "\n"))
	return entry, err
}

func pageOfOutline(ctx context.Context, offset int) (string, error) {
	o, err := readOutline(ctx)
	if err != nil {
		return "", err
	}
	return tools.Page(o.String(), offset, pageSize)
}
