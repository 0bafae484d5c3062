package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// The ranking's constants. TestSearchQuality shows what a change to them does.
const (
	oftenCount    = 4.0 // stands for three or more
	declaredWorth = 0.5
	pathWorth     = 0.8
	passageWorth  = 0.7
	sidelineWorth = 0.7 // of tests, samples and other people's code

	shortlist = 300 // sections whose paths are looked at
	finalists = 20  // sections that are read
	perFile   = 2
)

// hit is a passage that was found.
type hit struct {
	path string
	span
	shared int  // how many of the query's terms it has
	near   bool // it is among the closest in meaning
}

func (h hit) title() string {
	return fmt.Sprintf("%s:%d-%d", h.path, h.line, h.line+strings.Count(strings.TrimSuffix(h.text, "\n"), "\n"))
}

// codeSearch is one search of one commit.
type codeSearch struct {
	query
	*index
	corpus  map[string]string
	mayRead func(string) bool
	weights weights
	lexer   lexer
}

// findCode returns the best passages among those of a commit that have been indexed.
func (p *Project) findCode(ctx context.Context, commit string, q query, mayRead func(string) bool, limit int, s Settings) ([]hit, error) {
	corpus, err := p.trees.corpus(ctx, commit)
	c := &codeSearch{query: q, index: p.opened(), corpus: corpus, mayRead: mayRead, weights: weights{}}
	if err != nil || c.index == nil {
		return nil, err
	}
	byWords, err := c.byWords(ctx)
	if err != nil {
		return nil, p.discardIfDamaged(c.index, err)
	}
	byMeaning := c.byMeaning(&p.vectors)
	passages, err := c.read(ctx, p, slices.Concat(byWords, byMeaning), s.Secrets)
	for i, s := range byWords {
		byWords[i].score += passageWorth * passages[s.item].score * c.worth(corpus[s.item.blob])
	}
	var hits []hit
	taken := map[string]int{}
	for _, s := range fuse(best(byWords, finalists), byMeaning) {
		h := passages[s.item].item
		h.near = slices.ContainsFunc(byMeaning[:min(3, len(byMeaning))], func(near scored[located]) bool { return near.item == s.item })
		if taken[h.path]++; taken[h.path] <= perFile && len(hits) < limit {
			hits = append(hits, h)
		}
	}
	return hits, err
}

// byWords ranks sections by the index alone.
func (c *codeSearch) byWords(ctx context.Context) ([]scored[located], error) {
	postings := make([][3][]int64, len(c.terms))
	for i, term := range c.terms {
		for k, mark := range [3]string{"", markOften, markDeclared} {
			var err error
			if postings[i][k], err = c.having(ctx, term+mark); err != nil {
				return nil, err
			}
		}
	}
	ranking := c.readable(c.tally(postings), shortlist)
	for i, s := range ranking {
		file := c.corpus[s.item.blob]
		for _, term := range c.lexer.distinct(file, maxTerms) {
			s.score += pathWorth * c.weights[term]
		}
		ranking[i].score = s.score * c.worth(file)
	}
	return best(ranking, finalists), nil
}

// tally scores every section of the commit that has any term.
func (c *codeSearch) tally(postings [][3][]int64) (ranking []scored[located]) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	usual := float64(c.words) / float64(max(len(c.sections), 1))
	type tallied struct{ once, often, declared float64 }
	totals := map[int64]tallied{}
	for i, term := range c.terms {
		weight := rarity(min(len(postings[i][0]), len(c.sections)), len(c.sections))
		c.weights[term] = weight
		for k, step := range [3]tallied{{weight, 0, 0}, {-weight, weight, 0}, {0, 0, weight}} {
			for _, id := range postings[i][k] {
				t := totals[id]
				totals[id] = tallied{t.once + step.once, t.often + step.often, t.declared + step.declared}
			}
		}
	}
	for id, t := range totals {
		if s := c.sections[id]; c.corpus[s.blob] != "" {
			d := damping(int(s.Words), usual)
			ranking = append(ranking, scored[located]{s, t.once*2.2/(1+d) + t.often*oftenCount*2.2/(oftenCount+d) + t.declared*declaredWorth})
		}
	}
	return ranking
}

// readable sorts a ranking, and keeps the first n sections that the worker may read.
func (c *codeSearch) readable(ranking []scored[located], n int) (kept []scored[located]) {
	slices.SortFunc(ranking, func(a, b scored[located]) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.item.blob, b.item.blob), cmp.Compare(a.item.Start, b.item.Start))
	})
	for _, s := range ranking {
		if len(kept) < n && c.mayRead(c.corpus[s.item.blob]) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (c *codeSearch) byMeaning(v *vectors) (ranking []scored[located]) {
	if c.meaning.values == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	for id, file := range c.corpus {
		for _, s := range c.blobs[id] {
			if cosine := c.meaning.cosine(v.of(s.Sum)); cosine > 0 {
				ranking = append(ranking, scored[located]{located{s, id}, cosine * (0.8 + 0.2*c.worth(file))})
			}
		}
	}
	return c.readable(ranking, finalists/2)
}

var sidelines = setOf("test tests testdata spec fixtures mock mocks vendor third example examples")

// worth is less for a file that is beside the project's own code, unless the query asks for its kind.
func (c *codeSearch) worth(file string) float64 {
	for word := range strings.FieldsFuncSeq(file, apart) {
		for _, part := range parts(word) {
			if sidelines[part] && !slices.Contains(c.terms, stem(part)) {
				return sidelineWorth
			}
		}
	}
	return 1
}

// read finds the best passage of each section.
func (c *codeSearch) read(ctx context.Context, p *Project, sections []scored[located], secrets []string) (map[located]scored[hit], error) {
	var ids []string
	for _, s := range sections {
		if !slices.Contains(ids, s.item.blob) {
			ids = append(ids, s.item.blob)
		}
	}
	passages := map[located]scored[hit]{}
	err := p.repo.ReadBlobs(ctx, ids, func(id string, data []byte) error {
		for _, s := range sections {
			if at := s.item; at.blob == id {
				passages[at] = c.bestPassage(c.corpus[id], span{text: legible(string(data[at.Start:at.End]), secrets), line: int(at.Line)})
			}
		}
		return nil
	})
	return passages, err
}

func (c *codeSearch) bestPassage(file string, section span) scored[hit] {
	const usual = passageSize / 10
	found := scored[hit]{score: -1}
	for _, passage := range section.cut(passageSize) {
		b := c.lexer.bag(passage.text)
		if score := c.weights.score(b, usual); score > found.score {
			found = scored[hit]{hit{path: file, span: passage, shared: c.weights.shared(b)}, score}
		}
	}
	return found
}
