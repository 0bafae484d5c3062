// Package layout places a board's tasks for drawing, left to right, each after all that it needs.
package layout

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"baton/board"
)

// The size of a task's box, and the space around it.
const (
	Width, Height = 208, 76

	gapX, gapY = 56, 16
	margin     = 24
)

// Drawing is a placed graph.
type Drawing struct {
	Width, Height int
	Boxes         []Box
	Edges         []Edge
}

// Box is a card at the top left corner of its place.
type Box struct {
	board.Card
	X, Y int
}

// Edge runs from a task to one that needs it, and passes behind no box.
type Edge struct {
	From, To string
	Path     string // SVG path data
	Critical bool
}

// slot is a place in a layer: a box, or a lane for the edges that pass through from one box.
type slot struct {
	layer, y, height int // y is the middle
	after            []*slot
	lane             *slot // in the next layer
}

func (s *slot) left() int { return margin + s.layer*(Width+gapX) }

// Graph places cards. It leaves out needs that are not among them, and those that others imply.
func Graph(cards []board.Card) (Drawing, error) {
	depths, err := Depths(cards)
	if err != nil || len(cards) == 0 {
		return Drawing{}, err
	}
	layers, slots := make([][]*slot, slices.Max(depths)), make([]*slot, len(cards))
	for i := range cards {
		slots[i] = &slot{layer: depths[i] - 1, height: Height}
		layers[slots[i].layer] = append(layers[slots[i].layer], slots[i])
	}
	needs := directNeeds(cards, depths)
	for i, to := range slots {
		for _, j := range needs[i] {
			to.after = append(to.after, reach(layers, slots[j], to.layer-1))
		}
	}
	d := Drawing{Width: 2*margin + len(layers)*(Width+gapX) - gapX, Height: place(layers)}
	for i, to := range slots {
		d.Boxes = append(d.Boxes, Box{cards[i], to.left(), to.y - Height/2})
		for _, j := range needs[i] {
			critical := cards[i].Critical && cards[j].Critical
			d.Edges = append(d.Edges, Edge{cards[j].ID, cards[i].ID, path(slots[j], to), critical})
		}
	}
	return d, nil
}

// Depths gives each card its layer, from 1, whatever its state.
func Depths(cards []board.Card) ([]int, error) {
	index, nodes := indexOf(cards), make([]board.Node, len(cards))
	for i, c := range cards {
		absent := func(id string) bool { _, here := index[id]; return !here }
		nodes[i] = board.Node{ID: c.ID, Needs: slices.DeleteFunc(slices.Clone(c.Needs), absent)}
	}
	g, problem := board.NewGraph(nodes)
	if problem != nil {
		return nil, fmt.Errorf("lay out the graph: %w", problem)
	}
	return g.Depths(), nil
}

func indexOf(cards []board.Card) map[string]int {
	index := make(map[string]int, len(cards))
	for i, c := range cards {
		index[c.ID] = i
	}
	return index
}

// directNeeds is the transitive reduction.
func directNeeds(cards []board.Card, depths []int) [][]int {
	index, order := indexOf(cards), make([]int, len(cards))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return depths[a] - depths[b] })
	direct, ancestors := make([][]int, len(cards)), make([]big.Int, len(cards))
	for _, i := range order {
		var needs []int
		for _, id := range cards[i].Needs {
			if j, here := index[id]; here {
				needs = append(needs, j)
				ancestors[i].Or(&ancestors[i], &ancestors[j])
			}
		}
		for _, j := range needs {
			if ancestors[i].Bit(j) == 0 {
				direct[i] = append(direct[i], j)
				ancestors[i].SetBit(&ancestors[i], j, 1)
			}
		}
	}
	return direct
}

// reach extends a box's lane as far as a layer, and returns its slot there.
func reach(layers [][]*slot, s *slot, layer int) *slot {
	for ; s.layer < layer; s = s.lane {
		if s.lane == nil {
			s.lane = &slot{layer: s.layer + 1, after: []*slot{s}}
			layers[s.layer+1] = append(layers[s.layer+1], s.lane)
		}
	}
	return s
}

// place puts each slot as near as it can be to those that it follows, and returns the height.
func place(layers [][]*slot) int {
	top, bottom := 0, 0
	for _, layer := range layers {
		for _, s := range layer {
			for _, before := range s.after {
				s.y += before.y
			}
			s.y /= max(1, len(s.after))
		}
		spread(layer)
		top, bottom = min(top, layer[0].y), max(bottom, layer[len(layer)-1].y)
	}
	for _, s := range slices.Concat(layers...) {
		s.y += margin + Height/2 - top
	}
	return bottom - top + Height + 2*margin
}

// spread moves a layer's slots apart, keeping their order and their middle.
func spread(layer []*slot) {
	slices.SortStableFunc(layer, func(a, b *slot) int { return cmp.Compare(a.y, b.y) })
	pushed := 0
	for i, s := range layer[1:] {
		y := max(s.y, layer[i].y+(layer[i].height+s.height)/2+gapY)
		pushed, s.y = pushed+y-s.y, y
	}
	for _, s := range layer {
		s.y -= pushed / len(layer)
	}
}

func path(from, to *slot) string {
	data := fmt.Appendf(nil, "M%d %d", from.left()+Width, from.y)
	curve := func(a, b *slot) {
		data = fmt.Appendf(data, "C%[1]d %[2]d %[1]d %[3]d %[4]d %[3]d", b.left()-gapX/2, a.y, b.y, b.left())
	}
	for ; from.layer < to.layer-1; from = from.lane {
		curve(from, from.lane)
		data = fmt.Appendf(data, "h%d", Width)
	}
	curve(from, to)
	return string(data)
}
