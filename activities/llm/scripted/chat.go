package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"

	"baton/activities/llm"
)

type chatBody struct {
	ReasoningEffort string `json:"reasoning_effort"`
	Messages        []chatMessage
	Tools           []struct {
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
}

type chatMessage struct {
	Role       llm.Role
	Content    parts
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func parseChat(r *Request) error {
	body, err := decode[chatBody](r)
	r.Effort = body.ReasoningEffort
	err = cmp.Or(err, refuseIf(body.Tools != nil && len(body.Tools) == 0, "tools must not be an empty list"))
	for _, tool := range body.Tools {
		err = cmp.Or(err, r.addTool(tool.Function.Name, tool.Function.Parameters))
	}
	for i, m := range body.Messages {
		if i == 0 && m.Role == "system" {
			r.System = m.Content.message("").Text
		} else {
			err = cmp.Or(err, r.addChatMessage(m))
		}
	}
	return err
}

func (r *Request) addChatMessage(in chatMessage) error {
	if in.Role != llm.User && in.Role != llm.Assistant && in.Role != llm.ToolResult {
		return fmt.Errorf("role %q is not allowed here", in.Role)
	}
	m := in.Content.message(in.Role)
	m.CallID = in.ToolCallID
	for _, c := range in.ToolCalls {
		m.Calls = append(m.Calls, llm.Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
	}
	r.Messages = append(r.Messages, m)
	return refuseIf(len(m.Images) > 0 && m.Role != llm.User, "only user messages may hold images")
}

func streamChat(s *stream) {
	s.delta(object{"role": "assistant"}, nil)
	if s.Thinking != "" {
		s.delta(object{"reasoning_content": s.Thinking}, nil)
	}
	s.words(func(word string) { s.delta(object{"content": word}, nil) })
	for i, c := range s.Calls {
		half := halves(c.Arguments)
		first := object{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": half[0]}}
		s.delta(object{"tool_calls": []object{first}}, nil)
		s.delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half[1]}}}}, nil)
	}
	if s.broke(func() { s.data(errorBody(s.Reply)) }) {
		return
	}
	s.delta(object{}, new(s.finish("stop", "tool_calls", "length")))
	s.chunk([]object{}, object{
		"prompt_tokens": s.Usage.Tokens() - s.Usage.Output, "completion_tokens": s.Usage.Output, "total_tokens": s.Usage.Tokens(),
		"prompt_tokens_details": object{"cached_tokens": s.Usage.CacheRead, "cache_write_tokens": s.Usage.CacheWrite},
	})
	fmt.Fprint(s.w, "data: [DONE]\n\n")
}

func (s *stream) delta(delta object, finish *string) {
	s.chunk([]object{{"index": 0, "delta": delta, "finish_reason": finish}}, nil)
}

func (s *stream) chunk(choices []object, usage object) {
	s.data(object{"id": "chatcmpl-" + s.id, "object": "chat.completion.chunk", "model": s.model, "choices": choices, "usage": usage})
}
