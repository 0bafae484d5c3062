package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"baton/board"
)

const (
	// extensions make a word with no slash a file's name.
	extensions = " c cc cjs cpp cs css dart ex exs go gradle h hpp html java js json jsx kt lock md mdx mjs mod php proto py rb rs scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml "
	// planFiles are cited by tasks, not changed by them.
	planFiles = " spec.md plan.md tasks.md design.md requirements.md research.md data-model.md quickstart.md proposal.md "
)

var (
	lineSuffix = pattern(`(?::~?L?\d|#L\d|::).*$`)
	onlyRead   = pattern(`(?i)^\**(?:read|read-only|references?|see|do not \w+)[*: ]`)
)

// pathsIn finds the files that a range of lines mentions outside code blocks.
func (doc *document) pathsIn(from, to int) []string {
	return asTouches(mentionedPaths(doc.prose(from, to)))
}

// listedPaths reads a task's list of files. There any word in code marks is a path, Makefile as much as src/a.go.
func (doc *document) listedPaths(h heading) []string {
	_, values := doc.fieldText(h, "touches")
	strict := values != nil
	if !strict {
		_, values = doc.fieldText(h, "files", "file", "file(s)", "文件")
	}
	var paths []string
	for _, value := range values {
		if !onlyRead().MatchString(value) {
			paths = append(paths, listed(value, strict)...)
		}
	}
	return asTouches(paths)
}

// listed reads one line of such a list. In a strict one, every item between commas is a path.
func listed(value string, strict bool) (paths []string) {
	if !strict {
		if spans := strings.Split(value, "`"); len(spans) > 2 && !strings.ContainsAny(spans[1], " (") {
			paths = append(paths, cleanPath(spans[1]))
		}
		return append(paths, mentionedPaths(value)...)
	}
	depth := 0
	for _, item := range strings.FieldsFunc(value, func(r rune) bool {
		depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
		return r == ',' && depth <= 0
	}) {
		if words := strings.Fields(strings.ReplaceAll(item, "`", " ")); len(words) > 0 && !slices.Contains([]string{"none", "n/a", "-", "—"}, strings.ToLower(words[0])) {
			paths = append(append(paths, cleanPath(words[0])), mentionedPaths(item)...)
		}
	}
	return paths
}

// mentionedPaths finds the words of a text that can only be paths. Code with a space in it is a command, and is skipped.
func mentionedPaths(text string) (paths []string) {
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 && strings.Contains(part, " ") {
			continue
		}
		for word := range strings.FieldsFuncSeq(strings.ReplaceAll(part, "](", " "), func(r rune) bool { return endsWord(r, i%2 == 1) }) {
			if !strings.ContainsAny(word, "./") {
				continue
			}
			if i%2 == 0 {
				word = trimProse(word)
			}
			if strings.HasPrefix(word, "./") && strings.HasSuffix(word, ".sh") {
				continue // a command
			}
			if word = cleanPath(word); isPath(word) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

func endsWord(r rune, inCode bool) bool {
	return unicode.IsSpace(r) || !inCode && (r == ',' || r == ';' || r > unicode.MaxLatin1)
}

// trimProse drops the punctuation and emphasis around a word.
func trimProse(word string) string {
	word = strings.TrimRight(strings.TrimLeft(word, `(["'`), `)]"'.:!?`)
	if inner, bold := strings.CutPrefix(word, "**"); bold && !strings.HasPrefix(inner, "/") {
		return strings.TrimSuffix(inner, "**")
	}
	return strings.TrimSuffix(word, "'s")
}

func cleanPath(word string) string {
	if strings.ContainsAny(word, ":#") {
		word = lineSuffix().ReplaceAllString(word, "")
	}
	return strings.TrimPrefix(word, "./")
}

// isPath tells src/a.go and docs/ from and/or, Node.js, pkg.Name and github.com/a/b.js.
func isPath(word string) bool {
	first, _, nested := strings.Cut(word, "/")
	ext := strings.TrimPrefix(path.Ext(word), ".")
	if !nested {
		product := ext == "js" && unicode.IsUpper(rune(word[0]))
		return len(word) > len(ext)+1 && word[0] != '.' && strings.Contains(extensions, " "+ext+" ") && !product && !strings.Contains(planFiles, " "+strings.ToLower(word)+" ")
	}
	if strings.LastIndexByte(first, '.') > 0 {
		return false
	}
	return strings.HasSuffix(word, "/") || strings.HasSuffix(word, "/**") ||
		ext != "" && len(ext) <= 10 && unicode.IsLower(rune(ext[0])) && !strings.ContainsFunc(ext, func(r rune) bool { return !unicode.IsLower(r) && !unicode.IsDigit(r) })
}

// asTouches turns paths into globs, and drops what does not lie in a repository.
// Square brackets are taken as written, as in app/[id]/page.tsx.
func asTouches(paths []string) (globs []string) {
	for _, p := range distinct(paths) {
		if p == "" || strings.ContainsAny(p[:1], "/~@$-") || strings.ContainsAny(p, `:<>=\|"'`) || strings.Contains("/"+p, "/..") {
			continue
		}
		if strings.HasSuffix(p, "/") {
			p += "**"
		}
		if p = strings.ReplaceAll(strings.ReplaceAll(p, "[", `\[`), "]", `\]`); doublestar.ValidatePattern(p) {
			globs = append(globs, p)
		}
	}
	if len(globs) > board.MaxTouches {
		return []string{"**"}
	}
	return globs
}
