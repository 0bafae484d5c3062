package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"baton/board"
	"baton/modes"
)

// UserSettings is all that a worker can reach of the user's config.
type UserSettings interface {
	// Describe shows the settings, with no secret. Limits are those in force.
	Describe() (text string, limits board.Limits, err error)
	SetLimit(name string, value json.Number) error
}

type settingsArgs struct {
	Name  string  `json:"name,omitempty" jsonschema:"The limit to change: parallel, budget (US dollars), tokens, stage_calls or stage_minutes"`
	Value float64 `json:"value,omitempty"`
}

// Settings is the settings tool. It can change only a limit, and raises one only with the user's yes:
// what a worker has read must not be able to spend their money.
func Settings(settings UserSettings, ask func(context.Context, board.Ask) (board.Answer, error)) Tool {
	return Define(modes.Settings, "With no argument, read the user's Baton settings. When they ask, change a limit for their later boards and chats.", func(args settingsArgs) (Action, error) {
		return Action{Run: func(ctx context.Context, a Attempt) (board.Entry, error) {
			text, limits, err := settings.Describe()
			if err != nil {
				return board.Entry{}, Mistake(err.Error())
			} else if args == (settingsArgs{}) {
				return Say("%s", text)
			}
			name := strings.ToLower(strings.TrimSpace(args.Name))
			was, value, err := limitChange(limits, name, args.Value)
			if err != nil {
				return board.Entry{}, err
			}
			if args.Value > was {
				answer, err := ask(ctx, board.Ask{Key: a.Key + "-raise", Kind: board.AskApproval, Text: fmt.Sprintf("Raise %s in your settings from %s to %s?", name, numberOf(was), value)})
				if err != nil || !answer.Yes {
					return denied(Declined(answer)), err
				}
			}
			if err := settings.SetLimit(name, value); err != nil {
				return board.Entry{}, Mistake(err.Error())
			}
			return Say("%s is now %s, for boards and chats that start from now on.", name, value)
		}}, nil
	})
}

func numberOf(value float64) json.Number {
	return json.Number(strconv.FormatFloat(value, 'f', -1, 64))
}

// limitChange checks that name is a limit, and that it can take the value.
func limitChange(l board.Limits, name string, value float64) (was float64, _ json.Number, _ error) {
	limits := map[string]float64{"parallel": float64(l.Parallel), "budget": l.Budget, "tokens": float64(l.Tokens), "stage_calls": float64(l.StageCalls), "stage_minutes": float64(l.StageMinutes)}
	was, known := limits[name]
	switch {
	case !known:
		return 0, "", Mistakef("This tool changes only %s. The user changes anything else themselves, in config.yaml or on the Settings page; tell them how.", strings.Join(slices.Sorted(maps.Keys(limits)), ", "))
	case value <= 0 || name != "budget" && value != math.Trunc(value):
		return 0, "", Mistake("value must be above 0, and a whole number for all but budget.")
	}
	return was, numberOf(value), nil
}
