package wire

import (
	"encoding/json"
	"slices"

	"baton/activities/llm"
)

// Kind is the sort of a [Piece].
type Kind string

// The kinds of piece.
const (
	Text    Kind = "text"
	Call    Kind = "call"
	Thought Kind = "thought"
)

// Piece is one block of an assistant's reply. Its JSON form is stored, without the
// text and the call, which the message holds already.
type Piece struct {
	Kind Kind     `json:"kind"`
	Text string   `json:"-"`
	Call llm.Call `json:"-"`
	Size int      `json:"size,omitempty"` // of Text, in bytes
	// Raw is the adapter's own: a whole thought, or what the provider attached to a text or call.
	Raw json.RawMessage `json:"raw,omitempty"`
}

// native is the content of [llm.Message.Native].
type native struct {
	Model  string  `json:"model"` // the spec
	Pieces []Piece `json:"pieces,omitempty"`
	// Fresh means that the provider refused the reasoning of the replies before this one.
	Fresh bool `json:"fresh,omitempty"`
}

// layouts finds, for each message, the pieces that this model stored and still accepts.
func (p *Prompt) layouts() [][]Piece {
	layouts := make([][]Piece, len(p.Messages))
	if p.without.reasoning {
		return layouts
	}
	for i, m := range slices.Backward(p.Messages) {
		var n native
		if m.Native == nil || json.Unmarshal(m.Native, &n) != nil || n.Model != p.Spec {
			continue
		}
		if layouts[i] = n.Pieces; n.Fresh {
			break
		}
	}
	return layouts
}

// fill puts a message's text and calls into its layout, or into a plain one if that no longer fits.
func fill(layout []Piece, m llm.Message) []Piece {
	if !fits(layout, m) {
		layout = append([]Piece{{Kind: Text, Size: len(m.Text)}}, slices.Repeat([]Piece{{Kind: Call}}, len(m.Calls))...)
	}
	for i, piece := range layout {
		layout[i].Text, m.Text = m.Text[:piece.Size], m.Text[piece.Size:]
		if piece.Kind == Call {
			layout[i].Call, m.Calls = m.Calls[0], m.Calls[1:]
		}
	}
	return slices.DeleteFunc(layout, func(p Piece) bool { return p.Kind == Text && blank(p.Text) })
}

func fits(layout []Piece, m llm.Message) bool {
	size, calls := 0, 0
	for _, piece := range layout {
		if piece.Size < 0 {
			return false
		}
		if size += piece.Size; piece.Kind == Call {
			calls++
		}
	}
	return size == len(m.Text) && calls == len(m.Calls)
}
