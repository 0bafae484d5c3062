package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"baton/board"
	"baton/modes"
)

// change is the action of a tool that changes these files.
func change(run func(Attempt) (board.Entry, error), names ...string) Action {
	return Action{Call: modes.Call{Writes: names}, Effect: Edits, Run: func(_ context.Context, a Attempt) (board.Entry, error) { return run(a) }}
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f Files) write() Tool {
	return Define(modes.WriteFile, "Create a file, with its folders, or replace all of one.", func(args writeArgs) (Action, error) {
		name := f.Resolve(args.Path)
		return change(func(Attempt) (board.Entry, error) {
			return board.Entry{Text: "Wrote " + name + "."}, f.replace(name, args.Content)
		}, name), nil
	})
}

// replace writes a file whole or not at all, and keeps its permissions. The temporary name is
// fixed, so that trying again after a crash leaves none behind.
func (f Files) replace(name, content string) error {
	mode := fs.FileMode(0o644)
	if info, err := f.Root.Lstat(name); err == nil && info.IsDir() {
		return Mistakef("%s is a folder.", name)
	} else if err == nil && info.Mode().IsRegular() {
		mode = info.Mode().Perm()
	}
	if err := f.Root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return explain(name, err)
	}
	temp := path.Join(path.Dir(name), ".baton-write")
	_ = f.Root.Remove(temp)
	file, err := f.Root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return explain(name, err)
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err == nil {
		err = f.Root.Rename(temp, name)
	}
	if err != nil {
		_ = f.Root.Remove(temp)
	}
	return explain(name, err)
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"The exact text, without line numbers; enough of it to be unique"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty" jsonschema:"Replace every occurrence"`
}

func (f Files) edit() Tool {
	return Define(modes.EditFile, "Replace text in a file.", func(args editArgs) (Action, error) {
		name := f.Resolve(args.Path)
		before, unreadable := f.content(name)
		digest := fmt.Sprintf("%x", sha256.Sum256(before))
		action := change(func(a Attempt) (board.Entry, error) {
			done := board.Entry{Text: "Edited " + name + "."}
			if unreadable != nil || a.Again && a.Intent != digest {
				return done, unreadable
			}
			after, err := args.apply(string(before))
			if err != nil {
				return board.Entry{}, err
			}
			return done, f.replace(name, after)
		}, name)
		action.Intent = digest
		return action, nil
	})
}

// apply changes only what it matches. In a file with CRLF line ends, the model's LFs stand for them.
func (args editArgs) apply(text string) (string, error) {
	old, replacement := args.Old, args.New
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	if strings.Contains(text, "\r\n") && strings.Contains(text, crlf(old)) {
		old, replacement = crlf(old), crlf(replacement)
	}
	switch count := strings.Count(text, old); {
	case old == "":
		return "", Mistake("old is empty. Give the text to replace, or use write_file.")
	case old == replacement:
		return "", Mistake("old and new are the same.")
	case count == 0:
		return "", Mistakef("old is not in the file. %s", hint(text, old))
	case count > 1 && !args.All:
		return "", Mistakef("old is in the file %d times. Add the lines around it, or set all.", count)
	case count*len(replacement) > maxFile:
		return "", Mistakef("The result would be over %d MB.", maxFile>>20)
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

func hint(text, old string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	if before, _, found := strings.Cut(text, strings.TrimSpace(first)); found && first != "" {
		return fmt.Sprintf("Its first line is at line %d; read from there, and copy the text exactly, spaces and tabs included.", strings.Count(before, "\n")+1)
	}
	return "Read the file again, and copy the text exactly."
}

type moveArgs struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (f Files) move() Tool {
	return Define(modes.MoveFile, "Move or rename a file.", func(args moveArgs) (Action, error) {
		from, to := f.resolveEntry(args.From), f.resolveEntry(args.To)
		source, missing := f.Root.Lstat(from)
		action := change(func(a Attempt) (board.Entry, error) {
			done := board.Entry{Text: "Moved " + from + " to " + to + "."}
			switch _, free := f.Root.Lstat(to); {
			case missing != nil && a.Intent == present:
				return done, nil
			case missing != nil:
				return done, explain(from, missing)
			case source.IsDir():
				return done, Mistakef("%s is a folder. Move its files one by one, or use the shell.", from)
			case free == nil:
				return done, Mistakef("%s exists. Delete it first, or choose another name.", to)
			}
			if err := f.Root.MkdirAll(path.Dir(to), 0o755); err != nil {
				return done, explain(to, err)
			}
			return done, explain(to, f.Root.Rename(from, to))
		}, from, to)
		if missing == nil {
			action.Intent = present
		}
		return action, nil
	})
}

// present is the intent of a call whose file was there: if it is gone now, the call has run.
const present = "present"

type deleteArgs struct {
	Path string `json:"path"`
}

func (f Files) remove() Tool {
	return Define(modes.DeleteFile, "Delete a file or an empty folder.", func(args deleteArgs) (Action, error) {
		name := f.resolveEntry(args.Path)
		action := change(func(a Attempt) (board.Entry, error) {
			err := f.Root.Remove(name)
			if a.Intent == present && errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			return board.Entry{Text: "Deleted " + name + "."}, explain(name, err)
		}, name)
		if _, err := f.Root.Lstat(name); err == nil {
			action.Intent = present
		}
		return action, nil
	})
}
