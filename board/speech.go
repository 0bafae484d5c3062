package board

import (
	"strings"
	"unicode"
)

// Read splits speech into the mode that it switches to, if any, and the message, if any.
func (s Speech) Read() (mode, message string, err error) {
	first, rest := firstWord(s.Text)
	switch {
	case first == "":
		return "", "", Errorf(Invalid, "the message is empty")
	case !strings.EqualFold(first, "/mode"):
		return "", strings.TrimSpace(s.Text), nil
	case rest == "":
		return "", "", Errorf(Invalid, "name the mode, as in `/mode plan`")
	}
	mode, message = firstWord(rest)
	return mode, message, nil
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// NextMode is the mode after this one on the strip.
func NextMode(mode string) string {
	for i, name := range Strip {
		if name == mode {
			return Strip[(i+1)%len(Strip)]
		}
	}
	return Strip[0]
}
