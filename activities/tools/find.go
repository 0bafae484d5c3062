package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"baton/board"
	"baton/modes"
)

const (
	maxListed  = 400
	maxMatches = 150
	maxIgnored = 50_000 // files walked in an ignored folder
)

type listArgs struct {
	Pattern string `json:"pattern" jsonschema:"A glob: * for the top level, *.go for that name anywhere, src/** for a tree"`
	Path    string `json:"path,omitempty" jsonschema:"Folder to start from"`
}

func (f Files) list() Tool {
	return Define(modes.ListFiles, "List files by name, leaving out ignored ones.", func(args listArgs) (Action, error) {
		start, pattern := f.Resolve(args.Path), path.Clean(cmp.Or(args.Pattern, "*"))
		if !doublestar.ValidatePattern(pattern) {
			return Action{}, Mistakef("%q is not a valid glob.", args.Pattern)
		}
		return Action{Call: modes.Call{Reads: []string{start}}, Run: func(ctx context.Context, _ Attempt) (board.Entry, error) {
			files, err := f.under(ctx, start)
			return board.Entry{Text: listing(files, start, pattern)}, err
		}}, nil
	})
}

func listing(files []string, start, pattern string) string {
	var found []string
	for _, file := range files {
		relative := strings.TrimPrefix(file, start+"/")
		if top, _, deeper := strings.Cut(relative, "/"); deeper && (pattern == "*" || pattern == ".") {
			found = append(found, path.Join(start, top)+"/")
		} else if pattern == "." || matches(pattern, relative) {
			found = append(found, file)
		}
	}
	switch found = slices.Compact(found); {
	case len(found) == 0:
		return "No file matches."
	case len(found) > maxListed:
		return fmt.Sprintf("%s\n(%d more: narrow the pattern or the path.)", strings.Join(found[:maxListed], "\n"), len(found)-maxListed)
	}
	return strings.Join(found, "\n")
}

// matches lets a pattern with no slash match a file's name at any depth.
func matches(pattern, file string) bool {
	if !strings.Contains(pattern, "/") {
		file = path.Base(file)
	}
	return doublestar.MatchUnvalidated(pattern, file)
}

// under lists the readable files at or below start. Ignored files are listed only when start is itself ignored.
func (f Files) under(ctx context.Context, start string) ([]string, error) {
	tracked, err := f.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, file := range tracked {
		if start == "." || file == start || strings.HasPrefix(file, start+"/") {
			files = append(files, file)
		}
	}
	if len(files) == 0 && start != "." {
		err = explain(start, fs.WalkDir(f.Root.FS(), start, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if files = append(files, file); len(files) == maxIgnored {
					return fs.SkipAll
				}
			}
			return err
		}))
	}
	return slices.DeleteFunc(files, func(file string) bool { return !f.MayRead(file) }), err
}

type searchArgs struct {
	Pattern string `json:"pattern" jsonschema:"An RE2 regular expression; (?i) ignores case"`
	Path    string `json:"path,omitempty" jsonschema:"File or folder to search"`
	Glob    string `json:"glob,omitempty" jsonschema:"Only files that match, such as *.go"`
}

func (f Files) search() Tool {
	return Define(modes.Search, "Search the contents of files. Returns path:line:text.", func(args searchArgs) (Action, error) {
		re, err := regexp.Compile("(?m)" + args.Pattern)
		if err != nil {
			return Action{}, Mistakef("%v. Put a backslash before each special character that you mean literally.", err)
		}
		start := f.Resolve(args.Path)
		return Action{Call: modes.Call{Reads: []string{start}}, Run: func(ctx context.Context, _ Attempt) (board.Entry, error) {
			files, err := f.under(ctx, start)
			if err != nil {
				return board.Entry{}, err
			}
			files = slices.DeleteFunc(files, func(file string) bool { return args.Glob != "" && !matches(args.Glob, file) })
			return board.Entry{Text: f.grep(ctx, files, re)}, ctx.Err()
		}}, nil
	})
}

// grep searches files a batch at a time, so that it keeps their order and stops once it has enough.
func (f Files) grep(ctx context.Context, files []string, re *regexp.Regexp) string {
	var found []string
	for batch := range slices.Chunk(files, 256) {
		results := make([][]string, len(batch))
		var group errgroup.Group
		group.SetLimit(8)
		for i, file := range batch {
			group.Go(func() error { results[i] = f.grepFile(file, re); return nil })
		}
		_ = group.Wait()
		if found = append(found, slices.Concat(results...)...); len(found) > maxMatches || ctx.Err() != nil {
			return strings.Join(found[:min(len(found), maxMatches)], "\n") + "\n(There are more: narrow the pattern or the path.)"
		}
	}
	return cmp.Or(strings.Join(found, "\n"), "Nothing matches.")
}

// grepFile passes over links, whose targets the mode might not be allowed to read.
func (f Files) grepFile(file string, re *regexp.Regexp) (found []string) {
	if info, err := f.Root.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil
	}
	rest, err := f.Root.ReadFile(file)
	if err != nil || binary(rest) {
		return nil
	}
	for n := 1; len(rest) > 0 && len(found) <= maxMatches; n++ {
		match := re.FindIndex(rest)
		if match == nil {
			break
		}
		start := bytes.LastIndexByte(rest[:match[0]], '\n') + 1
		n += bytes.Count(rest[:start], []byte{'\n'})
		var line []byte
		line, rest, _ = bytes.Cut(rest[start:], []byte{'\n'})
		found = append(found, fmt.Sprintf("%s:%d:%.200s", file, n, bytes.TrimRight(line, "\r")))
	}
	return found
}
