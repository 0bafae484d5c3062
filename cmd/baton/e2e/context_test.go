package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/llm/scripted"
	"baton/board"
)

func TestALaterTaskKnowsWhatAnEarlierOneLearned(t *testing.T) {
	w := newWorld(t, func(_ context.Context, r scripted.Request) scripted.Reply {
		if r.Task == "first" {
			return r.Step(writeFile("money.go", "func roundInvoiceTotal() {}\n"), scripted.Call("recall", args{"query": "invoice rounding"}), scripted.Call("skill", args{"name": "release"}),
				scripted.Call("handoff", args{"outcome": "done", "summary": "Added it.", "findings": []string{"Tests need -tags sqlite."}}))
		}
		return r.Step(writeFile("logo.txt", "x"), scripted.Call("remember", args{"text": "No."}), handoff("done"))
	})
	w.config("embedding: compat/vectors")
	w.write(".claude/skills/release/SKILL.md", "---\ndescription: Cut a release.\n---\nTag it first.\n")
	w.ok("run", "--id", "one", "--no-review", w.plan("tasks: [{id: first, title: Add rounding}]"))
	assert.Contains(t, w.lastSeen("first", "coder"), "## money.go:1-1", "a worker finds its own change")
	assert.Contains(t, w.lastSeen("first", "coder"), "Tag it first.")

	w.ok("run", "--id", "two", "--no-review", w.plan("context: [README.md]\ntasks: [{id: second, title: Draw a logo}]"))
	for _, known := range []string{"-tags sqlite", "# Sample", "Cut a release."} {
		assert.Contains(t, w.opening("second", "coder"), known)
	}
	assert.Contains(t, w.lastSeen("second", "coder"), "coder mode does not have remember")
	assert.Equal(t, w.requests("first", "")[0].System, w.requests("second", "")[0].System)
	assert.Contains(t, w.ok("logs", "two", "second", "--full"), "has findings for later tasks")
}

func TestMemoryAndTheContextPanelInTheBrowser(t *testing.T) {
	w := newWorld(t, routed(func(_ context.Context, r scripted.Request) scripted.Reply {
		return r.Step(scripted.Call("remember", args{"text": "Invoice amounts are rounded half to even, in `roundInvoiceTotal`."}), words("Kept."))
	}))
	w.config(roles)
	w.write("src/money.go", "func roundInvoiceTotal() {}\n")
	w.commit()
	w.chatting("general")
	tab := w.openTab("/memory")
	tab.click("[data-open=add-note]")
	tab.holds(`Object.assign(document.querySelector("#add-note [name=text]"), {value: "Invoice amounts are whole cents, rounded once."})`)
	tab.click("#add-note .primary")
	tab.shows("#note-1", "from you")
	w.say("c", "How are invoice totals rounded? See @README.md and @src/missing.go")
	tab.shows("#note-2", "note 1")
	tab.audit("memory")

	tab.click("#note-1 button")
	tab.click("#confirm [value=yes]")
	tab.holds(`!document.getElementById("note-1")`)
	tab.click("#note-2 a")
	tab.click(".context summary")
	tab.shows(".context[open]", "has no such file")
	tab.shows(".context[open]", "Classification")
	tab.audit("context")
}

func TestAChatsNoteIsGivenToLaterChatsUntilItIsDeleted(t *testing.T) {
	w := newWorld(t, lines{"Keep this.": {scripted.Call("remember", args{"text": "Amounts are <b>whole</b> cents."}), words("Kept.")}}.play)
	service := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(out, `{"results": [{"title": "All about %s"}]}`, r.FormValue("q"))
	}))
	defer service.Close()
	w.config("search: {service: searxng, url: " + service.URL + "}")
	w.serve()
	w.ok("chat", "--id", "c", "Keep this.")
	assert.NotContains(t, w.lastRequest().Tools, "skill")
	var notes []board.Note
	w.json(&notes, "memory")
	require.Len(t, notes, 1)
	assert.Equal(t, "general mode in chat c, turn 1", notes[0].Origin())
	status, page := w.request(http.MethodGet, "/memory", "")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, page, "Amounts are &lt;b&gt;whole")

	w.ok("chat", "--id", "d", "--mode", "ask", "--file", "README.md", "Explain decimal rounding rules")
	assert.Contains(t, w.lastRequest().Text(), "All about Explain decimal rounding rules")
	assert.Contains(t, w.lastRequest().Text(), "</b> cents")
	assert.Contains(t, w.lastRequest().Text(), "# Sample")
	_, page = w.request(http.MethodGet, "/chats/d", "")
	assert.Contains(t, page, "Among the newest notes")
	w.ok("chat", "--id", "d", "And @README.md?")
	messages := w.lastRequest().Messages
	assert.Equal(t, "And @README.md?", messages[len(messages)-1].Text, "the conversation has it all")

	w.ok("memory", "forget", "1")
	w.ok("chat", "Hello.")
	assert.Equal(t, "Hello.", w.lastRequest().Text())
}
