package recall

import (
	"cmp"
	"math"
	"slices"
)

// maxTerms is the most terms of one query that count.
const maxTerms = 32

// query is what is being looked for.
type query struct {
	text    string
	terms   []string
	meaning vector // zero without an embedding model
}

func newQuery(text string) query {
	return query{text: text, terms: new(lexer).distinct(text[:min(len(text), 8<<10)], maxTerms)}
}

// weights holds how much each term of a query says. A rare one says more.
type weights map[string]float64

func rarity(having, of int) float64 {
	return math.Log(1 + (float64(of-having)+0.5)/(float64(having)+0.5))
}

// damping is BM25's allowance for the length of a text.
func damping(words int, usual float64) float64 { return 1.2 * (0.4 + 0.6*float64(words)/max(usual, 1)) }

// score is a bag's BM25, with more for what it declares.
func (w weights) score(b bag, usual float64) (score float64) {
	for term, weight := range w {
		if n := float64(b.count[term]); n > 0 {
			score += weight * n * 2.2 / (n + damping(b.words, usual))
		}
		if b.declared[term] {
			score += weight * declaredWorth
		}
	}
	return score
}

// shared counts the terms that a bag has.
func (w weights) shared(b bag) (n int) {
	for term := range w {
		n += min(b.count[term], 1)
	}
	return n
}

// scored is anything with its place in a ranking.
type scored[T any] struct {
	item  T
	score float64
}

// best sorts a ranking, keeps at most n and returns them.
func best[T any](ranking []scored[T], n int) []scored[T] {
	slices.SortStableFunc(ranking, func(a, b scored[T]) int { return cmp.Compare(b.score, a.score) })
	return ranking[:min(n, len(ranking))]
}

// fuse merges sorted rankings by their places alone, since keyword scores and cosines have no common scale.
func fuse[T comparable](rankings ...[]scored[T]) (fused []scored[T]) {
	places := map[T]int{}
	for _, ranking := range rankings {
		for rank, s := range ranking {
			if _, met := places[s.item]; !met {
				places[s.item], fused = len(fused), append(fused, scored[T]{item: s.item})
			}
			fused[places[s.item]].score += 1 / float64(10+rank)
		}
	}
	return best(fused, len(fused))
}
