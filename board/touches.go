package board

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const globChars = "*?[{"

// Covers reports whether a file is one of touches. A plain path also covers everything under it.
func Covers(touches []string, file string) bool {
	for _, glob := range touches {
		glob = path.Clean(glob)
		if glob == "." || glob == file || doublestar.MatchUnvalidated(glob+"/**", file) || doublestar.MatchUnvalidated(glob, file) {
			return true
		}
	}
	return false
}

// Overlap returns the first of a that could name the same file as one of b, or "".
// When in doubt it says that they could: waiting is cheaper than a conflict.
func Overlap(a, b []string) string {
	for _, x := range a {
		for _, y := range b {
			if overlap(path.Clean(x), path.Clean(y)) {
				return x
			}
		}
	}
	return ""
}

func overlap(x, y string) bool {
	if x == "." || y == "." {
		return true
	}
	for x != "" && y != "" {
		var first, second string
		first, x, _ = strings.Cut(x, "/")
		second, y, _ = strings.Cut(y, "/")
		if spans(first) || spans(second) {
			return !differInKind(lastSegment(first, x), lastSegment(second, y))
		}
		if !segmentsMeet(first, second) {
			return false
		}
	}
	return true
}

// spans reports whether a segment can stand for several folders.
func spans(segment string) bool {
	return segment == "**" || strings.Count(segment, "{") != strings.Count(segment, "}")
}

// lastSegment is the last segment of a pattern that is split into its first segment and the rest.
func lastSegment(first, rest string) string {
	if rest == "" {
		return first
	}
	return path.Base(rest)
}

// differInKind reports whether two last segments name files with different extensions.
func differInKind(x, y string) bool {
	x, y = path.Ext(x), path.Ext(y)
	return x != "" && y != "" && x != y && !strings.ContainsAny(x+y, globChars+"]},")
}

// wildcard is the index of a segment's first special character that is not escaped, or -1.
func wildcard(segment string) int {
	for i := 0; i < len(segment); i++ {
		if segment[i] == '\\' {
			i++
		} else if strings.IndexByte(globChars, segment[i]) >= 0 {
			return i
		}
	}
	return -1
}

func unescape(segment string) string { return strings.ReplaceAll(segment, `\`, "") }

func segmentsMeet(x, y string) bool {
	i, j := wildcard(x), wildcard(y)
	switch {
	case x == y:
		return true
	case i < 0:
		return doublestar.MatchUnvalidated(y, unescape(x))
	case j < 0:
		return doublestar.MatchUnvalidated(x, unescape(y))
	}
	return (strings.HasPrefix(x[:i], y[:j]) || strings.HasPrefix(y[:j], x[:i])) && !differInKind(x, y)
}
