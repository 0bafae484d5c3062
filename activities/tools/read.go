package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"baton/board"
	"baton/modes"
)

const (
	readLines = 2000
	lineBytes = 2000
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"Number of lines"`
}

func (f Files) read() Tool {
	return Define(modes.ReadFile, "Read a text file. Each line is shown after its number and a tab.", func(args readArgs) (Action, error) {
		name := f.Resolve(args.Path)
		return Action{Call: modes.Call{Reads: []string{name}}, Run: func(context.Context, Attempt) (board.Entry, error) {
			if _, err := f.regular(name); err != nil {
				return board.Entry{}, err
			}
			file, err := f.Root.Open(name)
			if err != nil {
				return board.Entry{}, explain(name, err)
			}
			defer file.Close()
			text, err := numbered(file, max(1, args.Offset), cmp.Or(max(0, args.Limit), readLines))
			return board.Entry{Text: text}, err
		}}, nil
	})
}

func binary(start []byte) bool { return bytes.IndexByte(start[:min(len(start), 8000)], 0) >= 0 }

// numbered shows count lines from first, or as many as fit in a result.
func numbered(file io.Reader, first, count int) (string, error) {
	lines := bufio.NewReaderSize(file, 16<<10)
	if start, _ := lines.Peek(8000); binary(start) {
		return "", Mistake("This is a binary file, which cannot be shown.")
	}
	var out strings.Builder
	for n := 1; ; n++ {
		line, err := nextLine(lines)
		switch ended := errors.Is(err, io.EOF); {
		case ended && n == 1:
			return "(The file is empty.)", nil
		case ended && n <= first:
			return "", Mistakef("The file has only %d lines.", n-1)
		case ended:
			return out.String(), nil
		case err != nil:
			return "", err
		case n-first >= count || out.Len() > MaxOutput-2*lineBytes:
			return fmt.Sprintf("%s(There is more: read on with offset %d.)", &out, n), nil
		case n >= first:
			fmt.Fprintf(&out, "%d\t%s\n", n, line)
		}
	}
}

// nextLine keeps only the start of a long line.
func nextLine(lines *bufio.Reader) (string, error) {
	start, more, err := lines.ReadLine()
	line := string(start[:min(len(start), lineBytes)])
	if len(start) > lineBytes {
		line += " [line cut]"
	}
	for more {
		_, more, _ = lines.ReadLine() // an error shows again on the next line
	}
	return line, err
}
