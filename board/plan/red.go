package plan

import (
	"slices"
	"strings"
)

// A red task suspends the board's check, so a task is red only if it says that it leaves a test failing.

var (
	failingTest = pattern(`\b(?:write|add|create|author|capture)(?: \S+){0,2} failing(?: \S+){0,3} (?:tests?|specs?|regressions?)\b`)
	turnsGreen  = pattern(`(?:^|\n\W*|\b(?:and|then) |[,;] )(?:implement|fix)\b|\bmake (?:\S+ ){1,3}(?:pass|green)\b|red\W+green`)
)

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// writesFailingTest reports a task whose job is a test that fails, and which does not go on to make it pass.
func writesFailingTest(title, body string) bool {
	title = strings.ToLower(plain(clip(title, 1000)))
	all := title + "\n" + strings.ToLower(plain(clip(body, 2000)))
	red := strings.Contains(title, "failing") && failingTest().MatchString(title) ||
		containsAny(title, "[red]", "(red)", "red phase", "red test", "red regression") && containsAny(" "+title, " red ", "[red", "(red") ||
		strings.HasPrefix(title, "red:") ||
		strings.Contains(title, "test") && containsAny(all, "test must fail", "tests must fail", "fail first", "fail initially", "fail before implement", "fail on unfixed")
	return red && !turnsGreen().MatchString(all)
}

// testsComeFirst reports a test under a heading that asks for tests that fail, as Spec Kit's template does.
func (doc *document) testsComeFirst(it *item, text string) bool {
	s := it.section
	if !s.judged {
		_, own, _ := strings.Cut(doc.contextOf(s), "Section: "+s.title)
		own = strings.ToLower(plain(s.title + own))
		s.judged, s.red = true, hasTag(s.title, "test") && !hasTag(s.title, "implementation for") &&
			containsAny(own, "must fail", "they fail", "should fail", "fail first", "fail before", "failing test", "red phase")
	}
	return s.red && hasTag(text, "test") && !turnsGreen().MatchString(strings.ToLower(clip(text, 1000)))
}

// endsRed reports a task whose last stated result is a failure, or that states none and is named as a failing test.
func (doc *document) endsRed(h heading) bool {
	for i := h.end - 1; i > h.at; i-- {
		if name, value := doc.lines[i].field(); name == "expected" {
			value = strings.ToLower(plain(value))
			return strings.HasPrefix(value, "fail") && !strings.Contains(value, "pass") && !doc.goesOn(i, h.end)
		}
	}
	return writesFailingTest(h.title, doc.excerpt(h.at+1, h.end))
}

// goesOn reports a step in a range of lines that does more than commit.
func (doc *document) goesOn(from, to int) bool {
	return slices.ContainsFunc(doc.lines[from:to], func(l line) bool { return l.isStep() && !hasTag(l.text, "commit") })
}
