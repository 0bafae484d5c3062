package wire

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// The tightest limits among the providers.
const (
	maxCallID = 40
	maxName   = 64
)

// callIDs gives each call of a conversation a plain, unique id, and its result the same one.
type callIDs struct {
	used    map[string]bool
	waiting map[string][]string // by the id that the model wrote
}

func newCallIDs() callIDs { return callIDs{map[string]bool{}, map[string][]string{}} }

func (c callIDs) open(written string) string {
	id := written
	for id == "" || len(id) > maxCallID || strings.ContainsFunc(id, unplain) || c.used[id] {
		id = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, id, len(c.used))))[:9]
	}
	c.used[id] = true
	c.waiting[written] = append(c.waiting[written], id)
	return id
}

func (c callIDs) answer(written string) string {
	ids := c.waiting[written]
	if len(ids) == 0 {
		return written
	}
	c.waiting[written] = ids[1:]
	return ids[0]
}

// plainName repairs the name of a tool that a model made up.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unplain(r) {
			return '_'
		}
		return r
	}, cmp.Or(name, "unnamed"))
	return name[:min(len(name), maxName)]
}

func unplain(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}
