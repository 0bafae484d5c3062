package guard

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Marks stand in a word for what the command's text does not spell out. They are private-use
// characters, so that a word which holds one can be parsed again as a script.
const (
	unknown    = "\ue000" // a value that only running the command would tell
	fetched    = "\ue001" // text that was downloaded or decoded
	fieldBreak = "\ue002" // where the shell would split a word in two
	pipeFile   = "\ue003" // starts a process substitution: a file, followed by its content
)

// fields expands words into a command's arguments.
func (r *reader) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		for field := range strings.SplitSeq(r.parts(word.Parts, false), fieldBreak) {
			if slices.ContainsFunc(word.Parts, opensBrace) {
				fields = append(fields, r.braces(field)...)
			} else {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// text expands a word that the shell does not split.
func (r *reader) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.ReplaceAll(r.parts(word.Parts, false), fieldBreak, " ")
}

func (r *reader) parts(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		r.nested(func() { b.WriteString(r.spend(r.part(part, quoted))) })
	}
	return b.String()
}

func (r *reader) part(part syntax.WordPart, quoted bool) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoted)
	case *syntax.SglQuoted:
		if part.Dollar {
			return decodeEscapes(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		return r.parts(part.Parts, true)
	case *syntax.ParamExp:
		return split(r.parameter(part), quoted)
	case *syntax.CmdSubst:
		return split(r.output(part), quoted)
	case *syntax.ProcSubst:
		return pipeFile + r.output(part)
	}
	r.output(part)
	return unknown
}

func split(value string, quoted bool) string {
	if quoted || !strings.ContainsAny(value, " \t\n") {
		return value
	}
	return strings.Join(strings.Fields(value), fieldBreak)
}

// output reads the commands in a substitution, and returns what they are known to print.
func (r *reader) output(node syntax.Node) string {
	var out strings.Builder
	r.subshell(func() { r.children(node, streams{out: &out}) })
	if out.Len() == 0 {
		return unknown
	}
	return strings.TrimRight(out.String(), "\n")
}

func (r *reader) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Length || p.Repl != nil || p.Slice != nil {
		r.output(p)
		return unknown
	}
	if p.Index != nil {
		r.output(p.Index)
	}
	value := r.variable(p.Param.Value)
	if p.Exp != nil {
		fallback := r.text(p.Exp.Word)
		if value == unknown && fallback != "" && strings.ContainsAny(p.Exp.Op.String(), "-=") {
			return fallback
		}
	}
	return value
}

func (r *reader) variable(name string) string {
	switch value, set := r.vars[name]; {
	case name == "HOME":
		return "~"
	case name == "PWD":
		return "."
	case name == "SHELL":
		return "sh"
	case name == "IFS":
		return fieldBreak
	case set:
		return value
	}
	return unknown
}

func (r *reader) assign(a *syntax.Assign) {
	value := r.text(a.Value)
	if a.Array != nil {
		var items []*syntax.Word
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				items = append(items, element.Value)
			}
		}
		value = strings.Join(r.fields(items), fieldBreak)
	}
	if a.Name != nil && !a.Naked {
		r.vars[a.Name.Value] = value
	}
}

// unescape removes the backslashes that the shell would.
func unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// decodeEscapes reads \n, \x2f and their like, as $'...' and printf do.
func decodeEscapes(text string) string {
	var b strings.Builder
	for text != "" {
		c, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			c, rest = '\\', text[1:]
		}
		b.WriteRune(c)
		text = rest
	}
	return b.String()
}

func opensBrace(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "{")
}

// braces expands a word's first {a,b}, which is enough to see a program or a folder named so.
func (r *reader) braces(word string) []string {
	before, rest, _ := strings.Cut(word, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(list, ",") {
		return []string{word}
	}
	var words []string
	for item := range strings.SplitSeq(list, ",") {
		if words = append(words, r.spend(before+item+after)); r.work > maxWork {
			break
		}
	}
	return words
}
