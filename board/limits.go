package board

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
)

// MaxParallel is the most tasks that one board runs at once.
const MaxParallel = 1000

// Limits bound a board. In a request to change them, a zero field is left as it is.
type Limits struct {
	Parallel     int     `json:"parallel,omitempty"`
	Budget       float64 `json:"budget,omitempty"` // US dollars
	Tokens       int64   `json:"tokens,omitempty"` // for models whose price is unknown
	StageCalls   int     `json:"stage_calls,omitempty"`
	StageMinutes int     `json:"stage_minutes,omitempty"`
}

// DefaultLimits apply where the user sets none.
var DefaultLimits = Limits{Parallel: 4, Budget: 50, Tokens: 30_000_000, StageCalls: 200, StageMinutes: 120}

// With is l with the fields that change sets.
func (l Limits) With(change Limits) Limits {
	return Limits{
		Parallel:     cmp.Or(change.Parallel, l.Parallel),
		Budget:       cmp.Or(change.Budget, l.Budget),
		Tokens:       cmp.Or(change.Tokens, l.Tokens),
		StageCalls:   cmp.Or(change.StageCalls, l.StageCalls),
		StageMinutes: cmp.Or(change.StageMinutes, l.StageMinutes),
	}
}

// Validate refuses limits that no board could keep.
func (l Limits) Validate() error {
	switch {
	case l.Parallel < 0 || l.Parallel > MaxParallel:
		return Errorf(Invalid, "parallel is %d; use a number from 1 to %d", l.Parallel, MaxParallel)
	case l.Budget < 0 || math.IsNaN(l.Budget) || math.IsInf(l.Budget, 0):
		return Errorf(Invalid, "the budget is %v; use an amount of US dollars above 0", l.Budget)
	case l.Tokens < 0 || l.StageCalls < 0 || l.StageMinutes < 0:
		return Errorf(Invalid, "a limit is negative; use a number above 0")
	}
	return nil
}

// StageTime is how long a stage may be awake before it asks.
func (l Limits) StageTime() time.Duration { return time.Duration(l.StageMinutes) * time.Minute }

// Spent says which budget u has used up, or "".
func (l Limits) Spent(u Usage) string {
	switch {
	case u.Cost >= l.Budget:
		return fmt.Sprintf("the budget of $%.2f is spent", l.Budget)
	case u.Unpriced >= l.Tokens:
		return fmt.Sprintf("the budget of %s tokens is spent", humanize.Comma(l.Tokens))
	}
	return ""
}

// Usage is what model calls have consumed.
type Usage struct {
	Calls    int     `json:"calls"`
	Input    int64   `json:"input"` // all of the prompt, cached or not
	Cached   int64   `json:"cached"`
	Output   int64   `json:"output"`
	Cost     float64 `json:"cost"`
	Unpriced int64   `json:"unpriced"` // tokens that Cost leaves out, their price being unknown
}

// Plus is the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.Input + v.Input, u.Cached + v.Cached, u.Output + v.Output, u.Cost + v.Cost, u.Unpriced + v.Unpriced}
}

// String is the spend in a few characters: dollars where they are known, else tokens.
func (u Usage) String() string {
	dollars := fmt.Sprintf("$%.2f", u.Cost)
	if u.Cost > 0 && u.Cost < 0.005 {
		dollars = "<$0.01"
	}
	value, prefix := humanize.ComputeSI(float64(u.Unpriced))
	tokens := humanize.FtoaWithDigits(value, 1) + prefix + " tokens"
	switch {
	case u.Unpriced == 0:
		return dollars
	case u.Cost == 0:
		return tokens
	}
	return dollars + " + " + tokens
}
