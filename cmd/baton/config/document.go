package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"baton/board"
	"baton/board/plan"
)

// The limits of one config file.
const (
	MaxSize   = 256 << 10
	maxValues = 20_000 // with aliases expanded
)

// document is a config file that has been parsed, and knows where each of its settings stands.
type document struct {
	name   string
	root   *yaml.Node     // nil if the file holds no settings
	lines  map[string]int // by dotted key
	values int
	// explain, if set, says why a top-level key that is known elsewhere has no place in this file.
	explain func(key string) string
}

// readAll takes the result of opening a config file. A missing one reads as empty.
func readAll(file io.ReadCloser, err error) ([]byte, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func parse(name string, data []byte) (*document, error) {
	d := &document{name: name, lines: map[string]int{}}
	if len(data) > MaxSize {
		return nil, d.fault(0, "the file is over %d KB; keep only settings in it", MaxSize>>10)
	}
	text, err := plan.Decode(data)
	if err != nil {
		return nil, d.fault(0, "the text is not UTF-8; save the file as UTF-8")
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			cause := syntaxError.ReplaceAllString(err.Error(), ":${1}: ")
			return nil, board.Errorf(board.Invalid, "%s%s; indent with spaces, and quote a value that holds a colon or starts with a symbol",
				name, strings.Replace(cause, "::", ":", 1))
		case next.Content[0].Tag == "!!null":
		case d.root != nil:
			return nil, d.fault(next.Line, "a second YAML document starts here; remove the line of dashes")
		default:
			d.root = next.Content[0]
		}
	}
}

func (d *document) fault(line int, format string, args ...any) error {
	place := d.name
	if line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return board.Errorf(board.Invalid, "%s: %s", place, fmt.Sprintf(format, args...))
}

// blame gives a setting's fault, if there is one, the setting's line.
func (d *document) blame(key string, err error) error {
	if err == nil {
		return nil
	}
	// A section's own check may name the setting within it, as in "sandbox.hosts: ...".
	named, _, _ := strings.Cut(err.Error(), ":")
	return d.fault(cmp.Or(d.lines[named], d.lines[key]), "%v", err)
}

// decode fills target, a pointer to a struct whose fields have yaml tags.
func (d *document) decode(target any) error {
	if d.root == nil {
		return nil
	}
	if err := d.conform(d.root, reflect.TypeOf(target), ""); err != nil {
		return err
	}
	return d.blame("", d.root.Decode(target))
}

// conform holds a node to the type that it will be decoded into, so that every fault has a line and
// a fix. It forgives the letter case of a setting's name, and a list of one written without brackets.
func (d *document) conform(n *yaml.Node, t reflect.Type, key string) error {
	if d.values++; d.values > maxValues {
		return d.fault(n.Line, "the file holds over %d values; use fewer aliases", maxValues)
	}
	_, decodesItself := reflect.Zero(reflect.PointerTo(t)).Interface().(yaml.Unmarshaler)
	switch kind := t.Kind(); {
	case n.Kind == yaml.AliasNode:
		return d.conform(n.Alias, t, key)
	case n.Tag == "!!null":
		return nil
	case decodesItself:
		return d.blame(key, n.Decode(reflect.New(t).Interface()))
	case kind == reflect.Pointer:
		return d.conform(n, t.Elem(), key)
	case kind == reflect.Slice && n.Kind != yaml.MappingNode:
		return d.conformList(n, t.Elem(), key)
	case (kind == reflect.Struct || kind == reflect.Map) && n.Kind == yaml.MappingNode:
		return d.conformSection(n, t, key)
	case n.Decode(reflect.New(t).Interface()) != nil, n.Tag == "!!float" && reflect.Zero(t).CanInt():
		return d.fault(n.Line, "%s must be %s", cmp.Or(key, "the file"), shape(t))
	}
	return nil
}

func (d *document) conformList(n *yaml.Node, item reflect.Type, key string) error {
	if n.Kind == yaml.ScalarNode {
		only := *n
		*n = yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Content: []*yaml.Node{&only}}
	}
	for _, child := range n.Content {
		if err := d.conform(child, item, key); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) conformSection(n *yaml.Node, t reflect.Type, section string) error {
	for pair := range slices.Chunk(n.Content, 2) {
		name := pair[0]
		inner, err := d.typeOf(name, t, section)
		if err != nil {
			return err
		}
		key := strings.TrimPrefix(section+"."+name.Value, ".")
		if first, twice := d.lines[key]; twice && !strings.Contains(key, ".") {
			return d.fault(name.Line, "%s is also set on line %d; keep one of the two", key, first)
		}
		d.lines[key] = name.Line
		if err := d.conform(pair[1], inner, key); err != nil {
			return err
		}
	}
	return nil
}

// typeOf is the type of a section's entry. It gives a known setting's name its one spelling.
func (d *document) typeOf(name *yaml.Node, section reflect.Type, sectionKey string) (reflect.Type, error) {
	if section.Kind() == reflect.Map {
		return section.Elem(), nil
	}
	known, folded := settingsOf(section), strings.ReplaceAll(strings.ToLower(name.Value), "-", "_")
	if t, ok := known[folded]; ok {
		name.Value = folded
		return t, nil
	}
	if sectionKey == "" && d.explain != nil && d.explain(folded) != "" {
		return nil, d.fault(name.Line, "%s", d.explain(folded))
	}
	names := slices.Sorted(maps.Keys(known))
	fix := "use one of " + strings.Join(names, ", ")
	if near := board.Nearest(folded, names); near != "" {
		fix = fmt.Sprintf("did you mean %q?", near)
	}
	return nil, d.fault(name.Line, "there is no setting %q; %s", strings.TrimPrefix(sectionKey+"."+name.Value, "."), fix)
}

func settingsOf(section reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	for field := range section.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(known, settingsOf(field.Type))
		} else if field.IsExported() && name != "-" {
			known[cmp.Or(name, strings.ToLower(field.Name))] = field.Type
		}
	}
	return known
}

func shape(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a duration, such as 10m"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a section, with a `name: value` on each line"
	case reflect.Slice:
		return "a list, such as [one, two]"
	case reflect.String:
		return "one line of text; put it in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a plain number, such as 12.5"
	}
	return "a whole number, with no unit"
}
