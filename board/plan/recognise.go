package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern compiles on first use, so that commands that read no plan pay nothing at start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	jsonStart = pattern(`^\s*(?:\[\s*)?\{\s*["}]`)
	dataFence = pattern("(?i)^\\s*```(?:jsonl?|ya?ml) *\\n")
	flowStart = pattern(`^\s*\{\s*['\w]+\s*:`)
	yamlKey   = pattern(`^(?:- +)?["']?[\w$-]+["']?:(?: |$)`)
	yamlID    = pattern(`(?i)^- +(?:\{ *)?id:`)
)

// recognise hands text to the reader of its format.
func recognise(text string, o Options) (*draft, error) {
	text = unfence(text)
	if body := skipTitle(text); jsonStart().MatchString(body) {
		return readJSON(blankBefore(text, len(text)-len(body)), o)
	}
	doc, err := scanMarkdown(text)
	if err != nil {
		return nil, err
	}
	if !flowStart().MatchString(text) && !doc.isYAML() {
		return doc.read()
	}
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	return readNative(root, text)
}

// unfence drops the fence around YAML or JSON that was pasted from a chat.
func unfence(text string) string {
	open := dataFence().FindString(text[:min(len(text), 100)])
	inner, closed := strings.CutSuffix(strings.TrimRight(text, " \n"), "\n```")
	if open == "" || !closed || strings.TrimSpace(inner) == strings.TrimSpace(open) || strings.Contains(inner[len(open):], "\n```") {
		return text
	}
	return blankBefore(inner+"\n", len(open))
}

// skipTitle drops the blank lines, headings and comments at the top of text.
func skipTitle(text string) string {
	for line := range strings.Lines(text) {
		if line := strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") {
			break
		}
		text = text[len(line):]
	}
	return text
}

// blankBefore turns all before offset into spaces, so that what follows keeps its lines and offsets.
func blankBefore(text string, offset int) string {
	head := []byte(text[:offset])
	for i, c := range head {
		if c != '\n' {
			head[i] = ' '
		}
	}
	return string(head) + text[offset:]
}

func readJSON(text string, o Options) (*draft, error) {
	roots, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root := roots[0]
	if len(roots) == 1 && root.is(list) {
		roots = root.items
	}
	switch {
	case slices.ContainsFunc(roots, isBead):
		return readBeads(roots, text)
	case len(roots) > 1 && root.is(mapping):
		return nil, fault(roots[1].line, "a second JSON value starts here, and these are not Beads issues", `put the tasks in one {"tasks": [...]} object`)
	case isTaskMaster(root):
		return readTaskMaster(root, text, o.Tag)
	}
	return readNative(root, text)
}

// isYAML tells Baton's format from Markdown. A plan with a misspelt key must still count, to get its message.
func (doc *document) isYAML() bool {
	var first string
	var ours bool
	for i, l := range doc.lines {
		// Under a key of ours, what looks like a fence is part of that key's text.
		if l.hidden && !ours || l.text == "" || l.level > 0 || l.text == "---" {
			continue
		}
		if l.indent == 0 && (l.box != nil || strings.HasPrefix(l.text, "**")) {
			return false // YAML cannot hold such a line
		}
		key, rest, isKey := strings.Cut(l.raw, ":")
		if first == "" {
			first, ours = l.text, slices.Contains([]string{"goal", "check", "setup", "context", "format"}, key)
		}
		if isKey && (strings.Trim(key, `"'`) == "tasks" && !doc.boxFollows(i) || strings.EqualFold(key, "tasks") && strings.Contains(rest, "{")) {
			return true
		}
		if isKey && strings.HasSuffix(strings.ToLower(key), "id") && yamlID().MatchString(l.text) && yamlKey().MatchString(clip(first, 80)) {
			return true
		}
	}
	return false
}

func (doc *document) boxFollows(i int) bool {
	for _, l := range doc.lines[i+1:] {
		if l.text != "" {
			return l.box != nil
		}
	}
	return false
}

// read picks among the Markdown formats.
func (doc *document) read() (*draft, error) {
	boxes, headings := doc.boxes(), doc.taskHeadings()
	format := doc.boxFormat(boxes)
	switch {
	case len(headings) > 0 && doc.isMinnow():
		return doc.readMinnow(headings)
	case len(headings) > 0 && (format != "speckit" && doc.hasSteps(headings[0]) || format == "checklist" && (len(headings) > 1 || len(boxes) == 0)):
		return doc.readHeadings(headings)
	case len(boxes) > 0:
		return doc.readBoxes(format, boxes, headings)
	}
	if err := doc.checkFences(func(l *line) bool { return l.box != nil }); err != nil {
		return nil, err
	}
	return nil, ErrProse
}
