package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"baton/cmd/baton/claim"
)

// detach starts a board on a hub that outlives this command.
func (a *app) detach(ctx context.Context, j job) error {
	if err := a.ensureHub(ctx); err != nil {
		return refusal(err)
	}
	return a.act(ctx, func(ctx context.Context, l *link) error {
		if err := j.begin(ctx, l); err != nil {
			return refusal(err)
		}
		if l.Kind == claim.Command { // it ends with its command, so another must be ready to take over
			if _, err := a.spawn(j.board); err != nil {
				return err
			}
		}
		view, err := l.Board(ctx, j.board)
		if err != nil {
			return err
		}
		a.words().Printf("Board %[1]s is running in the background: %[2]s\n  baton resume %[1]s   follows it\n  baton pause %[1]s    stops it\n",
			j.board, a.page(l, "/boards/"+j.board))
		return a.result(view, func() {})
	})
}

func (a *app) ensureHub(ctx context.Context) error {
	if _, err := claim.ParseListen(a.getenv("BATON_LISTEN")); err != nil {
		return err
	}
	var exited <-chan error
	for tick := time.Tick(claim.Retry); ; {
		if _, running := claim.Find(a.paths.State); running {
			return nil
		}
		if exited == nil {
			var err error
			if exited, err = a.spawn(""); err != nil {
				return err
			}
		}
		select {
		case err := <-exited:
			if err != nil {
				return fmt.Errorf("the background hub did not start: %s", a.lastWords())
			}
			exited = nil // it found another hub, which may have gone since
		case <-tick:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (a *app) backgroundLog() string { return filepath.Join(a.paths.State, "background.log") }

func (a *app) lastWords() string {
	data, _ := os.ReadFile(a.backgroundLog()) // without it there is only less to say
	text := strings.TrimSpace(string(data))
	return strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "baton: ")
}

// spawn starts a background hub in a session of its own. Given a board, it follows that board
// on the hub that is running, and takes over if that one goes.
func (a *app) spawn(board string) (exited <-chan error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("start a background hub: %w", err)
	}
	if err := a.paths.MakeState(); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(a.backgroundLog(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("start a background hub: %w", err)
	}
	defer log.Close()
	cmd := exec.Command(self, "serve", "--repo", a.repo, "--background="+board)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start a background hub: %w", err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return done, nil
}
