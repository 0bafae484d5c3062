package custom

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 1 << 20
	maxModes     = 500  // in one folder or file
	maxEntries   = 5000 // looked at in one folder and those below it
)

var errTooMany = errors.New("too many files or modes: keep at most 500 here")

// folder is where mode files are read from.
type folder struct {
	files  fs.FS
	prefix string // put before a file's name when it is shown
}

// userFolder follows links anywhere, as people keep their config in a dotfiles repository.
func userFolder(dir string) folder { return folder{os.DirFS(dir), dir} }

// repoFolder follows no link out of the repository: the target would be sent to a model as a prompt.
func repoFolder(dir string) (f folder, done func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder{}, nil, err
	}
	return folder{files: root.FS()}, func() { root.Close() }, nil
}

func (f folder) label(file string) string { return filepath.Join(f.prefix, file) }

// list finds the Markdown files under dir, in order of name, apart from hidden ones and READMEs.
func (f folder) list(dir string, refuse func(source string, err error)) (files []string) {
	entries := 0
	err := fs.WalkDir(f.files, dir, func(file string, entry fs.DirEntry, err error) error {
		name := strings.ToLower(path.Base(file))
		switch entries++; {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			refuse(f.label(file), err)
		case entries > maxEntries || len(files) > maxModes:
			return errTooMany
		case entry.IsDir(), strings.HasPrefix(name, "."), name == "readme.md":
		case path.Ext(name) == ".md":
			files = append(files, file)
		case path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			refuse(f.label(file), errors.New("a mode is a .md file: put these settings between two lines of ---, with the prompt below"))
		}
		return nil
	})
	if err != nil || len(files) > maxModes {
		refuse(f.label(dir), errTooMany)
		return nil
	}
	return files
}

// read returns a file's text. It looks before it opens, as opening a named pipe would hang.
func (f folder) read(file string) (string, error) {
	info, err := fs.Stat(f.files, file)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("it is larger than %d MiB: shorten it", maxFileBytes>>20)
	}
	opened, err := f.files.Open(file)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(opened, maxFileBytes), unicode.BOMOverride(transform.Nop)))
	if err == nil && !utf8.Valid(text) {
		err = errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	return string(text), err
}
