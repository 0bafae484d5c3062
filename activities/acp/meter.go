package acp

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"

	"baton/activities/llm"
	"baton/board"
)

const bytesPerToken = 4

// meter counts usage. An agent gives its figures when a turn ends, which may be hours away or
// never, so each reply carries an estimate, and the end of the turn puts the sum right.
type meter struct {
	base float64 // the session's cost when the turn began

	context   int64 // the size of the agent's latest model call, if it has said
	cost      *float64
	replies   int
	estimated int64
}

func (m *meter) hear(h heard) {
	m.context, m.cost = cmp.Or(h.context, m.context), cmp.Or(h.cost, m.cost)
}

func (m *meter) estimate(req llm.Request) llm.Usage {
	size := len(req.System)
	for _, message := range req.Messages {
		size += len(message.Text)
		for _, c := range message.Calls {
			size += len(c.Arguments)
		}
	}
	tokens := cmp.Or(m.context, int64(size/bytesPerToken))
	m.replies++
	m.estimated += tokens
	return llm.Usage{Input: tokens}
}

// settle returns what the turn used, and what to add to its estimates to make them that.
func (m *meter) settle(reported *sdk.Usage) (turn, correction board.Usage) {
	turn.Input = m.estimated
	if reported != nil && reported.TotalTokens > reported.OutputTokens {
		// Agents differ on whether their input includes what was cached. Their totals all do.
		turn.Input, turn.Output = reported.TotalTokens-reported.OutputTokens, reported.OutputTokens
		turn.Cached = *cmp.Or(reported.CachedReadTokens, new(int64))
	}
	if m.cost != nil {
		if turn.Cost = *m.cost - m.base; turn.Cost < 0 { // it has started counting anew
			turn.Cost = *m.cost
		}
		m.base = *m.cost
	}
	if turn.Cost == 0 {
		turn.Unpriced = turn.Input + turn.Output
	}
	correction = turn.Plus(board.Usage{Input: -m.estimated, Unpriced: -m.estimated})
	*m = meter{base: m.base}
	return turn, correction
}
