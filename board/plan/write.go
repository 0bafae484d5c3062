package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"baton/board"
)

// YAML writes a plan in Baton's format. Reading it gives the same goal, commands, context and tasks.
func YAML(p board.Plan) ([]byte, error) {
	p.Format = ""
	// Going through JSON takes the names and order of the fields from the structs' one set of tags.
	data, err := json.Marshal(p)
	if err != nil {
		return nil, fmt.Errorf("write plan: %w", err)
	}
	roots, err := parseJSON(string(data))
	if err != nil {
		return nil, fmt.Errorf("write plan: %w", err)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlNode(roots[0], data)); err != nil {
		return nil, fmt.Errorf("write plan: %w", err)
	}
	return out.Bytes(), encoder.Close()
}

func yamlNode(v *value, src []byte) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: v.text}
	switch {
	case v.kind == mapping:
		n.Kind = yaml.MappingNode
	case v.kind == list:
		if n.Kind = yaml.SequenceNode; len(v.items) > 0 && v.items[0].is(scalar) {
			n.Style = yaml.FlowStyle
		}
	case src[v.start] == '"':
		if n.Tag = "!!str"; needsEscapes(v.text) {
			n.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, item := range v.items {
		if item.key != nil {
			n.Content = append(n.Content, yamlNode(item.key, src))
		}
		n.Content = append(n.Content, yamlNode(item, src))
	}
	return n
}

// needsEscapes reports text that a plain or block scalar would not carry unchanged.
func needsEscapes(text string) bool {
	return text != strings.TrimLeftFunc(text, unicode.IsSpace) ||
		strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) })
}

// Schema is the JSON Schema of Baton's format, for editors.
func Schema() []byte {
	schema, err := jsonschema.For[board.Plan](nil)
	if err != nil {
		panic(err) // the structs are fixed, and a test calls this
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Baton plan"
	schema.Properties["$schema"] = &jsonschema.Schema{Type: "string", Description: "Where an editor finds this schema."}
	tasks := schema.Properties["tasks"]
	tasks.Type, tasks.Types, tasks.MinItems, tasks.MaxItems = "array", nil, new(1), new(board.MaxTasks)
	task := tasks.Items
	task.AnyOf = []*jsonschema.Schema{{Required: []string{"title"}}, {Required: []string{"brief"}}, {Required: []string{"run"}}}
	allow(task.Properties["id"], "number")
	allow(task.Properties["needs"].Items, "number")
	allow(task.Properties["needs"], "string", "number")
	allow(task.Properties["touches"], "string")
	allow(schema.Properties["context"], "string")
	for _, command := range []*jsonschema.Schema{task.Properties["run"], task.Properties["check"], schema.Properties["check"], schema.Properties["setup"]} {
		allow(command, "boolean")
	}
	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		panic(err)
	}
	return append(data, '\n')
}

// allow widens a field to the other spellings that the reader takes.
func allow(s *jsonschema.Schema, types ...string) {
	if s.Type != "" {
		s.Type, s.Types = "", []string{s.Type}
	}
	s.Types = append(s.Types, types...)
}
