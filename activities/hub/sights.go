package hub

import (
	"sync"

	"baton/activities/stage"
	"baton/board"
)

// sights is what running stages show live. It is in memory alone, so it works on a full disk too.
type sights struct {
	mu  sync.Mutex
	all map[board.StageID]*sight
}

type sight struct {
	text  []byte
	delay string
}

// Show passes on what a stage is doing now.
func (h *Hub) Show(id board.StageID, s stage.Sight) {
	delayChanged := h.sights.put(id, s)
	h.feed.send(board.Event{Board: id.Board, Task: id.Task, Journal: !delayChanged})
}

func (all *sights) put(id board.StageID, s stage.Sight) (delayChanged bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.all == nil {
		all.all = map[board.StageID]*sight{}
	}
	now := all.all[id]
	if now == nil {
		now = &sight{}
		all.all[id] = now
	}
	if !s.More {
		delayChanged, *now = now.delay != s.Delay, sight{delay: s.Delay}
	}
	if now.text = append(now.text, s.Text...); s == (stage.Sight{}) {
		delete(all.all, id)
	}
	return delayChanged
}

func (all *sights) text(id board.StageID) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.all[id]; s != nil {
		return string(s.text)
	}
	return ""
}

// delays says, by task, what a board's stages are waiting for.
func (all *sights) delays(boardID string) map[string]string {
	all.mu.Lock()
	defer all.mu.Unlock()
	delays := map[string]string{}
	for id, s := range all.all {
		if id.Board == boardID && s.delay != "" {
			delays[id.Task] = s.delay
		}
	}
	return delays
}
