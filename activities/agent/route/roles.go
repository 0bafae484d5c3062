package route

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/board"
)

// Roles is `roles:` in the user's config. A role that is left out is never called, and so its steps are skipped.
type Roles struct {
	Planner   *Seat `yaml:"planner"`
	Validator *Seat `yaml:"validator"`
	Executor  *Seat `yaml:"executor"`
	Parser    *Seat `yaml:"parser"`
	// Boards gives the workers on boards the pipeline too.
	Boards bool `yaml:"boards"`
}

// Seat is who fills a role.
type Seat struct {
	Model     string   `yaml:"model"` // the conversation's own, if empty
	Effort    Effort   `yaml:"effort"`
	Fallbacks []string `yaml:"fallbacks"`
}

// Seats is the roles that are configured.
func (r Roles) Seats() map[board.Role]*Seat {
	seats := map[board.Role]*Seat{board.Planner: r.Planner, board.Validator: r.Validator, board.Executor: r.Executor, board.Parser: r.Parser}
	maps.DeleteFunc(seats, func(_ board.Role, s *Seat) bool { return s == nil })
	return seats
}

// Seat is who fills a role. It is empty for one that is not configured.
func (r Roles) Seat(role board.Role) Seat { return *cmp.Or(r.Seats()[role], &Seat{}) }

// Effort is how hard a model thinks. "" leaves that to the model.
type Effort string

// The efforts.
const (
	Low    Effort = "low"
	Medium Effort = "medium"
	High   Effort = "high"
)

var efforts = []Effort{Low, Medium, High}

// ParseEffort reads an effort in any letter case.
func ParseEffort(text string) (Effort, error) {
	e := Effort(strings.ToLower(strings.TrimSpace(text)))
	if e != "" && !slices.Contains(efforts, e) {
		return "", fmt.Errorf("effort is %q; use low, medium or high", text)
	}
	return e, nil
}

// level takes a model's own effort for medium, so that only high replaces it: anything less might lower it.
func (e Effort) level() int { return slices.Index(efforts, cmp.Or(e, Medium)) }

// atLeast never lowers an effort.
func (e Effort) atLeast(level int) Effort {
	if level <= e.level() {
		return e
	}
	return efforts[min(level, len(efforts)-1)]
}

// Models lists every model that the roles name.
func (r Roles) Models() (specs []string) {
	for _, seat := range r.Seats() {
		specs = append(append(specs, seat.Model), seat.Fallbacks...)
	}
	slices.Sort(specs)
	return slices.DeleteFunc(slices.Compact(specs), func(spec string) bool { return spec == "" })
}
