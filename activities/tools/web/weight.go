package web

import (
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Making Markdown copies each node's text once for every level above it, indents it within quotes
// and lists, and fills each table out to a rectangle, so a small page can cost gigabytes.
// A weight is roughly the bytes copied.
const (
	maxWeight  = 64 << 20
	nodeWeight = 16
	cellWeight = 64
	linkWeight = 256 // its address is written out in full
)

func weight(n *html.Node, depth, indent float64) float64 {
	total := depth * indent * float64(nodeWeight+len(n.Data))
	switch n.DataAtom {
	case atom.Script, atom.Style:
		return 0
	case atom.Blockquote, atom.Li:
		indent++
	case atom.A:
		total += depth * linkWeight
	case atom.Table:
		total += area(n) * cellWeight
	}
	for child := n.FirstChild; child != nil && total <= maxWeight; child = child.NextSibling {
		total += weight(child, depth+1, indent)
	}
	return total
}

// area is an upper bound on a table's cells.
func area(table *html.Node) float64 {
	var rows, widest float64
	for row := range table.Descendants() {
		if row.DataAtom != atom.Tr {
			continue
		}
		var width float64
		for cell := range row.ChildNodes() {
			width += spans(cell)
		}
		rows, widest = rows+1, max(widest, width)
	}
	return rows * widest
}

func spans(cell *html.Node) float64 {
	cells := 1.0
	for _, a := range cell.Attr {
		if a.Key == "colspan" || a.Key == "rowspan" {
			n, _ := strconv.Atoi(a.Val) // what is no number spans one
			cells *= float64(max(1, n))
		}
	}
	return cells
}
