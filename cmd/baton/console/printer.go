package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Printer is stdout or stderr. On a terminal it can keep a live view below what it has printed.
type Printer struct {
	w      io.Writer
	fd     int // -1 unless w is a terminal
	colour bool
	moves  bool // the terminal can move its cursor
	drawn  bool
	err    error
}

// NewPrinter prints to w, in colour if that is a terminal and NO_COLOR is unset.
func NewPrinter(w io.Writer, getenv func(string) string) *Printer {
	p := &Printer{w: w, fd: -1}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.fd, p.moves = int(file.Fd()), getenv("TERM") != "dumb"
		p.colour = p.moves && getenv("NO_COLOR") == ""
	}
	return p
}

// Terminal reports whether a person is reading.
func (p *Printer) Terminal() bool { return p.fd >= 0 }

// Live reports whether Draw shows anything.
func (p *Printer) Live() bool { return p.moves && inForeground(p.fd) }

// Size is that of the window.
func (p *Printer) Size() (width, height int) {
	if width, height, err := term.GetSize(p.fd); err == nil && width > 0 && height > 0 {
		return width, height
	}
	return 80, 24
}

// Err is the first failure to write, such as to a full disk.
func (p *Printer) Err() error { return p.err }

// put writes text in the place of the live view.
func (p *Printer) put(text string) {
	if p.drawn {
		text, p.drawn = "\r"+ansi.EraseScreenBelow+text, false
	}
	if _, err := io.WriteString(p.w, text); p.err == nil {
		p.err = err
	}
}

// dropLine erases the line that the cursor is on, or where it cannot, leaves it.
func (p *Printer) dropLine() {
	if p.moves {
		p.put("\r" + ansi.EraseScreenBelow)
	} else {
		p.put("\n")
	}
}

// Printf prints cleaned text.
func (p *Printer) Printf(format string, args ...any) { p.put(Clean(fmt.Sprintf(format, args...))) }

// Line prints one line.
func (p *Printer) Line(spans ...Span) { p.Lines(spans) }

// Lines prints lines in full.
func (p *Printer) Lines(lines ...Line) {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.render(p.colour) + "\n")
	}
	p.put(out.String())
}

// Fitted prints lines, and on a terminal cuts them to its width.
func (p *Printer) Fitted(lines ...Line) {
	if !p.Terminal() {
		p.Lines(lines...)
		return
	}
	p.put(p.fit(lines))
}

func (p *Printer) fit(lines []Line) string {
	var out strings.Builder
	width, _ := p.Size()
	for _, line := range lines {
		out.WriteString(ansi.Truncate(line.render(p.colour), width-1, "…") + "\n")
	}
	return out.String()
}

// Draw replaces the live view, cut to the window. The next thing printed erases it.
func (p *Printer) Draw(lines ...Line) {
	_, height := p.Size()
	if lines = lines[:max(0, min(len(lines), height-3))]; len(lines) == 0 || !p.Live() {
		p.put("")
		return
	}
	// The cursor rests on a blank line above the view, so that erasing it takes no count of
	// lines, which a resized window would make wrong.
	p.put("\n" + p.fit(lines) + ansi.CursorUp(len(lines)+1))
	p.drawn = true
}

// Data prints a file's content: byte for byte into a pipe, and cleaned on a terminal.
func (p *Printer) Data(text string) {
	if p.Terminal() {
		text = Clean(text)
	}
	p.put(text)
}

// Patch prints a diff: byte for byte into a pipe, and cleaned and coloured on a terminal.
func (p *Printer) Patch(patch string) {
	if !p.Terminal() {
		p.put(patch)
		return
	}
	var lines []Line
	for line := range strings.Lines(patch) {
		style := map[byte]Style{'+': Green, '-': Red, '@': Cyan, 'd': Bold}[line[0]]
		lines = append(lines, Line{style.Of(line)})
	}
	p.Lines(lines...)
}

// JSON prints a value with indents. Cleaning leaves its meaning alone, as Clean's escapes are JSON's.
func (p *Printer) JSON(value any) error { return p.json(value, "  ") }

// JSONLine prints a value on one line.
func (p *Printer) JSONLine(value any) error { return p.json(value, "") }

func (p *Printer) json(value any, indent string) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("write JSON: %w", err)
	}
	p.put(Clean(out.String()))
	return nil
}
