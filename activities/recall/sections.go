package recall

import (
	"hash/fnv"
	"strings"
)

// A file is indexed in sections, and a section that is found is shown by its best passage.
const (
	sectionSize = 6 << 10
	passageSize = 1400
	maxLine     = 1000 // a longer line is data, or minified
)

// span is whole lines of a file.
type span struct {
	text        string
	start, line int // its first byte, from 0, and its first line, from 1
}

// cut splits a span into pieces of about size bytes, where it can before a block that is not indented.
func (s span) cut(size int) (pieces []span) {
	for s.text != "" {
		n := breakIn(s.text, size)
		pieces = append(pieces, span{s.text[:n], s.start, s.line})
		s = span{s.text[n:], s.start + n, s.line + strings.Count(s.text[:n], "\n")}
	}
	return pieces
}

// breakIn is the best place to end a piece: the last of the best kind, in the later two thirds of size.
func breakIn(text string, size int) int {
	if len(text) <= size {
		return len(text)
	}
	best, bestRank, at, afterBlank := len(text), -1, 0, false
	for line := range strings.Lines(text) {
		if at > size && bestRank >= 0 {
			break
		}
		rank := 0
		if afterBlank {
			rank = 1000 - min(999, len(line)-len(strings.TrimLeft(line, " \t")))
		}
		if at >= size/3 && rank >= bestRank {
			best, bestRank = at, rank
		}
		at, afterBlank = at+len(line), strings.TrimSpace(line) == ""
	}
	return best
}

// bag is the terms of a text.
type bag struct {
	count    map[string]int
	declared map[string]bool // they stand on a line that declares something
	words    int
}

func (l *lexer) bag(text string) bag {
	b := bag{count: make(map[string]int, len(text)/32), declared: map[string]bool{}}
	for line := range strings.Lines(text) {
		l.terms(line, func(term string) { b.count[term]++; b.words++ })
		l.terms(declaration(line), func(term string) { b.declared[term] = true })
	}
	return b
}

var (
	declaring = setOf("func function def fn fun class struct enum interface trait impl type module record object ## ###")
	modifying = setOf("export default pub pub(crate) async abstract final data sealed typedef static public private protected internal")
)

// declaration is the part of a line that names a function, a type or a heading, in most languages. It is "" for other lines.
func declaration(line string) string {
	rest, method := strings.TrimLeft(line, " \t"), false
	for {
		word, after, _ := strings.Cut(rest, " ")
		switch {
		case modifying[word]:
			rest, method = after, true
		case declaring[word] && after != "":
			arguments := strings.IndexAny(after[1:]+"(", "({=") // past the bracket of a Go receiver
			return after[:1+arguments]
		case method:
			return rest[:strings.IndexAny(rest+"(", "({=")]
		default:
			return ""
		}
	}
}

// legible is a text without its secrets, and with only the start of each overlong line.
func legible(text string, secrets []string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(redact(text, secrets)) {
		if len(line) > maxLine {
			line = line[:maxLine] + "…\n"
		}
		out.WriteString(line)
	}
	return strings.ToValidUTF8(out.String(), "\uFFFD")
}

func sum(text string) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // a hash takes everything
	return int64(h.Sum64())
}
