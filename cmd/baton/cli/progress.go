package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/board"
	"baton/cmd/baton/console"
)

// progress remembers what has been said about a board, so that only changes are told.
type progress struct {
	told    map[string]moment
	notices []string
	state   board.State
}

type moment struct {
	state  board.State
	reason string
}

// changes has a line for each task that has moved on. Above a live view, only those worth keeping.
func (p *progress) changes(v board.View, live bool) (lines []console.Line) {
	first, width := p.told == nil, 0
	if first {
		p.told = map[string]moment{}
	}
	if len(v.Orchestrator) > 0 {
		width = len("_validate-1") // so that the column does not move when that task comes
	}
	cards := slices.Concat(v.Orchestrator, v.Tasks)
	for _, card := range cards {
		width = min(24, max(width, len(card.ID)))
	}
	for _, card := range cards {
		now, before := moment{card.State, card.Reason}, p.told[card.ID]
		p.told[card.ID] = now
		if old := first && card.State.Final(); now != before && !old && worthTelling(card, before, live) {
			lines = append(lines, stamped(console.Bold.Of(fmt.Sprintf("%-*s  ", width, card.ID)),
				stateStyle(card.State).Of(fmt.Sprintf("%-9s  ", card.State.Words())), console.Plain.Of(doing(card))))
		}
	}
	for _, notice := range v.Notices {
		if !slices.Contains(p.notices, notice) {
			lines = append(lines, stamped(console.Yellow.Of(notice)))
		}
	}
	if v.State == board.Paused && p.state != board.Paused {
		lines = append(lines, stamped(console.Yellow.Of("paused  "), console.Plain.Of(v.Reason)))
	}
	p.notices, p.state = v.Notices, v.State
	return lines
}

func worthTelling(card board.Card, before moment, live bool) bool {
	switch card.State {
	case board.Waiting:
		return !live && before.state == board.Running // such as for the provider
	case board.Running, board.Landing:
		return !live || card.Stage == board.StageWork && before.state != "" && before.state != board.Waiting && before.state != board.NeedsYou
	}
	return true
}

func stamped(spans ...console.Span) console.Line {
	return append(console.Line{console.Dim.Of(time.Now().Format("15:04:05  "))}, spans...)
}

// doing is a card's reason, with the worker if one is at work.
func doing(card board.Card) string {
	if card.Worker != "" && card.State == board.Running {
		return card.Worker + ": " + card.Reason
	}
	return card.Reason
}

// liveView is the board in at most height lines: what needs a person, what is moving, then what waits.
func liveView(v board.View, height int) []console.Line {
	const barWidth = 20
	filled := barWidth * v.Finished / max(1, v.Total)
	lines := []console.Line{{
		console.Bold.Of(v.ID + "  "), console.Green.Of(strings.Repeat("━", filled)), console.Dim.Of(strings.Repeat("─", barWidth-filled)),
		console.Plain.Of("  " + strings.Join(figures(v), " · ")),
	}}
	var cards []board.Card
	for _, state := range []board.State{board.NeedsYou, board.Failed, board.Running, board.Landing, board.Waiting, board.Blocked} {
		for _, card := range slices.Concat(v.Orchestrator, v.Tasks) {
			if card.State == state {
				cards = append(cards, card)
			}
		}
	}
	room := max(0, min(height-2, 16))
	var rows []console.Line
	for _, card := range cards[:min(room, len(cards))] {
		style, age := console.Plain, ""
		if card.State == board.Waiting || card.State == board.Blocked {
			style = console.Dim
		} else if !card.Since.IsZero() {
			age = span(time.Since(card.Since))
		}
		rows = append(rows, console.Line{mark(card.State), style.Of(board.Headline(card.ID, 24)), console.Dim.Of(age),
			style.Of(board.Headline(doing(card), 48)), console.Dim.Of(card.Title)})
	}
	lines = append(lines, console.Table(rows)...)
	if len(cards) > room {
		lines = append(lines, console.Line{console.Dim.Of(fmt.Sprintf("   and %d more", len(cards)-room))})
	}
	return lines
}
