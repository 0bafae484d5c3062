package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"baton/board"
)

// withDecisions has one stage of 4 KB entries, and n decisions.
func withDecisions(b *testing.B, entries, n int) *Store {
	s, journal := withBoard(b, 1), make([]board.Entry, entries)
	for i := range journal {
		if journal[i] = (board.Entry{Kind: board.EntryResult, Text: strings.Repeat("some text\n", 400)}); i%2 == 0 {
			journal[i].Kind, journal[i].Model = board.EntryReply, "a/model"
		}
	}
	endStage(b, s, 1, journal...)
	require.NoError(b, s.write(b.Context(), func(tx *gorm.DB) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = chain(tx, board.Decision{StageID: board.StageID{Board: "b", Task: fmt.Sprint("t", i/4)}, Summary: strings.Repeat("x", 400), Commit: fmt.Sprintf("%08x", i)})
		}
		return err
	}))
	return s
}

// BenchmarkDecide is what a decision adds to the transaction that ends a stage.
func BenchmarkDecide(b *testing.B) {
	for _, entries := range []int{6, 400} {
		b.Run(fmt.Sprint(entries, " entries"), func(b *testing.B) {
			require.NoError(b, withDecisions(b, entries, 0).write(b.Context(), func(tx *gorm.DB) (err error) {
				for err == nil && b.Loop() {
					err = decide(tx, first.StageID, passed)
				}
				return err
			}))
		})
	}
}

func BenchmarkRecordOf10000(b *testing.B) {
	s, ctx := withDecisions(b, 0, 10_000), b.Context()
	for name, use := range map[string]func() error{
		"verify": func() error { _, err := s.Verify(ctx, board.Link{}); return err },
		"trace":  func() error { _, err := s.Trace(ctx, "00002000"); return err },
		"page":   func() error { _, err := s.Decisions(ctx, board.DecisionQuery{Board: "b", Limit: 50}); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, use())
			}
		})
	}
}
