package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"baton/activities/llm"
	"baton/activities/llm/scripted"
	"baton/board"
)

// BenchmarkChatMessage is the time from sending a message to the model's having read the request,
// in a chat that already holds 500 messages of 600 bytes.
func BenchmarkChatMessage(b *testing.B) {
	text, asked := strings.Repeat("Some words. ", 50), make(chan time.Time, 1)
	w := newWorld(b, func(context.Context, scripted.Request) scripted.Reply {
		asked <- time.Now()
		return scripted.Reply{Text: text, Usage: &llm.Usage{Input: 1}} // so that it is never summarised
	})
	w.chatting("general")
	hub := w.api()
	send := func() time.Duration {
		sent := time.Now()
		n, err := hub.Say(b.Context(), "c", board.Speech{Text: text})
		require.NoError(b, err)
		took := (<-asked).Sub(sent)
		w.rested("c", n)
		return took
	}
	for range 250 {
		send()
	}
	var waits []time.Duration
	for b.Loop() {
		waits = append(waits, send())
	}
	require.Greater(b, len(w.lastRequest().Messages), 500)
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "worst-ms")
}
