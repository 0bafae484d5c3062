package ui

import (
	"cmp"
	"fmt"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"baton/board"
)

// chart is the stages of some tasks along one axis of time. Places are percentages.
type chart struct {
	rows  []lane
	ticks []tick
}

type lane struct {
	card   board.Card
	stages []board.Stage
	bars   []bar
}

type bar struct{ class, x, width, title string }

type tick struct{ x, label string }

func (s *Server) timeline(c echo.Context, b boardLook) (templ.Component, error) {
	stages, err := s.Hub.Timeline(c.Request().Context(), b.ID)
	rows, pages := paginate(lanes(b.matching(b.Orchestrator, b.Tasks), stages), b.url, listSize)
	return timeline(b, newChart(rows, pick(b.State.Final(), b.Changed, time.Now())), pages), err
}

// lanes has a row for each card that has begun, in the order in which they did.
func lanes(cards []board.Card, stages []board.Stage) []lane {
	byID := make(map[string]*board.Card, len(cards))
	for i := range cards {
		byID[cards[i].ID] = &cards[i]
	}
	var rows []lane
	place := map[string]int{}
	for _, s := range stages {
		if byID[s.Task] == nil {
			continue
		}
		if _, seen := place[s.Task]; !seen {
			place[s.Task], rows = len(rows), append(rows, lane{card: *byID[s.Task]})
		}
		rows[place[s.Task]].stages = append(rows[place[s.Task]].stages, s)
	}
	return rows
}

func newChart(rows []lane, now time.Time) chart {
	if len(rows) == 0 {
		return chart{}
	}
	start, length := rows[0].stages[0].Started, time.Second
	for _, r := range rows {
		length = max(length, cmp.Or(r.stages[len(r.stages)-1].Ended, now).Sub(start))
	}
	at := func(d time.Duration) string { return percent(d.Seconds(), length.Seconds()*1.03) }
	for i, r := range rows {
		for _, s := range r.stages {
			took, look := cmp.Or(s.Ended, now).Sub(s.Started), lookOf(s)
			class := "stage-" + pick(look.state == board.Failed, "failed", string(s.Kind)) + pick(s.Ended.IsZero(), " open", "")
			title := fmt.Sprintf("%s: %s, %s", stageName(s), look.words, span(took))
			rows[i].bars = append(rows[i].bars, bar{class, at(s.Started.Sub(start)), at(max(took, length/250)), title})
		}
	}
	c := chart{rows: rows}
	for d, step := time.Duration(0), tickStep(length); d < length-step/3; d += step {
		c.ticks = append(c.ticks, tick{at(d), span(d)})
	}
	return c
}

// tickStep is a round step that gives a handful of ticks, each with a label of its own.
func tickStep(length time.Duration) time.Duration {
	for _, seconds := range []time.Duration{1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600} {
		if length < 7*seconds*time.Second {
			return seconds * time.Second
		}
	}
	const day = 24 * time.Hour
	return day * (1 + length/(7*day))
}
