package layout

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"baton/board"
)

func TestImpliedAndAbsentNeedsAreNotDrawn(t *testing.T) {
	t.Parallel()
	d, err := Graph([]board.Card{
		{ID: "c", Needs: []string{"a", "b", "b"}, Critical: true},
		{ID: "b", Needs: []string{"a"}, Critical: true},
		{ID: "a", Needs: []string{"filtered out"}, State: board.Done},
	})
	require.NoError(t, err)
	var edges []string
	for _, e := range d.Edges {
		edges = append(edges, fmt.Sprint(e.From, e.To, e.Critical))
	}
	assert.Equal(t, []string{"bctrue", "abfalse"}, edges)
}

func TestBoxesAreInOrderInsideAndApart(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		cards := make([]board.Card, rapid.IntRange(0, 25).Draw(t, "tasks"))
		for i := range cards {
			cards[i].ID = fmt.Sprint(i)
			if i > 0 {
				cards[i].Needs = rapid.SliceOfN(rapid.Map(rapid.IntRange(0, i-1), func(j int) string { return fmt.Sprint(j) }), 0, 3).Draw(t, "needs")
			}
		}
		d, err := Graph(cards)
		require.NoError(t, err)
		require.Len(t, d.Boxes, len(cards))
		index := indexOf(cards)
		for i, a := range d.Boxes {
			require.True(t, a.X >= 0 && a.Y >= 0 && a.X+Width <= d.Width && a.Y+Height <= d.Height, "inside")
			for _, id := range a.Needs {
				require.Less(t, d.Boxes[index[id]].X+Width, a.X)
			}
			for _, b := range d.Boxes[:i] {
				require.True(t, a.X != b.X || max(a.Y-b.Y, b.Y-a.Y) >= Height, "apart")
			}
		}
	})
}
