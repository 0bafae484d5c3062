package guard

import (
	"path"
	"slices"
	"strings"
)

// among reports whether word is in a list separated by spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word && word != "" {
			return true
		}
	}
	return false
}

// programName drops what makes no difference to which program runs: its folder, its letter case
// (on macOS), and the version that npx takes.
func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.ToLower(name)
}

// args are a program's arguments.
type args []string

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// has reports whether any of the listed words is an argument, alone or as --word=value.
func (a args) has(list string) bool {
	return slices.ContainsFunc(a, func(word string) bool {
		if isOption(word) {
			word, _, _ = strings.Cut(word, "=")
		}
		return among(word, list)
	})
}

// flag reports whether one of the letters is given, alone or in a cluster, or the long option is,
// whole or shortened.
func (a args) flag(letters, long string) bool {
	for _, word := range a {
		switch {
		case word == "--":
			return false
		case strings.HasPrefix(word, "--"):
			if strings.HasPrefix(long, word) {
				return true
			}
		case isOption(word) && strings.ContainsAny(word, letters):
			return true
		}
	}
	return false
}

// operands are the arguments that are not options.
func (a args) operands() args { return slices.DeleteFunc(slices.Clone(a), isOption) }

// value returns what follows one of the listed options.
func (a args) value(list string) (string, bool) {
	for i, word := range a {
		if name, value, joined := strings.Cut(word, "="); joined && among(name, list) {
			return value, true
		}
		if takesValue(word, list) && i+1 < len(a) {
			return a[i+1], true
		}
	}
	return "", false
}

// takesValue reports whether word is one of the listed options, or a cluster that ends in one.
func takesValue(word, list string) bool {
	cluster := isOption(word) && word[1] != '-' && len(word) <= 6
	return among(word, list) || cluster && among("-"+word[len(word)-1:], list)
}

// afterOptions drops the leading options, and the values of those listed.
func (a args) afterOptions(valued string) args {
	for len(a) > 0 && strings.HasPrefix(a[0], "-") {
		switch {
		case a[0] == "--":
			return a[1:]
		case takesValue(a[0], valued):
			a = a.from(2)
		default:
			a = a[1:]
		}
	}
	return a
}

func (a args) from(i int) args { return a[min(i, len(a)):] }

func (a args) first() string {
	if len(a) == 0 {
		return ""
	}
	return a[0]
}

// subcommand returns what follows one of the listed subcommands, if the program was given one.
// It does not know which options take a value, so a word after an option may be either.
func (a args) subcommand(list string) (args, bool) {
	afterOption := false
	for i, word := range a {
		switch {
		case isOption(word) || strings.HasPrefix(word, "+"):
			afterOption = isOption(word) && !strings.Contains(word, "=")
		case among(word, list):
			return a[i+1:], true
		case !afterOption:
			return nil, false
		default:
			afterOption = false
		}
	}
	return nil, false
}

// does reports whether the arguments start with a phrase such as "pr create|merge".
func (a args) does(phrase string) bool {
	for choices := range strings.FieldsSeq(phrase) {
		var found bool
		if a, found = a.subcommand(strings.ReplaceAll(choices, "|", " ")); !found {
			return false
		}
	}
	return true
}

// onlyAsks reports whether the program is only asked for its help or its version.
func (a args) onlyAsks() bool {
	return len(a) == 1 && among(a[0], "--version -V -v -h version help") || len(a) > 0 && a[len(a)-1] == "--help"
}
