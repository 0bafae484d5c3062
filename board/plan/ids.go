package plan

import (
	"strings"
)

var (
	specKitID = pattern("^(?:\\[[^\\]]{1,12}\\] *)*[*_`~\\[]*[Tt](-?\\d+[A-Za-z]{0,2}\\d*(?:[._-](?:[Tt]?\\d+[A-Za-z]?|[A-Za-z]{1,4}\\d*\\b))*)(?:[*_`~\\]:.]+|[^\\pL\\pN]|\\p{Han}|$)")
	outlineID = pattern(`^[*_~]*(?i:(task) +)?((?:[A-Z]\.)?\d{1,4}[A-Za-z]?(?:\.(?:\d{1,4}[A-Za-z]?|[A-Za-z]\b))*)([.:)、]?)[*_~]*[.:]?(?:\s|$|(\p{Han}))`)
	ticketID  = pattern("^[*`\\[]*([A-Za-z]{1,10}-?\\d+(?:\\.\\d+)*)\\b")
)

func hasID(text string) bool {
	spec, _ := cutSpecKitID(text)
	outline, _ := cutOutlineID(text)
	return spec+outline != ""
}

// cutSpecKitID splits `**T015a** [P] Words` into the id and the rest.
func cutSpecKitID(text string) (id, words string) {
	m := specKitID().FindStringSubmatchIndex(text[:min(len(text), 100)])
	if m == nil {
		return "", text
	}
	tags := text[:strings.LastIndexByte(text[:m[2]], ']')+1]
	return "T" + text[m[2]:m[3]], strings.TrimSpace(tags + " " + afterID(text[m[3]:]))
}

// afterID drops the marks that close an id, and the colon or dash that follows it.
func afterID(text string) string {
	return strings.TrimLeft(strings.TrimLeft(text, "*_`~]:."), ":：-–— ")
}

// cutAnyID also takes a ticket's name, such as AUTH-12.
func cutAnyID(text string) (id, words string) {
	if m := ticketID().FindStringSubmatch(clip(text, 40)); m != nil {
		return m[1], afterID(text[len(m[0]):])
	}
	return cutOutlineID(text)
}

// cutOutlineID splits `2.1 Words` or `3. Words`. A bare number, as in "3 tests pass", is no id.
func cutOutlineID(text string) (id, words string) {
	m := outlineID().FindStringSubmatch(text[:min(len(text), 100)])
	if m == nil || m[1]+m[3] == "" && !strings.Contains(m[2], ".") {
		return "", text
	}
	return m[2], strings.TrimLeft(text[len(m[0])-len(m[4]):], "-–— ")
}

func cutID(format, text string) (id, words string) {
	if format == "speckit" {
		return cutSpecKitID(text)
	}
	return cutOutlineID(text)
}
