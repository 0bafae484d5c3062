package plan

import (
	"fmt"
	"strings"
)

type kind uint8

const (
	null kind = iota
	scalar
	list
	mapping
)

// value is a piece of YAML or JSON with its place. A scalar keeps its spelling, so 1.10 is not 1.1.
// A nil value is an absent one.
type value struct {
	kind       kind
	line       int
	start, end int // in the decoded text, or -1 behind an alias; in YAML the end is right only for a plain word
	text       string
	items      []*value
	key        *value // of an item in a mapping
	flow       bool   // written between braces
}

func (v *value) is(k kind) bool { return v != nil && v.kind == k }

func (v *value) absent() bool { return v == nil || v.kind == null }

// get finds a key in any letter case.
func (v *value) get(key string) *value {
	if v.is(mapping) {
		for _, item := range v.items {
			if strings.EqualFold(item.key.text, key) {
				return item
			}
		}
	}
	return nil
}

// str is the text under key, or "" if there is none.
func (v *value) str(key string) string {
	if item := v.get(key); item.is(scalar) {
		return strings.TrimSpace(item.text)
	}
	return ""
}

// prose is the text under key. A list of texts becomes bullets.
func (v *value) prose(key string) string {
	if !v.get(key).is(list) {
		return v.str(key)
	}
	var lines []string
	for _, item := range v.get(key).items {
		lines = append(lines, "- "+item.text)
	}
	return strings.Join(lines, "\n")
}

// list takes a lone value as a list of one.
func (v *value) list() []*value {
	switch {
	case v.absent() || v.kind == scalar && v.text == "":
		return nil
	case v.kind == list:
		return v.items
	}
	return []*value{v}
}

// words reads the list of scalars under a key.
func (v *value) words() ([]string, error) {
	var words []string
	for _, item := range v.list() {
		if !item.is(scalar) {
			return nil, item.wrongType(fmt.Sprintf("each item of %q", v.key.text), "text", "write it like [one, two]")
		}
		words = append(words, item.text)
	}
	return words, nil
}

func (v *value) wrongType(what, want, fix string) error {
	got := [...]string{null: "empty", scalar: fmt.Sprintf("%.40q", v.text), list: "a list", mapping: "a mapping"}[v.kind]
	return fault(v.line, fmt.Sprintf("%s must be %s, but is %s", what, want, got), fix)
}

// checkKeys refuses a mapping that repeats a key, as one of the two would be lost.
func (v *value) checkKeys() error {
	seen := make(map[string]int, len(v.items))
	for _, item := range v.items {
		if line, twice := seen[item.key.text]; twice {
			return fault(item.key.line, fmt.Sprintf("the key %.40q is already on line %d", item.key.text, line), "remove one, or start a new list item")
		}
		seen[item.key.text] = item.key.line
	}
	return nil
}

// budget counts the values of one file.
type budget struct{ values, size int }

func (b *budget) spend(line, depth, size int) error {
	b.values, b.size = b.values+1, b.size+size
	switch {
	case depth > MaxDepth:
		return tooDeep(line)
	case b.values > MaxValues || b.size > MaxSize:
		return tooManyValues(line)
	}
	return nil
}

func tooDeep(line int) error {
	return fault(line, fmt.Sprintf("the plan is nested over %d levels deep", MaxDepth), "flatten it")
}

func tooManyValues(line int) error {
	return fault(line, fmt.Sprintf("the plan expands to over %d values or %d MB", MaxValues, MaxSize>>20), "split it, or use fewer aliases")
}
