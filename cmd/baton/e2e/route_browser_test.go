package e2e

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"baton/activities/llm/scripted"
	"baton/board"
)

func TestFromAReviewToABoardInTheBrowser(t *testing.T) {
	held := newLatch()
	w := newWorld(t, func(ctx context.Context, r scripted.Request) scripted.Reply {
		if r.Task == board.ReviewTask {
			held.hold(ctx)
		}
		return fussy(ctx, r)
	})
	w.topic()
	w.serve()
	b := w.openTab("/reviews")
	b.audit("review-new")
	b.holds(`(document.querySelector("[name=range]").value = "main..topic")`)
	b.click("#new-review .primary")
	b.shows("#standing", "In review")
	b.audit("review-running")
	held.open()
	b.shows(".panel .pill", "Hold")
	b.holds(`document.querySelector(".remark")?.previousElementSibling.textContent.includes("n / 0")`)
	b.audit("review")
	b.click("#fix button[data-body]")
	id := "fix-review-" + w.git("rev-parse", "--short=7", "HEAD")
	b.holds(`location.pathname === "/boards/%s"`, id)
	assert.Len(t, w.awaitBoard(id, board.Done).Tasks, 1)
}

func TestARoutedChatShowsWhoDidWhat(t *testing.T) {
	w := newWorld(t, routed(counting))
	w.config(roles)
	w.serve()
	w.ok("chat", "--mode", "build", "--id", "c", "Count.")
	b := w.openTab("/")
	b.do(chromedp.Navigate(w.address().URL + "/chats/c"))
	for _, text := range []string{"parser · classify · compat/small", "planner · plan · compat/deep · high effort", "validator · validate", "Condensed"} {
		b.shows("#turn-1", text)
	}
	b.holds(`document.querySelectorAll("#turn-1 .todos [aria-label=done]").length === 2`)
	b.holds(`document.getElementById("turn-1").innerText.split("Counted.").length === 2`)
	b.audit("chat-routed")
}
