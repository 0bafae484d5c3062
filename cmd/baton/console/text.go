// Package console writes to the terminal and asks questions there. Whatever it prints is first
// made harmless, so that text from a model or a repository can never steer the terminal.
package console

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Style is how a span looks where there is colour.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Span is a piece of one line.
type Span struct {
	Style Style
	Text  string
}

// Of makes a span in this style.
func (s Style) Of(text string) Span { return Span{s, text} }

// Line is text that takes one line, whatever its spans hold.
type Line []Span

// steers reports a character that moves the cursor, starts a sequence or reorders what follows.
func steers(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Clean shows every control character but the line break and the tab as an escape, such as \u001b.
func Clean(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var flatten = strings.NewReplacer("\n", " ", "\t", "    ").Replace

func (s Span) width() int { return ansi.StringWidth(flatten(Clean(s.Text))) }

func (l Line) render(colour bool) string {
	var out strings.Builder
	for _, span := range l {
		if text := flatten(Clean(span.Text)); colour && span.Style != Plain {
			fmt.Fprintf(&out, "\x1b[%sm%s\x1b[m", span.Style, text)
		} else {
			out.WriteString(text)
		}
	}
	return strings.TrimRight(out.String(), " ")
}

// Table lines up rows whose spans are their cells.
func Table(rows []Line) []Line {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.width())
		}
	}
	lines := make([]Line, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			if lines[r] = append(lines[r], cell); widths[i] > 0 && i < len(row)-1 {
				lines[r] = append(lines[r], Plain.Of(strings.Repeat(" ", widths[i]-cell.width()+2)))
			}
		}
	}
	return lines
}

// Quote sets text off behind a margin, so that none of its lines can pass for Baton's own.
func Quote(style Style, text string) []Line {
	var lines []Line
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, Line{Dim.Of("  │ "), style.Of(strings.TrimRight(line, "\r\n"))})
	}
	return lines
}

// Wrap breaks cleaned text into lines at its spaces. A longer word, such as a path, stays whole.
func Wrap(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(Clean(text)) {
		used := 0
		for _, word := range strings.SplitAfter(line, " ") {
			if used > 0 && used+ansi.StringWidth(word) > width {
				out.WriteByte('\n')
				used = 0
			}
			out.WriteString(word)
			used += ansi.StringWidth(word)
		}
	}
	return out.String()
}
