package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxRetries bounds the searches for a nested fence's end that may fail, as each reads to the end of the file.
const maxRetries = 8

// fence is a line of three or more backticks or tildes.
type fence struct{ mark, info string }

func (l *line) fence() (fence, bool) {
	text, _ := cutBullet(l.text)
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(text, text[:1])
	return fence{text[:len(text)-len(info)], strings.ToLower(strings.TrimSpace(info))}, !strings.Contains(info, text[:1])
}

func (f fence) isMarkdown() bool { return f.info == "markdown" || f.info == "md" }

func (l *line) isFrontMark() bool { return l.text == "---" && l.indent == 0 }

// hideFrontMatter finds the YAML between two --- lines at the top. Under a title it must list todos to count.
func (doc *document) hideFrontMatter() {
	open := slices.IndexFunc(doc.lines, func(l line) bool { return l.isFrontMark() })
	if open < 0 {
		return
	}
	rest := doc.lines[open+1:]
	size := slices.IndexFunc(rest, func(l line) bool { return l.isFrontMark() })
	written := func(l line) bool { return l.text != "" }
	if size < 0 || !slices.ContainsFunc(rest[size+1:], written) {
		return
	}
	first := slices.IndexFunc(rest, written)
	if !yamlKey().MatchString(rest[first].raw) || slices.ContainsFunc(rest[:size], func(l line) bool { return l.box != nil || l.level > 1 }) {
		return
	}
	todos := slices.ContainsFunc(rest[:size], func(l line) bool { return strings.EqualFold(l.text, "todos:") })
	if todos || !slices.ContainsFunc(doc.lines[:open], written) {
		doc.front = [2]int{open + 1, open + 1 + size}
		doc.hide(open, open+size+2, 0)
	}
}

// unwrap returns the lines that hold the plan: all of them, unless it was pasted inside one Markdown fence.
func (doc *document) unwrap() (from, to int) {
	from, to = 0, len(doc.lines)
	if doc.front[1] > 0 {
		return doc.front[1] + 1, to
	}
	for doc.lines[from].text == "" {
		from++
	}
	for doc.lines[to-1].text == "" {
		to--
	}
	if f, ok := doc.lines[from].fence(); ok && f.isMarkdown() && doc.lines[to-1].text == f.mark {
		doc.lines[from].hidden, doc.lines[to-1].hidden = true, true
		return from + 1, to - 1
	}
	return from, to
}

// hideCode marks the fences and HTML comments in a range of lines.
func (doc *document) hideCode(from, to int) {
	for i, retries := from, 0; i < to; {
		end, broken := i+1, false
		if f, ok := doc.lines[i].fence(); ok {
			if end, broken = doc.fenceEnd(f, i, to, retries < maxRetries); end < 0 {
				end, _ = doc.fenceEnd(f, i, to, false)
				retries++
			}
		} else if strings.HasPrefix(doc.lines[i].text, "<!--") {
			size := slices.IndexFunc(doc.lines[i:to], func(l line) bool { return strings.Contains(l.text, "-->") })
			if end = i + size + 1; size < 0 {
				end, broken = to, true
			}
		} else {
			doc.lines[i].hidden, doc.lines[i].broken, i = false, 0, end
			continue
		}
		if doc.hide(i, end, 0); broken {
			doc.hide(i, end, i+1)
		}
		i = end
	}
}

func (doc *document) hide(from, to, broken int) {
	for i := from; i < to; i++ {
		doc.lines[i].hidden, doc.lines[i].broken = true, broken
	}
}

// fenceEnd finds the line after the fence that opens at start. With nest, an inner fence that names a language
// takes the next closing line for itself, as its writer meant; the end is -1 if that leaves the outer one open.
func (doc *document) fenceEnd(open fence, start, to int, nest bool) (end int, broken bool) {
	depth, indent := 1, doc.lines[start].indent
	for i := start + 1; i < to; i++ {
		l := &doc.lines[i]
		if l.box != nil && max(l.indent, 0) < indent {
			return i, broken // the list item that held the fence has ended
		}
		f, ok := l.fence()
		switch {
		case !ok || !strings.HasPrefix(f.mark, open.mark) || l.indent >= indent+4:
		case f.info != "":
			if broken = broken || !open.isMarkdown(); nest {
				depth++
			}
		default:
			if depth--; depth == 0 {
				return i + 1, broken
			}
		}
	}
	if nest {
		return -1, true
	}
	doc.unclosed = cmp.Or(doc.unclosed, start+1)
	return to, true
}

// doubt is the line number of a faulty fence that may be all that hides l, or 0.
// One stray fence turns every later one inside out, and shows only as a fence left open at the end.
func (doc *document) doubt(l *line) int {
	if !l.hidden {
		return 0
	}
	return cmp.Or(l.broken, doc.unclosed)
}

// checkFences refuses a plan in which a fence that is not properly closed hides what would be a task.
func (doc *document) checkFences(isTask func(*line) bool) error {
	for i := range doc.lines {
		if l := &doc.lines[i]; doc.doubt(l) > 0 && isTask(l) {
			return fault(doc.doubt(l), fmt.Sprintf("the code fence or comment that opens here is not closed properly, and hides what looks like a task on line %d", i+1),
				"close it, or use four backticks around text that holds fences")
		}
	}
	return nil
}
