// Package notify tells a person who is away from the board that it is done or needs them.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"baton/board"
)

// patience bounds one delivery.
const patience = 10 * time.Second

// Config says where alerts go. Either may be empty.
type Config struct {
	Webhook string // gets each Alert as a JSON POST
	Command string // run by sh, with the Alert in BATON_ variables and as JSON on stdin
}

// Alert is what a webhook and a command are given.
type Alert struct {
	Alert   string `json:"alert"` // done, needs_you or budget
	Board   string `json:"board"`
	Task    string `json:"task,omitempty"`
	Message string `json:"message"`
	URL     string `json:"url"`
	// Text is all of the above on a line, escaped as Slack's incoming webhooks require.
	Text string `json:"text"`
}

// Run delivers the alerts among events, in order, until events closes or ctx ends. A delivery that
// has begun is finished first, so that a hub which stops with its last board still says so.
// link is a board's address, which must not hold the token. Failures go to the default logger.
func Run(ctx context.Context, events <-chan board.Event, settings func() Config, link func(board string) string) {
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			if e.Alert != "" {
				deliver(context.WithoutCancel(ctx), settings(), newAlert(e, link(e.Board)))
			}
		case <-ctx.Done():
			return
		}
	}
}

func newAlert(e board.Event, link string) Alert {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	message := strings.ReplaceAll(board.Headline(e.Text, 500), "\x00", "")
	return Alert{e.Alert, e.Board, e.Task, message, link, escape(fmt.Sprintf("Baton, %s: %s %s", e.Board, message, link))}
}

func deliver(ctx context.Context, c Config, a Alert) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var both sync.WaitGroup
	start := func(by, target string, send func(context.Context, string, Alert) error) {
		if target == "" {
			return
		}
		both.Go(func() {
			if err := send(ctx, target, a); err != nil {
				slog.Warn("alert not delivered", "by", by, "board", a.Board, "error", err)
			}
		})
	}
	start("webhook", c.Webhook, post)
	start("command", c.Command, run)
	both.Wait()
}

func (a Alert) reader() *bytes.Reader {
	data, _ := json.Marshal(a) // only strings
	return bytes.NewReader(data)
}

func post(ctx context.Context, webhook string, a Alert) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, a.reader())
	if err != nil {
		return withoutURL(err)
	}
	req.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := client.Do(req)
	if err != nil {
		return withoutURL(err)
	}
	defer res.Body.Close()
	if res.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %s", res.Status)
	}
	return nil
}

// withoutURL keeps a webhook's address, which is its secret, out of the log.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func run(ctx context.Context, command string, a Alert) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Stdin = a.reader()
	cmd.Env = append(os.Environ(),
		"BATON_ALERT="+a.Alert, "BATON_BOARD="+a.Board, "BATON_TASK="+a.Task, "BATON_MESSAGE="+a.Message, "BATON_URL="+a.URL)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
