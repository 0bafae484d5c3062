package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"

	"baton/activities/llm"
)

type responsesBody struct {
	Instructions string
	Reasoning    struct{ Effort string }
	Input        []item
	Tools        []struct {
		Name       string
		Parameters json.RawMessage
	}
}

type item struct {
	Type, ID        string
	Role            llm.Role
	Content, Output parts
	Summary         parts
	CallID          string `json:"call_id"`
	Name, Arguments string
	Encrypted       string `json:"encrypted_content"`
}

func parseResponses(r *Request) error {
	body, err := decode[responsesBody](r)
	r.System, r.Effort = body.Instructions, body.Reasoning.Effort
	for _, tool := range body.Tools {
		err = cmp.Or(err, r.addTool(tool.Name, tool.Parameters))
	}
	for i, item := range body.Input {
		if item.Type == "reasoning" {
			err = cmp.Or(err, checkReasoning(r.Model, item, body.Input[i+1:]))
		} else {
			err = cmp.Or(err, r.addItem(item))
		}
	}
	return err
}

// checkReasoning holds a reasoning item to the rules of a server that stores nothing.
func checkReasoning(model string, it item, rest []item) error {
	followed := len(rest) > 0 && (rest[0].Type == "function_call" || rest[0].Type == "reasoning" || rest[0].Role == llm.Assistant)
	return cmp.Or(
		refuseIf(it.Summary == nil, "a reasoning item needs a summary"),
		refuseIf(it.Encrypted != sign(model, it.ID), "the encrypted content of a reasoning item could not be verified"),
		refuseIf(!followed, "a reasoning item was provided without its required following item"))
}

func (r *Request) addItem(it item) error {
	switch it.Type {
	case "", "message":
		r.addPiece(it.Content.message(it.Role))
	case "function_call":
		r.addPiece(llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: it.CallID, Name: it.Name, Arguments: it.Arguments}}})
	case "function_call_output":
		m := it.Output.message(llm.ToolResult)
		m.CallID = it.CallID
		r.addPiece(m)
	default:
		return fmt.Errorf("unknown item type %q", it.Type)
	}
	return nil
}

// addPiece appends a message, joining the items of one reply.
func (r *Request) addPiece(m llm.Message) {
	if n := len(r.Messages); n > 0 && m.Role == llm.Assistant && r.Messages[n-1].Role == llm.Assistant {
		r.Messages[n-1].Text += m.Text
		r.Messages[n-1].Calls = append(r.Messages[n-1].Calls, m.Calls...)
		return
	}
	r.Messages = append(r.Messages, m)
}

func streamResponses(s *stream) {
	response := object{"id": "resp_" + s.id, "object": "response", "model": s.model, "status": "in_progress", "output": []object{}}
	s.event("response.created", object{"response": response})
	response["output"] = streamItems(s)
	if s.broke(func() {
		response["status"], response["error"] = "failed", errorBody(s.Reply)["error"]
		s.event("response.failed", object{"response": response})
	}) {
		return
	}
	status := s.finish("completed", "completed", "incomplete")
	if response["status"] = status; s.Truncated {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	response["usage"] = object{
		"input_tokens": s.Usage.Tokens() - s.Usage.Output, "output_tokens": s.Usage.Output, "total_tokens": s.Usage.Tokens(),
		"input_tokens_details": object{"cached_tokens": s.Usage.CacheRead, "cache_write_tokens": s.Usage.CacheWrite},
	}
	s.event("response."+status, object{"response": response})
}

func streamItems(s *stream) []object {
	output := []object{}
	delta := func(kind, text string) {
		s.event("response."+kind+".delta", object{"output_index": len(output), "delta": text})
	}
	send := func(kind, id string, whole object, deltas func()) {
		s.event("response.output_item.added", object{"output_index": len(output), "item": object{"type": kind, "id": id}})
		deltas()
		whole["type"], whole["id"] = kind, id
		s.event("response.output_item.done", object{"output_index": len(output), "item": whole})
		output = append(output, whole)
	}
	if id := "rs_" + s.id; s.Thinking != "" {
		reasoning := object{"summary": []object{{"type": "summary_text", "text": s.Thinking}}, "encrypted_content": sign(s.model, id)}
		send("reasoning", id, reasoning, func() { delta("reasoning_summary_text", s.Thinking) })
	}
	if s.Text != "" {
		content := []object{{"type": "output_text", "text": s.Text, "annotations": []object{}}}
		send("message", "msg_"+s.id, object{"role": "assistant", "status": "completed", "content": content}, func() {
			s.words(func(word string) { delta("output_text", word) })
		})
	}
	for _, c := range s.Calls {
		call := object{"call_id": c.ID, "name": c.Name, "arguments": c.Arguments, "status": "completed"}
		send("function_call", "fc_"+c.ID, call, func() { delta("function_call_arguments", c.Arguments) })
	}
	return output
}
