package modes

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2/v2"
)

// RegexPrefix marks a pattern as an unanchored JavaScript regular expression, not a glob.
const RegexPrefix = "regex:"

// Patterns may come from a repository, so what matching can cost is bounded.
const (
	maxPatterns     = 100
	maxPatternBytes = 2000
	maxAlternatives = 24 // braces and commas in one glob; its cost is their product
	regexTimeout    = time.Second
)

// Patterns choose files by their slash path from the workspace's root. A file is chosen if it
// matches no pattern that starts with "!", and one of the others, if there are any.
type Patterns []string

// Validate reports the first pattern that could not be matched.
func (ps Patterns) Validate() error {
	if len(ps) > maxPatterns {
		return fmt.Errorf("%d patterns, and the limit is %d: use wider ones", len(ps), maxPatterns)
	}
	for _, p := range ps {
		if err := validatePattern(strings.TrimPrefix(p, "!")); err != nil {
			return fmt.Errorf("pattern %.80q: %w", p, err)
		}
	}
	return nil
}

func validatePattern(p string) error {
	expr, isRegex := strings.CutPrefix(p, RegexPrefix)
	switch {
	case strings.TrimSpace(expr) == "":
		return errors.New("it is empty")
	case len(p) > maxPatternBytes:
		return fmt.Errorf("it is longer than %d bytes", maxPatternBytes)
	case isRegex:
		return compile(expr).err
	case strings.Count(p, "{")+strings.Count(p, ",") > maxAlternatives:
		return errors.New("it has too many alternatives: split it into several patterns")
	case strings.Contains(p, ", ") || strings.Contains(p, ",!"):
		return errors.New("it looks like several patterns: write them as a list")
	case !doublestar.ValidatePattern(p):
		return errors.New("it is not a valid glob: close each [ and {")
	}
	return nil
}

// Match reports whether the patterns choose a file. If one cannot be evaluated, they do not.
func (ps Patterns) Match(file string) bool {
	limited, chosen := false, false
	for _, p := range ps {
		p, excludes := strings.CutPrefix(p, "!")
		matched, err := matchPattern(p, file, excludes)
		if err != nil || matched && excludes {
			return false
		}
		limited, chosen = limited || !excludes, chosen || matched
	}
	return chosen || !limited
}

func matchPattern(p, file string, excludes bool) (bool, error) {
	if err := validatePattern(p); err != nil {
		return false, err
	}
	if expr, isRegex := strings.CutPrefix(p, RegexPrefix); isRegex {
		return compile(expr).match(file)
	}
	if excludes {
		return matchExclusion(p, file), nil
	}
	glob := trimGlob(p)
	inFolder := strings.HasSuffix(p, "/") || !strings.ContainsAny(p, "*?[{")
	return doublestar.MatchUnvalidated(glob, file) || inFolder && doublestar.MatchUnvalidated(glob+"/**", file), nil
}

// matchExclusion reads a glob as widely as its author could have meant it: in any letter case,
// as a macOS disk does, and at any depth if it is a bare name, as .gitignore does.
func matchExclusion(p, file string) bool {
	glob, file := strings.ToLower(trimGlob(p)), strings.ToLower(file)
	if !strings.Contains(strings.TrimSuffix(p, "/"), "/") {
		glob = "**/" + glob
	}
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}

func trimGlob(p string) string { return strings.Trim(strings.TrimPrefix(p, "./"), "/") }

// regex is a compiled expression. Once it has run out of time it is never run again: a search
// asks about every file in the workspace, and each could cost as much.
type regex struct {
	re      *regexp2.Regexp
	err     error
	runaway atomic.Bool
}

var regexes sync.Map // expression to *regex

func compile(expr string) *regex {
	cached, ok := regexes.Load(expr)
	if !ok {
		r := &regex{}
		if r.re, r.err = regexp2.Compile(expr, regexp2.ECMAScript); r.err == nil {
			r.re.MatchTimeout = regexTimeout
		}
		cached, _ = regexes.LoadOrStore(expr, r)
	}
	return cached.(*regex)
}

func (r *regex) match(file string) (bool, error) {
	if r.runaway.Load() {
		return false, regexp2.ErrMatchTimeout
	}
	matched, err := r.re.MatchString(file)
	if err != nil {
		r.runaway.Store(true)
	}
	return matched, err
}
