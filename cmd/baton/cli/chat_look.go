package cli

import (
	"context"
	"fmt"

	"baton/board"
	"baton/cmd/baton/console"
	"baton/ui"
)

func (a *app) listChats(ctx context.Context, hub ui.Hub) error {
	chats, err := hub.ListChats(ctx)
	if err != nil {
		return err
	}
	return a.result(append([]board.Summary{}, chats...), func() {
		for _, s := range chats {
			a.out.Fitted(console.Line{console.Bold.Of(s.ID + "  "), console.Plain.Of(s.Goal),
				console.Dim.Of(fmt.Sprintf("  %s, %s, %s, %s", s.Reason, count(s.Total, "turn"), s.Usage, s.Repo))})
		}
		if len(chats) == 0 {
			a.log.Printf("There are no chats yet. Start one with `baton chat`.\n")
		}
	})
}

// showChat is status for a chat.
func (a *app) showChat(ctx context.Context, hub ui.Hub, id string) (err error) {
	c := &chatting{app: a}
	if c.view, err = hub.Chat(ctx, id, 0); err != nil {
		return err
	}
	return a.result(c.view, func() {
		last, _ := c.view.Turn(c.view.Last)
		a.out.Line(console.Bold.Of(c.view.Goal), console.Dim.Of(" · "+count(c.view.Last, "turn")+" · "+c.view.Reason))
		a.out.Lines(c.footer(last)...)
	})
}

// resumeChat is resume for a chat: it sees a turn that is under way to its end.
func (a *app) resumeChat(ctx context.Context, id string, limits board.Limits) error {
	c := &chatting{app: a, request: board.ChatRequest{ID: id, Limits: limits}}
	return c.stayWith(ctx, c.once)
}
