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

// testsComeFirst reports a test that the plan wants to see fail: by a note under its heading, as in Spec Kit's
// template, or by a rule for the whole plan, if the test is tagged or its section comes before an implementation.
func (doc *document) testsComeFirst(it *item, text string) bool {
	s := it.section
	if !s.judged {
		_, own, _ := strings.Cut(doc.contextOf(s), "Section: "+s.title)
		asked := containsAny(strings.ToLower(plain(s.title+own)), "must fail", "they fail", "should fail", "fail first", "fail before", "failing test", "red phase")
		s.judged, s.red = true, hasTag(s.title, "test") && !hasTag(s.title, "implementation for") && (asked || doc.implementsNext(s) && doc.wantsFailures())
	}
	text = strings.ToLower(clip(text, 1000))
	return (s.red && strings.Contains(text, "test") || strings.Contains(text, "[test]") && doc.wantsFailures()) && !turnsGreen().MatchString(text)
}

func (doc *document) implementsNext(s *section) bool {
	rest := doc.lines[s.at+1:]
	next := slices.IndexFunc(rest, func(l line) bool { return l.isHeading() })
	return next >= 0 && rest[next].level == s.level && hasTag(rest[next].text, "implementation") && !hasTag(rest[next].text, "strategy")
}

func (doc *document) wantsFailures() bool {
	if doc.testFirst == nil {
		doc.testFirst = new(containsAny(strings.ToLower(doc.text), "fail before implement", "failing test first", "failing tests first"))
	}
	return *doc.testFirst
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
