package git

import (
	"fmt"
	"io"
	"strings"
)

func splitNUL(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
}

func joinNUL(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\x00") + "\x00"
}

// readCapped reads at most limit bytes, or everything if limit is not positive.
func readCapped(r io.Reader, limit int) (text string, cut bool, err error) {
	if limit > 0 {
		r = io.LimitReader(r, int64(limit)+1)
	}
	data, err := io.ReadAll(r)
	if err == nil && limit > 0 && len(data) > limit {
		return string(data[:limit]), true, errEnough
	}
	return string(data), false, err
}

// wholeLines drops the unfinished last line of a text that was cut.
func wholeLines(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }

// some quotes the first few paths for a message.
func some(paths []string) string {
	const shown = 5
	var quoted []string
	for _, p := range paths[:min(shown, len(paths))] {
		quoted = append(quoted, fmt.Sprintf("%q", p))
	}
	if len(paths) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(quoted, ", ")
}
