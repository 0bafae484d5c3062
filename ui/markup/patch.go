package markup

import (
	"fmt"
	"strings"
)

// LineKind is what a line of a patch is.
type LineKind string

// The kinds of line.
const (
	Hunk    LineKind = "hunk"
	Added   LineKind = "add"
	Deleted LineKind = "del"
	Same    LineKind = "same"
	Note    LineKind = "note" // such as a change of file mode, or a missing last newline
)

// Line is a line of a patch, without its sign. Old and New are its places in the two files;
// on the side where it does not exist, that is the place of the next line that does.
type Line struct {
	Kind     LineKind
	Old, New int
	Text     string
}

// Lines reads git's patch of one file, which may have been cut anywhere.
func Lines(patch string) []Line {
	var lines []Line
	var before, after int
	inHunk := false
	for text := range strings.Lines(patch) {
		text = Reveal(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))
		switch {
		case strings.HasPrefix(text, "@@ "):
			before, after, inHunk = start(text, " -"), start(text, " +"), true
			lines = append(lines, Line{Kind: Hunk, Text: text})
		case strings.HasPrefix(text, "diff --git "):
			inHunk = false
		case !inHunk && strings.Contains(text, " mode 1") && !strings.HasSuffix(text, "file mode 100644"), strings.HasPrefix(text, `\`):
			lines = append(lines, Line{Kind: Note, Text: strings.TrimPrefix(text, `\ `)})
		case !inHunk:
		case strings.HasPrefix(text, "+"):
			lines, after = append(lines, Line{Added, before, after, text[1:]}), after+1
		case strings.HasPrefix(text, "-"):
			lines, before = append(lines, Line{Deleted, before, after, text[1:]}), before+1
		default:
			lines, before, after = append(lines, Line{Same, before, after, strings.TrimPrefix(text, " ")}), before+1, after+1
		}
	}
	return lines
}

func start(header, side string) (line int) {
	_, rest, _ := strings.Cut(header, side)
	_, _ = fmt.Sscanf(rest, "%d", &line) // a header that was cut has no lines under it
	return line
}

// Reveal spells out the characters that would make code read differently from how it runs.
func Reveal(text string) string {
	hides := func(r rune) bool { return r == '\r' || r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069 }
	if !strings.ContainsFunc(text, hides) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hides(r) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
