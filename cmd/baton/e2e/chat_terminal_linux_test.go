package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"baton/board"
)

// dialogue runs `baton ARGS` on a terminal of its own. reply waits for it to print a cue, then types.
func (w *world) dialogue(args ...string) (reply func(cue, typed string), wait func() error) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		w.t.Skipf("no terminals here: %v", err)
	}
	require.NoError(w.t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(w.t, err)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(w.t, err)
	defer terminal.Close()
	cmd, screen, read := w.command(args...), &output{}, 0
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = terminal, terminal, terminal, append(cmd.Env, "TERM=dumb")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(w.t, cmd.Start())
	go func() { _, _ = io.Copy(screen, keyboard) }() // until the command has gone
	w.t.Cleanup(func() {
		if keyboard.Close(); w.t.Failed() {
			w.t.Log(board.Clip(screen.String(), 6000))
		}
	})
	return func(cue, typed string) {
		w.t.Helper()
		w.until("the screen shows "+cue, func() bool { return strings.Contains(screen.String()[read:], cue) })
		read += strings.Index(screen.String()[read:], cue) + len(cue)
		_, err := keyboard.WriteString(typed)
		require.NoError(w.t, err)
	}, cmd.Wait
}

func TestChatAtATerminal(t *testing.T) {
	w := newWorld(t, lines{
		"Ramble":        {{Text: "On " + strings.Repeat("and on ", 5000), Pace: 20 * time.Millisecond}},
		"Add a\nplease": {runCommand("echo hello"), writeFile("a.txt", "a\n"), words("Added.")},
		"Plan it":       {writeFile("docs/plans/p.yaml", fmt.Sprintf(greetingPlan, "hello")), words("Planned.")},
	}.play)
	w.config("permissions: {run_command: ask}")
	reply, wait := w.dialogue("chat", "--id", "c")
	reply("general> ", "Ramble\n")
	reply("On and on", "\x03")
	reply("stopped short", "")
	reply("general> ", "\x1b\r")
	reply("build> ", "Add a\nplease\n")
	reply("Allow it?", "n\n")
	reply("instead?", "\n")
	reply("Added.", "")
	reply("build> ", "/acept\n")
	reply("did you mean /accept?", "")
	reply("build> ", "/accept\n")
	reply("[y]es", "y\n")
	reply("Commit 1 file", "y\n")
	reply("build> ", "/mode plan Plan it\n")
	reply("$ test -f README.md", "")
	reply("plan> ", "/run\n")
	reply("plan> ", "/fork 1\n")
	reply("plan> ", "\x04")
	require.NoError(t, wait())

	assert.Equal(t, "a\n", w.read("a.txt"))
	assert.Equal(t, []string{"hello", "bye"}, w.landed("greet-the-reader"))
	assert.Equal(t, board.Cancelled, w.chat("fork-ramble").Turns[0].State)
}
