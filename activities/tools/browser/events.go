package browser

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	maxMessages = 20
	quiet       = 300 * time.Millisecond
	maxSettle   = 5 * time.Second
)

// events is what the page has been doing since it was last shown.
type events struct {
	mu       sync.Mutex
	loading  map[network.RequestID]cdp.LoaderID
	stirred  time.Time
	messages []string
}

func newEvents() *events { return &events{loading: map[network.RequestID]cdp.LoaderID{}} }

// watch opens the tab, and follows it for as long as it lasts.
func (e *events) watch(tab context.Context) error {
	if err := chromedp.Listen(tab, func(event any) { e.handle(tab, event) }); err != nil {
		return err
	}
	console := chromedp.Console(tab)
	go func() {
		for m, err := range console {
			if err == nil && m.Type != chromedp.ConsoleDebug {
				e.say(fmt.Sprintf("%.500s (%.200s)", m, m.URL))
			}
		}
	}()
	return nil
}

func (e *events) handle(tab context.Context, event any) {
	if dialog, ok := event.(*page.EventJavascriptDialogOpening); ok { // the page stands still until it is answered
		e.say(fmt.Sprintf("%s dialog, accepted: %.500s", dialog.Type, dialog.Message))
		go func() {
			_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if event.Type != network.ResourceTypeEventSource {
			e.loading[event.RequestID] = event.LoaderID
		}
	case *network.EventLoadingFinished:
		delete(e.loading, event.RequestID)
	case *network.EventLoadingFailed:
		delete(e.loading, event.RequestID)
	case *page.EventFrameNavigated: // nothing more is heard of the last page's requests
		maps.DeleteFunc(e.loading, func(_ network.RequestID, loader cdp.LoaderID) bool {
			return event.Frame.ParentID == "" && loader != event.Frame.LoaderID
		})
	default:
		return
	}
	e.stirred = time.Now()
}

// say keeps the latest messages.
func (e *events) say(message string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.messages = append(e.messages[max(0, len(e.messages)+1-maxMessages):], message)
}

func (e *events) take() (messages []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	messages, e.messages = e.messages, nil
	return messages
}

// settle waits until the page has fetched nothing for a moment, and reports whether that came in time.
func (e *events) settle(ctx context.Context) bool {
	for start := time.Now(); time.Since(start) < maxSettle && ctx.Err() == nil; time.Sleep(quiet / 10) {
		e.mu.Lock()
		settled := len(e.loading) == 0 && min(time.Since(start), time.Since(e.stirred)) > quiet
		e.mu.Unlock()
		if settled {
			return true
		}
	}
	return false
}
