package config

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"baton/board/plan"
)

// Edit is a change to one setting.
type Edit struct {
	path  []string
	value any
}

// Set gives the setting at a path, such as "sandbox", "network", a value. An empty value removes it.
func Set(value any, path ...string) Edit { return Edit{path, value} }

// Save changes settings in the user's file, unless the result would be wrong. Only the top-level
// sections that hold an edit are written anew, and they keep their comments.
func (s *Source) Save(edits ...Edit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, err := s.read()
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if data, err = edit.apply(s.paths.File(), data); err != nil {
			return err
		}
	}
	if _, err := parseUser(s.paths.File(), data); err != nil {
		return err
	}
	target, _ := filepath.EvalSymlinks(s.paths.File()) // a link into a folder of dotfiles stays a link
	err = os.MkdirAll(s.paths.Config, 0o700)
	if err = cmp.Or(err, renameio.WriteFile(cmp.Or(target, s.paths.File()), data, 0o600)); err != nil {
		return fmt.Errorf("save settings: %w", err)
	}
	return nil
}

func (e Edit) apply(name string, data []byte) ([]byte, error) {
	d, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	if err := d.decode(&User{}); err != nil {
		return nil, err
	}
	text, _ := plan.Decode(data) // parse has accepted it
	lines := slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	if text == "" {
		lines = nil
	}
	section, from, to := d.section(e.path[0], lines)
	if err := set(section, e.path, e.value); err != nil {
		return nil, fmt.Errorf("write %s: %w", strings.Join(e.path, "."), err)
	}
	written, err := render(section)
	return []byte(strings.Join(slices.Replace(lines, from, to, written), "")), err
}

// section returns a mapping with only one top-level setting, and the lines that it stands on,
// less the comments above and below it. For a setting that is absent, those are none, at the end.
func (d *document) section(key string, lines []string) (only *yaml.Node, from, to int) {
	only, from, to = &yaml.Node{Kind: yaml.MappingNode}, len(lines), len(lines)
	if d.root == nil {
		return only, from, to
	}
	if d.root.Style == yaml.FlowStyle || d.root.Column > 1 {
		return d.root, 0, to
	}
	i := indexOf(d.root, key)
	if i < 0 {
		return only, from, to
	}
	only.Content, from = d.root.Content[i:i+2:i+2], d.root.Content[i].Line-1
	if i+2 < len(d.root.Content) {
		to = d.root.Content[i+2].Line - 1
	}
	for strings.TrimSpace(lines[to-1]) == "" || strings.HasPrefix(strings.TrimSpace(lines[to-1]), "#") && !endsInBlock(only) {
		to--
	}
	only.Content[0].HeadComment = ""
	for n := only; len(n.Content) > 0; n = n.Content[len(n.Content)-1] {
		for _, last := range n.Content[max(0, len(n.Content)-2):] {
			last.FootComment = ""
		}
	}
	return only, from, to
}

// endsInBlock reports whether a node ends in a block of text, in which a # starts no comment.
func endsInBlock(n *yaml.Node) bool {
	if len(n.Content) > 0 {
		return endsInBlock(n.Content[len(n.Content)-1])
	}
	return n.Style == yaml.LiteralStyle || n.Style == yaml.FoldedStyle
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func set(mapping *yaml.Node, path []string, value any) error {
	i := indexOf(mapping, path[0])
	if i < 0 {
		i = len(mapping.Content)
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: path[0]}, &yaml.Node{})
	}
	node, remove, err := mapping.Content[i+1], isEmpty(value), error(nil)
	if len(path) > 1 {
		if node.Kind != yaml.MappingNode {
			*node = yaml.Node{Kind: yaml.MappingNode}
		}
		err = set(node, path[1:], value)
		remove = len(node.Content) == 0
	} else if !remove {
		comment := node.LineComment
		err = node.Encode(value)
		if node.LineComment = comment; comment != "" && node.Kind != yaml.ScalarNode {
			node.Style = yaml.FlowStyle // it was on one line, and its comment stays beside it
		}
	}
	if remove {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
	return err
}

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

func render(mapping *yaml.Node) (string, error) {
	if len(mapping.Content) == 0 {
		return "", nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(mapping), encoder.Close()); err != nil {
		return "", fmt.Errorf("write settings: %w", err)
	}
	return out.String(), nil
}
