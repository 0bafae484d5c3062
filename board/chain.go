package board

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Link is a decision's place in the chain. Its hash vouches for it and for all before it.
type Link struct {
	Seq  int64
	Hash string
}

// Next is the link of the decision that follows, given that one's text as stored.
func (l Link) Next(text string) Link {
	sum := sha256.Sum256([]byte(l.Hash + "\n" + text))
	return Link{l.Seq + 1, hex.EncodeToString(sum[:])}
}

func (l Link) String() string {
	if l.Seq == 0 {
		return ""
	}
	return fmt.Sprintf("%d:%s", l.Seq, l.Hash)
}

var linkText = regexp.MustCompile(`^([1-9][0-9]{0,17}):([0-9a-f]{64})$`)

// ParseLink reads what String wrote.
func ParseLink(text string) (Link, error) {
	parts := linkText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if text == "" {
		return Link{}, nil
	} else if parts == nil {
		return Link{}, Errorf(Invalid, "%q is not a head of the record; give NUMBER:HASH, whole, as `baton audit verify` printed it", Headline(text, 100))
	}
	seq, err := strconv.ParseInt(parts[1], 10, 64)
	return Link{seq, parts[2]}, err
}

// Verification is what checking the chain found.
type Verification struct {
	OK bool `json:"ok"`
	// Records counts those that verify, from the first, and Head is the last of them.
	Records int64  `json:"records"`
	Head    string `json:"head,omitempty"`
	// Broken is the number of the first record that is wrong or missing.
	Broken  int64  `json:"broken,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Verifier checks a chain, given its decisions in order.
type Verifier struct {
	// Kept is a link that the user noted earlier, if any. The chain must still pass through it.
	Kept    Link
	head    Link
	broken  int64
	problem string
}

// Take checks one decision, and reports whether to go on. name is asked only if it fails.
func (v *Verifier) Take(stored Link, text string, name func() string) bool {
	switch want := v.head.Next(text); {
	case stored.Seq > want.Seq:
		v.missing(stored.Seq - 1)
	case stored != want:
		v.fail(stored.Seq, "record %d%s does not match its hash: it was changed or moved, or the one before it was replaced", stored.Seq, name())
	case stored.Seq == v.Kept.Seq && stored != v.Kept:
		v.fail(stored.Seq, "record %d%s does not have the hash that you kept: the chain was rewritten at or before it", stored.Seq, name())
	default:
		v.head = stored
	}
	return v.problem == ""
}

// End gives the result. issued is the highest number that the store remembers giving out.
func (v *Verifier) End(issued int64) Verification {
	if last := max(issued, v.Kept.Seq); v.problem == "" && last > v.head.Seq {
		v.missing(last)
	}
	return Verification{OK: v.problem == "", Records: v.head.Seq, Head: v.head.String(), Broken: v.broken, Problem: v.problem}
}

func (v *Verifier) missing(last int64) {
	if first := v.head.Seq + 1; first == last {
		v.fail(first, "record %d is missing", first)
	} else {
		v.fail(first, "records %d to %d are missing", first, last)
	}
}

func (v *Verifier) fail(seq int64, format string, args ...any) {
	v.broken, v.problem = seq, fmt.Sprintf(format, args...)
}

// DecisionQuery picks the last decisions: of a board if one is named, and before a number if one is given.
type DecisionQuery struct {
	Board  string `query:"board"`
	Before int64  `query:"before"`
	Limit  int    `query:"limit"` // 0 for all
}

// Trace is the way back from a commit.
type Trace struct {
	// Decision put the commit on a branch: a task's landing, or the user's accept.
	Decision
	// Trail is what led to it, oldest first, and ends with it. For a landing: the plan's decisions
	// and the task's. For an accept: the board's landings, or the chat's turns.
	Trail []Decision `json:"trail"`
	// Cleaned means that the board has gone, and its transcripts and full handoffs with it.
	Cleaned bool `json:"cleaned,omitempty"`
}

var commitText = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// CommitPrefix reads a commit's id, or the start of one.
func CommitPrefix(text string) (string, error) {
	prefix := strings.ToLower(strings.TrimSpace(text))
	if !commitText.MatchString(prefix) {
		return "", Errorf(Invalid, "%q is not a commit's id; give at least its first 4 hexadecimal digits", Headline(text, 80))
	}
	return prefix, nil
}
