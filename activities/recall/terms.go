package recall

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTerm is the longest word, in bytes, that can be searched for. Longer ones are data, not names.
const maxTerm = 48

// lexer turns text into terms. An identifier gives each of its parts, and itself whole, so that
// parseHTTPHeader is found by "parse", "http headers" and "parse_http_header". It is for one goroutine.
type lexer struct{ known map[string][]string }

// terms passes each term of a text to each, in order.
func (l *lexer) terms(text string, each func(term string)) {
	if l.known == nil || len(l.known) > 200_000 {
		l.known = map[string][]string{}
	}
	for word := range strings.FieldsFuncSeq(text, apart) {
		terms, known := l.known[word]
		if !known {
			word = strings.Clone(word)
			terms = termsOf(word)
			l.known[word] = terms
		}
		for _, term := range terms {
			each(term)
		}
	}
}

// distinct lists the first few terms of a text, each once.
func (l *lexer) distinct(text string, most int) (terms []string) {
	l.terms(text, func(term string) {
		if len(terms) < most && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	})
	return terms
}

func apart(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func termsOf(word string) (terms []string) {
	if strings.ContainsFunc(word, unspaced) {
		return pairs(word)
	}
	if len(word) > maxTerm || len(word) > 4 && '0' <= word[0] && word[0] <= '9' {
		return nil
	}
	words := parts(word)
	if len(words) > 1 {
		words = append(words, strings.Join(words, ""))
	}
	for _, word := range words {
		if len(word) > 1 && !common[word] {
			terms = append(terms, stem(word))
		}
	}
	return terms
}

// unspaced reports whether a letter's script puts no spaces between words.
func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// pairs stands in for the words of such a script. Any other letters among them are words as usual.
func pairs(text string) (terms []string) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unspaced(r) }) {
		letters := []rune(run)
		for i := range max(1, len(letters)-1) {
			terms = append(terms, string(letters[i:min(i+2, len(letters))]))
		}
	}
	for word := range strings.FieldsFuncSeq(text, unspaced) {
		terms = append(terms, termsOf(word)...)
	}
	return terms
}

// parts splits an identifier at underscores and changes of case, and lowers it.
func parts(word string) (found []string) {
	for piece := range strings.SplitSeq(word, "_") {
		letters, start := []rune(piece), 0
		for i := 1; i <= len(letters); i++ {
			if i == len(letters) || startsPart(letters, i) {
				found, start = append(found, strings.ToLower(string(letters[start:i]))), i
			}
		}
	}
	return found
}

// startsPart holds for the H of parseHeader and of HTTPHeader, but not for the L of URLs.
func startsPart(letters []rune, i int) bool {
	rest := letters[i+1:]
	plural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	return unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || len(rest) > 0 && unicode.IsLower(rest[0]) && !plural)
}

// stem takes the commonest English endings off, so that parse, parser, parses and parsing are one term.
func stem(word string) string {
	cut := func(endings ...string) {
		for _, ending := range endings {
			if base, found := strings.CutSuffix(word, ending); found && len(base) >= 3 {
				word = base
				return
			}
		}
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		cut("s")
	}
	cut("ing", "ed", "er", "ion", "ly")
	cut("e")
	if n := len(word); n > 3 && word[n-1] == word[n-2] && 'a' <= word[n-1] && word[n-1] <= 'z' {
		return word[:n-1]
	} else if n > 2 && word[n-1] == 'y' {
		return word[:n-1] + "i"
	}
	return word
}

// common words say nothing of what a text is about.
var common = setOf(`a about after all also an and any are as at be been but by can could did do does each else for from
	had has have how if in into is it its me my no not of on or our please should so some than that the their them then there these they
	this those to up us was we were what when where which who why will with would you your
	const def func function let nil null return self var`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
