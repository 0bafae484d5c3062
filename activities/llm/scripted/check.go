package scripted

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"baton/activities/llm"
)

// The checks are the strictest of the providers': what passes here should pass anywhere.

var namePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkConversation(r Request) error {
	switch {
	case r.Model == "":
		return errors.New("model is required")
	case len(r.Messages) == 0:
		return errors.New("at least one message is required")
	}
	for i, m := range r.Messages {
		if err := checkMessage(m); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	return checkPairs(r.Messages)
}

func checkMessage(m llm.Message) error {
	if strings.TrimSpace(m.Text) == "" && len(m.Calls)+len(m.Images) == 0 {
		return errors.New("content must not be empty")
	}
	for _, c := range m.Calls {
		var arguments map[string]json.RawMessage
		if json.Unmarshal([]byte(c.Arguments), &arguments) != nil || arguments == nil {
			return fmt.Errorf("the arguments of call %q are not a JSON object", c.ID)
		}
		if !namePattern.MatchString(c.ID) || !namePattern.MatchString(c.Name) {
			return fmt.Errorf("call id %q and name %q must match %s", c.ID, c.Name, namePattern)
		}
	}
	return nil
}

// checkPairs wants each call answered once, before any other message.
func checkPairs(messages []llm.Message) error {
	waiting, seen := map[string]bool{}, map[string]bool{}
	for i, m := range messages {
		if m.Role == llm.ToolResult && !waiting[m.CallID] {
			return fmt.Errorf("message %d: result %q answers no open tool call", i, m.CallID)
		} else if m.Role != llm.ToolResult && len(waiting) > 0 {
			return fmt.Errorf("message %d: a tool call before it has no result", i)
		}
		delete(waiting, m.CallID)
		for _, c := range m.Calls {
			if seen[c.ID] {
				return fmt.Errorf("message %d: call id %q is used twice", i, c.ID)
			}
			waiting[c.ID], seen[c.ID] = true, true
		}
	}
	if len(waiting) > 0 {
		return errors.New("the last tool call has no result")
	}
	return nil
}

// schema is the part of a JSON Schema that providers check.
type schema struct {
	Type                json.RawMessage
	Properties          map[string]json.RawMessage
	Required            []string
	Items               json.RawMessage
	OneOf, AnyOf, AllOf []json.RawMessage
}

func (r *Request) addTool(name string, parameters json.RawMessage) error {
	var top schema
	switch {
	case !namePattern.MatchString(name):
		return fmt.Errorf("tool name %q must match %s", name, namePattern)
	case slices.Contains(r.Tools, name):
		return fmt.Errorf("tool name %q is used twice", name)
	case json.Unmarshal(parameters, &top) != nil || string(top.Type) != `"object"` || top.Properties == nil:
		return fmt.Errorf("tool %s: the schema must have type object, and properties", name)
	case len(top.OneOf)+len(top.AnyOf)+len(top.AllOf) > 0:
		return fmt.Errorf("tool %s: the schema must not have oneOf, anyOf or allOf at the top", name)
	case hasBareArray(parameters):
		return fmt.Errorf("tool %s: an array schema is missing items", name)
	}
	r.Tools = append(r.Tools, name)
	return nil
}

func hasBareArray(raw json.RawMessage) bool {
	var s schema
	if json.Unmarshal(raw, &s) != nil {
		return false // absent, or a boolean schema
	}
	for _, property := range s.Properties {
		if hasBareArray(property) {
			return true
		}
	}
	return s.Items == nil && strings.Contains(string(s.Type), `"array"`) || hasBareArray(s.Items)
}

// parts is content that every API allows as either a string or a list of blocks.
type parts []part

type part struct {
	Type, Text string
	ImageURL   json.RawMessage `json:"image_url"` // a string in Responses, an object in Chat Completions

	// The rest are Anthropic's.
	ID, Name            string
	Input               json.RawMessage
	Thinking, Signature string
	ToolUseID           string `json:"tool_use_id"`
	IsError             bool   `json:"is_error"`
	Content             parts
	Source              llm.Image
}

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]part)(p))
	}
	*p = parts{{Type: "text"}}
	return json.Unmarshal(data, &(*p)[0].Text)
}

// message gathers the text and images.
func (p parts) message(role llm.Role) llm.Message {
	m := llm.Message{Role: role}
	for _, part := range p {
		m.Text += part.Text
		if part.Type == "image" {
			m.Images = append(m.Images, part.Source)
		} else if part.ImageURL != nil {
			m.Images = append(m.Images, dataURL(part.ImageURL))
		}
	}
	return m
}

var dataURLPattern = regexp.MustCompile(`"data:([^;]+);base64,([^"]+)"`)

func dataURL(raw json.RawMessage) llm.Image {
	match := dataURLPattern.FindSubmatch(raw)
	if match == nil {
		return llm.Image{}
	}
	data, _ := base64.StdEncoding.DecodeString(string(match[2]))
	return llm.Image{MediaType: string(match[1]), Data: data}
}

// refuseIf turns a broken rule into an error. [cmp.Or] then picks the first.
func refuseIf(broken bool, rule string) error {
	if broken {
		return errors.New(rule)
	}
	return nil
}

// decode reads a request's body, which must ask for a stream.
func decode[T any](r *Request) (T, error) {
	var body T
	var head struct {
		Model  string
		Stream bool
	}
	err := cmp.Or(json.Unmarshal(r.Body, &body), json.Unmarshal(r.Body, &head))
	r.Model = head.Model
	return body, cmp.Or(err, refuseIf(!head.Stream, "this server only streams"))
}
