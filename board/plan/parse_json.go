package plan

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// parseJSON reads one JSON value, or several in a row as JSON Lines has them.
func parseJSON(text string) ([]*value, error) {
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	var roots []*value
	for w := (jsonWalker{text: text, line: 1}); w.skip(); {
		root, err := w.value(0)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

func checkJSON(text string) error {
	for offset, decoder := 0, json.NewDecoder(strings.NewReader(text)); ; offset = int(decoder.InputOffset()) {
		err := decoder.Decode(&struct{}{})
		if errors.Is(err, io.EOF) {
			return nil
		}
		if _, valid := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !valid {
			return jsonFault(text, offset)
		}
	}
}

// jsonFault explains the broken value at offset. Unmarshal counts bytes exactly, which a Decoder does not.
func jsonFault(text string, offset int) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[offset:]), &struct{}{}))
	if !ok {
		return fault(lineAt(text, offset), "this is not valid JSON", "correct it")
	}
	at := offset + max(int(syntax.Offset)-1, 0)
	line := lineAt(text, at)
	switch {
	case strings.Contains(syntax.Error(), "max depth"):
		return tooDeep(line)
	case strings.HasPrefix(text[at:], "<<<<<<<"):
		return mergeConflict(line)
	}
	return fault(line, "this is not valid JSON: "+syntax.Error(), "look for a missing or extra comma, quote or bracket, here or just above")
}

func mergeConflict(line int) error {
	return fault(line, "the file has an unresolved merge conflict", "resolve it first")
}

// jsonWalker finds the values, with their places, in text that is known to be valid.
type jsonWalker struct {
	budget
	text     string
	at, line int
}

// skip moves to the next value or closing bracket, and reports whether there is one.
func (w *jsonWalker) skip() bool {
	for ; w.at < len(w.text); w.at++ {
		switch w.text[w.at] {
		case '\n':
			w.line++
		case ' ', '\t', ',', ':':
		default:
			return true
		}
	}
	return false
}

func (w *jsonWalker) value(depth int) (*value, error) {
	v := &value{kind: scalar, line: w.line, start: w.at, flow: true}
	err := w.spend(w.line, depth, 0)
	switch {
	case err != nil:
	case w.text[w.at] == '[':
		err = w.items(v, list, depth)
	case w.text[w.at] == '{':
		if err = w.items(v, mapping, depth); err == nil {
			err = v.checkKeys()
		}
	case w.text[w.at] == '"':
		v.text, err = w.quoted()
	default:
		if v.text = w.literal(); v.text == "null" {
			v.kind, v.text = null, ""
		}
	}
	v.end = w.at
	return v, err
}

func (w *jsonWalker) items(v *value, k kind, depth int) error {
	v.kind = k
	var key *value
	for w.at++; w.skip() && w.text[w.at] != ']' && w.text[w.at] != '}'; {
		item, err := w.value(depth + 1)
		if err != nil {
			return err
		}
		if k == mapping && key == nil {
			key = item
			continue
		}
		item.key, key, v.items = key, nil, append(v.items, item)
	}
	w.at++
	return nil
}

func (w *jsonWalker) quoted() (text string, err error) {
	start, escaped := w.at, false
	for w.at++; w.text[w.at] != '"'; w.at++ {
		if w.text[w.at] == '\\' {
			w.at, escaped = w.at+1, true
		}
	}
	w.at++
	if !escaped {
		return w.text[start+1 : w.at-1], nil
	}
	err = json.Unmarshal([]byte(w.text[start:w.at]), &text)
	return text, err
}

func (w *jsonWalker) literal() string {
	start := w.at
	for w.at < len(w.text) && strings.IndexByte(" \t\n,]}[{\"", w.text[w.at]) < 0 {
		w.at++
	}
	return w.text[start:w.at]
}
