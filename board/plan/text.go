package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// field reads a line such as `- **Depends on:** W1-A`. The name comes back in lower case.
func (l *line) field() (name, value string) {
	if l.hidden || l.box != nil {
		return "", ""
	}
	text, _ := cutBullet(strings.TrimLeft(l.text, "#> "))
	at := strings.IndexAny(text[:min(len(text), 40)], ":：")
	if at < 0 {
		if l.level > 0 || strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") {
			return strings.ToLower(strings.Trim(text, "*_ ")), ""
		}
		return "", ""
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	name, value = text[:at], text[at+size:]
	opened := name[:len(name)-len(strings.TrimLeft(name, "*_"))]
	if !strings.HasSuffix(name, opened) {
		var closed bool
		if value, closed = strings.CutPrefix(value, opened); !closed {
			value = strings.TrimSuffix(value, opened)
		}
	}
	return strings.ToLower(strings.Trim(name, "*_ ")), strings.TrimSpace(value)
}

// plain drops bold marks, but not the stars of a glob in code.
func plain(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		if !strings.Contains(parts[i], "/**") {
			parts[i] = strings.ReplaceAll(parts[i], "**", "")
		}
	}
	return strings.TrimSpace(strings.Join(parts, "`"))
}

// excerpt is a range of lines as text, less their common margin and the blank lines and rules around them.
func (doc *document) excerpt(from, to int) string {
	for from < to && (doc.lines[to-1].text == "" || doc.lines[to-1].isRule()) {
		to--
	}
	margin := len(doc.text)
	for _, l := range doc.lines[from:to] {
		if l.text != "" {
			margin = min(margin, len(l.raw)-len(strings.TrimLeft(l.raw, " \t")))
		}
	}
	var out strings.Builder
	for _, l := range doc.lines[from:to] {
		if l.text != "" && l.hidden {
			out.WriteString(l.raw[margin:])
		} else if l.text != "" {
			out.WriteString(strings.TrimRight(l.raw[margin:], " \t"))
		}
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

// paragraph joins first, the text of line i, with the lines that it wraps onto, and returns the line after them.
func (doc *document) paragraph(first string, i, limit int) (string, int) {
	parts := []string{first}
	for i++; i < limit && doc.lines[i].continues(); i++ {
		parts = append(parts, doc.lines[i].text)
	}
	return strings.TrimSpace(strings.Join(parts, " ")), i
}

func (l *line) continues() bool {
	if _, bullet := cutBullet(l.text); bullet || l.text == "" || l.hidden || l.level > 0 || l.box != nil || l.isRule() {
		return false
	}
	name, _ := l.field()
	return !strings.ContainsAny(l.text[:1], ">|") && (name == "" || !strings.ContainsAny(l.text[:1], "*_"))
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// clip shortens text that many tasks share, so that the plan grows no faster than its file.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// goal is the plan's title, with the fields above its first task that say what it is for.
func (doc *document) goal(before int) string {
	var title string
	var fields []string
	sections := 0
	for i := range before {
		l := &doc.lines[i]
		name, value := l.field()
		switch {
		case l.isHeading() && l.level == 1:
			title = cmp.Or(title, titleNoise().ReplaceAllString(l.title(), ""))
		case l.isHeading():
			sections++
		case sections == 0 && len(fields) < 3 && value != "" && slices.Contains([]string{"goal", "architecture", "tech stack"}, name):
			text, _ := doc.paragraph(l.text, i, before)
			fields = append(fields, plain(text))
		}
	}
	return clip(paragraphs(title, paragraphs(fields...)), 8000)
}

// specs lists the spec and design files that the fields above the first task name.
func (doc *document) specs(before int) (paths []string) {
	for i := range before {
		if name, value := doc.lines[i].field(); strings.Contains(name, "spec") || strings.Contains(name, "design") {
			paths = append(paths, mentionedPaths(value)...)
		}
	}
	return paths
}

// fieldText finds a task's field by any of its names, and returns its lines: the value and the list under it.
func (doc *document) fieldText(h heading, names ...string) (at int, values []string) {
	for at = h.at + 1; at < h.end; at++ {
		name, value := doc.lines[at].field()
		if !slices.Contains(names, name) {
			continue
		}
		own := &doc.lines[at]
		_, listed := cutBullet(own.text)
		values = []string{value}
		for _, l := range doc.lines[at+1 : h.end] {
			text, bullet := cutBullet(l.text)
			if l.text == "" {
				continue
			}
			if l.hidden || l.box != nil || l.level > 0 || listed && l.indent <= own.indent || !bullet && l.indent <= max(own.indent, 0) {
				break
			}
			values = append(values, text)
		}
		return at, values
	}
	return -1, nil
}

// prose joins the lines of a range that are not code.
func (doc *document) prose(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		if l := &doc.lines[i]; !l.hidden && l.text != "" {
			if name, _ := l.field(); l.continues() && name == "" {
				out.WriteByte(' ')
			} else {
				out.WriteByte('\n')
			}
			out.WriteString(l.text)
		}
	}
	return out.String()
}
