package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"baton/board"
	"baton/modes"
)

type manualArgs struct {
	Page  string `json:"page,omitempty" jsonschema:"A page to read whole, such as configuration"`
	Query string `json:"query,omitempty" jsonschema:"A few words to search for"`
}

const mostPassages, mostTerms = 4, 20

// Manual is the manual tool, over a folder of Markdown pages.
func Manual(pages fs.FS) Tool {
	return Simple(modes.Manual, "Read or search Baton's own manual. With no argument, list its pages and their headings.", func(_ context.Context, args manualArgs) (board.Entry, error) {
		all, err := passagesOf(pages)
		if err != nil {
			return board.Entry{}, err
		}
		chosen := all
		if name, _, _ := strings.Cut(strings.ToLower(path.Base(strings.TrimSpace(args.Page))), "."); args.Page != "" {
			if chosen = slices.DeleteFunc(slices.Clone(all), func(p passage) bool { return p.page != name }); len(chosen) == 0 {
				return board.Entry{}, Mistakef("There is no page %q. These are the pages:\n%s", args.Page, contents(all))
			}
		}
		switch {
		case strings.TrimSpace(args.Query) != "":
			if chosen = bestPassages(chosen, args.Query); len(chosen) == 0 {
				return Say("Nothing matches. These are the pages:\n%s", contents(all))
			}
		case args.Page == "":
			return Say("%s", contents(all))
		}
		return Say("%s", quotePassages(chosen))
	})
}

// passage is a heading and the text under it.
type passage struct{ page, heading, text string }

func passagesOf(pages fs.FS) (all []passage, err error) {
	names, err := fs.Glob(pages, "*.md")
	for _, name := range names {
		data, err := fs.ReadFile(pages, name)
		if err != nil {
			return nil, err
		}
		first, code := len(all), false
		for line := range strings.Lines(string(data)) {
			if code = code != strings.HasPrefix(line, "```"); len(all) == first || !code && strings.HasPrefix(line, "#") {
				all = append(all, passage{page: strings.TrimSuffix(name, ".md"), heading: strings.Trim(line, "# \n")})
			}
			all[len(all)-1].text += line
		}
	}
	return all, err
}

func contents(all []passage) (text string) {
	for i, p := range all {
		if i == 0 || p.page != all[i-1].page {
			text += fmt.Sprintf("\n%s: %s", p.page, p.heading)
		} else {
			text += "; " + p.heading
		}
	}
	return strings.TrimSpace(text)
}

func quotePassages(passages []passage) (text string) {
	for i, p := range passages {
		if i == 0 || p.page != passages[i-1].page {
			text += "[page: " + p.page + "]\n"
		}
		text += p.text
	}
	return text
}

// bestPassages weighs each word by how few passages have it, and by whether a heading does.
func bestPassages(all []passage, query string) []passage {
	terms := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	scores := map[passage]float64{}
	for _, term := range terms[:min(len(terms), mostTerms)] {
		term = cmp.Or(strings.TrimSuffix(term, "s"), term)
		having := slices.DeleteFunc(slices.Clone(all), func(p passage) bool { return !strings.Contains(strings.ToLower(p.text), term) })
		for _, p := range having {
			hits := strings.Count(strings.ToLower(p.text), term) + 5*strings.Count(strings.ToLower(p.page+" "+p.heading), term)
			scores[p] += math.Log(float64(len(all)+1)/float64(len(having))) * float64(hits) / float64(hits+1)
		}
	}
	best := slices.DeleteFunc(slices.Clone(all), func(p passage) bool { return scores[p] == 0 })
	slices.SortStableFunc(best, func(a, b passage) int { return cmp.Compare(scores[b], scores[a]) })
	return best[:min(len(best), mostPassages)]
}
