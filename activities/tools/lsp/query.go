package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"baton/activities/tools"
)

const (
	maxLines = 200
	maxTries = 20 // a name may first appear in comments and strings
)

var word = regexp.MustCompile(`[\pL\pN_$]+`)

// workspace is the worker's files, and their real folder as servers know it.
type workspace struct {
	files tools.Files
	dir   string
}

// answer is the reply to a question about a file that is open.
func (s *session) answer(ctx context.Context, q question, text string) (lines []string, err error) {
	var symbols []symbol
	switch {
	case q.Action == "diagnostics":
		diagnostics, err := s.diagnose(ctx, q.Path, text)
		for _, d := range diagnostics {
			lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", q.Path, d.Range.Start.Line+1, nameOf(severities, d.Severity), d.Message))
		}
		return listed(lines, "The language server reports no problems in this file."), err
	case q.Action != "symbols":
		return s.trace(q, text)
	case q.Symbol == "":
		err = s.call("textDocument/documentSymbol", s.about(q.Path), &symbols)
	default:
		err = s.call("workspace/symbol", map[string]string{"query": q.Symbol}, &symbols)
	}
	return listed(s.outline(symbols, ""), "No symbol was found."), err
}

// trace finds the definition of a name, or its uses, from the first place in the file where it means something.
func (s *session) trace(q question, text string) ([]string, error) {
	places := occurrences(text, q.Symbol, q.Line)
	if len(places) == 0 {
		return nil, tools.Mistakef("%s does not appear in %s. Give a file that uses it, or find one with the symbols action.", q.Symbol, q.Path)
	}
	for _, at := range places[:min(len(places), maxTries)] {
		params := s.about(q.Path)
		if params.Position = &at; q.Action == "references" {
			params.Context = &referenceContext{IncludeDeclaration: true}
		}
		var found locations
		if err := s.call("textDocument/"+q.Action, params, &found); err != nil && !refused(err) {
			return nil, err
		}
		if len(found) > 0 {
			heading := fmt.Sprintf("%s, as on line %d of %s:", q.Symbol, at.Line+1, q.Path)
			return slices.Concat([]string{heading}, listed(s.quote(found), ""), s.describe(q, params)), nil
		}
	}
	return []string{"The language server knows nothing of " + q.Symbol + " there. The file may not compile, or its dependencies may be missing."}, nil
}

// occurrences are the places of a name's last part: nearest the line first, or else those whose line has its other parts, as in Type.Method.
func occurrences(text, name string, line int) (places []position) {
	parts := word.FindAllString(name, -1)
	if len(parts) == 0 {
		return nil
	}
	lines, last := strings.Split(text, "\n"), parts[len(parts)-1]
	distance := map[int]int{}
	for i, source := range lines {
		if !strings.Contains(source, last) {
			continue
		}
		if line > 0 {
			distance[i] = max(i+1-line, line-i-1)
		} else if !strings.Contains(source, parts[0]) {
			distance[i] = 1
		}
		column, from := 0, 0
		for _, match := range word.FindAllStringIndex(source, -1) {
			if source[match[0]:match[1]] == last {
				column, from = column+len(utf16.Encode([]rune(source[from:match[0]]))), match[0]
				places = append(places, position{i, column})
			}
		}
	}
	slices.SortStableFunc(places, func(a, b position) int { return distance[a.Line] - distance[b.Line] })
	return places
}

// describe is a definition's signature and documentation, if the server has them.
func (s *session) describe(q question, params documentParams) []string {
	var hover struct{ Contents json.RawMessage }
	var markup struct{ Value string }
	if q.Action != "definition" || s.call("textDocument/hover", params, &hover) != nil || json.Unmarshal(hover.Contents, &markup) != nil {
		return nil
	}
	return []string{"", fmt.Sprintf("%.3000s", strings.TrimSpace(markup.Value))}
}

// name is a file's path from the workspace's root, or its full path if it lies outside.
func (w workspace) name(uri string) string { return strings.TrimPrefix(pathOf(uri), w.dir+"/") }

// quote shows each location with its line. Only the workspace is read, whatever a server names.
func (w workspace) quote(found locations) (lines []string) {
	slices.SortFunc(found, func(a, b location) int {
		return cmp.Or(strings.Compare(a.URI, b.URI), a.Range.Start.Line-b.Range.Start.Line)
	})
	var source []string
	for i, l := range found {
		file, n := w.name(l.URI), l.Range.Start.Line
		if i == 0 || l.URI != found[i-1].URI {
			if source = nil; len(lines) < maxLines && filepath.IsLocal(file) {
				text, _ := w.files.Text(file) // the place alone is still an answer
				source = strings.Split(text, "\n")
			}
		}
		line := fmt.Sprintf("%s:%d", file, n+1)
		if n >= 0 && n < len(source) {
			line += fmt.Sprintf(": %.200s", strings.TrimSpace(source[n]))
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

func (w workspace) outline(symbols []symbol, indent string) (lines []string) {
	slices.SortStableFunc(symbols, func(a, b symbol) int { return a.SelectionRange.Start.Line - b.SelectionRange.Start.Line })
	for _, s := range symbols {
		place := fmt.Sprint(s.SelectionRange.Start.Line + 1)
		if s.Location.URI != "" {
			place = fmt.Sprintf("%s:%d", w.name(s.Location.URI), s.Location.Range.Start.Line+1)
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%s%s: %s %s %.200s", indent, place, nameOf(kinds, s.Kind), s.Name, s.Detail), " "))
		lines = append(lines, w.outline(s.Children, indent+"  ")...)
	}
	return lines
}

func listed(lines []string, none string) []string {
	switch {
	case len(lines) == 0:
		return []string{none}
	case len(lines) > maxLines:
		return append(lines[:maxLines], fmt.Sprintf("(and %d more)", len(lines)-maxLines))
	}
	return lines
}
