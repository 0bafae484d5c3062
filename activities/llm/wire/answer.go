package wire

import (
	"crypto/rand"
	"slices"

	"baton/activities/llm"
)

// Answer is a stream that was read to its finish reason.
type Answer struct {
	Pieces    []Piece
	Usage     llm.Usage // counts that the server left out are zero
	Truncated bool
}

func (a Answer) reply(p *Prompt, fresh bool) llm.Reply {
	m := llm.Message{Role: llm.Assistant}
	for i, piece := range a.Pieces {
		m.Text += piece.Text
		a.Pieces[i].Size = len(piece.Text)
		if piece.Kind == Call {
			m.Calls = append(m.Calls, a.call(piece.Call, p.Messages, m))
		}
	}
	if layout := a.layout(); layout != nil || fresh {
		m.Native = marshal(native{Model: p.Spec, Pieces: layout, Fresh: fresh})
	}
	return llm.Reply{Message: m, Model: p.Spec, Usage: p.Price.apply(a.usage(p)), Truncated: a.Truncated}
}

// call mends what some servers send: no id, the same id every turn, or nothing for no arguments.
func (a Answer) call(c llm.Call, earlier []llm.Message, current llm.Message) llm.Call {
	hasID := func(m llm.Message) bool {
		return slices.ContainsFunc(m.Calls, func(other llm.Call) bool { return other.ID == c.ID })
	}
	if c.ID == "" || hasID(current) || slices.ContainsFunc(earlier, hasID) {
		c.ID = "call_" + rand.Text()
	}
	if blank(c.Arguments) && !a.Truncated {
		c.Arguments = "{}"
	}
	return c
}

// layout is the pieces worth storing: none, if the message says it all. A thought
// that nothing follows is dropped, because providers refuse it.
func (a Answer) layout() []Piece {
	pieces := slices.Clone(a.Pieces)
	for i, piece := range slices.Backward(pieces) {
		if piece.Kind == Call || !blank(piece.Text) {
			break
		}
		if piece.Kind == Thought {
			pieces = slices.Delete(pieces, i, i+1)
		}
	}
	if !slices.ContainsFunc(pieces, func(p Piece) bool { return p.Raw != nil }) {
		return nil
	}
	return pieces
}

// usage estimates the counts that the server left out, so that budgets and compaction still work.
func (a Answer) usage(p *Prompt) llm.Usage {
	const bytesPerToken, tokensPerImage = 4, 1500
	u := a.Usage
	if u.Tokens() == u.Output {
		size := p.sent
		for _, m := range p.Messages {
			for _, image := range m.Images {
				size += tokensPerImage*bytesPerToken - len(image.Data)*4/3
			}
		}
		u.Input = int64(max(size/bytesPerToken, 1))
	}
	if u.Output == 0 {
		for _, piece := range a.Pieces {
			u.Output += int64((len(piece.Text)+len(piece.Call.Arguments)+len(piece.Raw))/bytesPerToken + 1)
		}
	}
	return u
}
