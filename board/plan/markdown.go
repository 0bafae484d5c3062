package plan

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// document is Markdown read line by line. Plans are written by models and edited by hand, so their
// indentation and fences break CommonMark in ways that would lose tasks in a syntax tree.
type document struct {
	text      string
	lines     []line
	front     [2]int // the lines of the front matter, as a range
	testFirst *bool  // whether the plan asks for tests that fail, once judged
	unclosed  int    // the line number of a fence that is still open at the end
}

type line struct {
	raw    string
	text   string // without the space around it
	start  int
	indent int
	level  int // of a heading
	box    *box
	hidden bool // in a code fence, a comment or the front matter
	broken int  // the line number of the fence that hides it, if that is not closed as it should be
}

// box is a task-list item's mark and words.
type box struct {
	done, optional bool
	text           string
	tick           edit
}

func scanMarkdown(text string) (*document, error) {
	doc := &document{text: text, lines: make([]line, 0, strings.Count(text, "\n")+1)}
	if at := strings.IndexByte(text, '\x1b'); at >= 0 {
		return nil, fault(lineAt(text, at), "the text holds terminal colour codes", "remove them")
	}
	start, marks := 0, 0
	for raw := range strings.Lines(text) {
		l := scanLine(strings.TrimSuffix(raw, "\n"), start)
		if doc.lines, start = append(doc.lines, l), start+len(raw); l.box != nil || l.level > 0 {
			marks++
		}
		if marks > MaxMarks {
			return nil, fault(len(doc.lines), fmt.Sprintf("there are over %d boxes and headings", MaxMarks), "split the plan")
		}
	}
	doc.hideFrontMatter()
	doc.hideCode(doc.unwrap())
	for i, l := range doc.lines {
		if !l.hidden && strings.HasPrefix(l.raw, "<<<<<<< ") {
			return nil, mergeConflict(i + 1)
		}
	}
	return doc, nil
}

func scanLine(raw string, start int) line {
	rest := strings.TrimLeftFunc(raw, unicode.IsSpace)
	l := line{raw: raw, text: tidy(rest), start: start}
	margin := raw[:len(raw)-len(rest)]
	l.indent = utf8.RuneCountInString(margin) + 3*strings.Count(margin, "\t")
	title := strings.TrimLeft(rest, "#")
	if level := len(rest) - len(title); level > 0 && level <= 6 && l.indent < 4 && strings.IndexFunc(title, unicode.IsSpace) == 0 {
		l.level, l.indent, rest = level, level-7, title // so that all below a heading is indented under it
	}
	rest, _ = cutBullet(strings.TrimLeft(rest, "> \t"))
	l.box = scanBox(rest, start+len(raw)-len(rest))
	return l
}

// tidy trims text, and makes the no-break spaces of a pasted web page ordinary ones.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")) }

// cutBullet drops a list marker: -, *, + or a number.
func cutBullet(text string) (string, bool) {
	rest := strings.TrimLeft(text, "0123456789")
	marks := ".)"
	if len(rest) == len(text) {
		marks = "-*+"
	}
	if len(rest) < 2 || strings.IndexByte(marks, rest[0]) < 0 {
		return text, false
	}
	if after := strings.TrimLeftFunc(rest[1:], unicode.IsSpace); len(after) < len(rest)-1 || rest[1] == '[' {
		return after, true
	}
	return text, false
}

// scanBox reads a box at the start of text, which lies at offset. Links, footnotes and [P] are not boxes.
func scanBox(text string, offset int) *box {
	if !strings.HasPrefix(text, "[") {
		return nil
	}
	end := strings.IndexByte(text[:min(len(text), 10)], ']')
	if end < 0 || strings.HasPrefix(text[end:], "](") && !strings.Contains(text[end:min(len(text), end+4)], "P)") || strings.HasPrefix(text[end:], "]:") {
		return nil
	}
	mark := []rune(strings.ToLower(strings.TrimSpace(strings.TrimSuffix(text[1:end], "\ufe0f"))))
	b := &box{done: len(mark) == 1 && strings.ContainsRune("x✓✔✅√☑", mark[0]), tick: edit{offset + 1, offset + end, "x"}}
	rest := text[end+1:]
	for _, star := range []string{"* ", `\* `} {
		if strings.HasPrefix(rest, star) {
			b.optional, rest = true, rest[len(star):]
		}
	}
	b.text = tidy(rest)
	if len(mark) > 1 || len(mark) == 1 && !b.done && (mark[0] == 'p' || unicode.IsDigit(mark[0]) || unicode.IsLetter(mark[0]) && !hasID(b.text)) {
		return nil
	}
	return b
}

// title is a heading's words.
func (l *line) title() string {
	if l.box != nil {
		return plain(l.box.text)
	}
	return plain(strings.TrimSuffix(strings.TrimLeft(l.text, "#"), " "+strings.Repeat("#", l.level)))
}

func (l *line) isHeading() bool { return l.level > 0 && !l.hidden }

func (l *line) isBox() bool { return l.box != nil && !l.hidden }

func (l *line) isRule() bool {
	return !l.hidden && len(l.text) >= 3 && strings.Trim(l.text, "-*_= ") == ""
}
