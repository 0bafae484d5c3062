// Package plan reads plans, in Baton's own format and in those of other tools, as board tasks.
// The content decides the format. A file is read for certain, or refused with its line and cause.
package plan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"baton/board"
)

// The limits of one file. Those on tasks and dependencies are the board's.
const (
	MaxSize   = 32 << 20
	MaxLines  = 1_000_000
	MaxMarks  = 200_000   // boxes and headings in Markdown
	MaxValues = 2_000_000 // in YAML or JSON, with aliases expanded
	MaxDepth  = 32        // of lists and mappings
)

// ErrProse reports text with no tasks in it, which the caller may offer as a goal.
var ErrProse = errors.New("the text holds no tasks")

// Options are what the caller knows beyond the file's bytes.
type Options struct {
	Name      string                  // the file's name, for messages only
	Tag       string                  // which list of a Task Master file to read
	KnownMode func(name string) error // nil accepts every mode
}

// Result is a plan that passed board.Validate. As JSON it is the plan alone, so that it reads back.
type Result struct {
	board.Plan
	// Sequential reports that the file gives no order but top to bottom.
	Sequential bool `json:"-"`
	// Notes tell the user what was left out or assumed.
	Notes []string `json:"-"`
}

// Error is a fault in a plan. Line is 0 for a fault of the whole file.
type Error struct {
	Name       string
	Line       int
	Cause, Fix string
}

func (e *Error) Error() string {
	place := cmp.Or(e.Name, "plan")
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, e.Line)
	}
	return strings.TrimSuffix(place+": "+e.Cause+"; "+e.Fix, "; ")
}

func fault(line int, cause, fix string) error { return &Error{Line: line, Cause: cause, Fix: fix} }

// Decode turns a file's bytes into text with LF line ends and no byte-order mark. Its error is an *Error.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return "", fault(1+bytes.Count(text, []byte("\n")), "the text is not UTF-8", "save the file as UTF-8")
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), nil
}

// Read reads a plan. Its error is ErrProse or an *Error.
func Read(data []byte, o Options) (Result, error) {
	d, err := parse(data, o)
	if err != nil {
		return Result{}, named(err, o.Name)
	}
	return d.Result, nil
}

func named(err error, name string) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Name = name
	}
	return err
}

func parse(data []byte, o Options) (*draft, error) {
	text, err := admit(data)
	if err != nil {
		return nil, err
	}
	d, err := recognise(text, o)
	if err != nil {
		return nil, err
	}
	if o.Tag != "" && d.Format != "taskmaster" {
		return nil, fault(0, "only Task Master files have tags", "leave out --tag")
	}
	return d, d.finish(o)
}

// admit decodes data, unless it is empty, binary or too large.
func admit(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", fault(0, fmt.Sprintf("the file is over %d MB", MaxSize>>20), "split the plan")
	}
	text, err := Decode(data)
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", fault(0, "the file is empty", "write a goal or some tasks in it")
	case strings.Contains(text, "\x00"):
		return "", fault(lineAt(text, strings.IndexByte(text, 0)), "the file holds binary data", "save the plan as UTF-8 text")
	case strings.Count(text, "\n") > MaxLines:
		return "", fault(0, fmt.Sprintf("the file has over %d lines", MaxLines), "split the plan")
	}
	return text, nil
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
