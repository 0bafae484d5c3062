package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

type commitInfo struct {
	tree    string
	parents []string
}

func (r *Repo) commit(ctx context.Context, id string) (commitInfo, error) {
	info, ok := r.commits.get(id)
	if ok {
		return info, nil
	}
	err := r.readObjects(ctx, []string{id}, false, func(o object) error {
		if o.kind != "commit" {
			return fmt.Errorf("%s is a %s, not a commit", id, o.kind)
		}
		lines := bufio.NewScanner(o.body)
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "author ") {
			if key, value, _ := strings.Cut(lines.Text(), " "); key == "tree" {
				info.tree = value
			} else {
				info.parents = append(info.parents, value)
			}
		}
		return lines.Err()
	})
	if err == nil {
		r.commits.put(id, info)
	}
	return info, err
}

// Tree returns the id of a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	info, err := r.commit(ctx, commit)
	return info.tree, err
}

// Blob is a file in a commit. A symbolic link's content is its target.
type Blob struct {
	Path, ID string
	Size     int64
	Mode     string
}

// List returns every file in a commit.
func (r *Repo) List(ctx context.Context, commit string) ([]Blob, error) {
	return r.listTree(ctx, commit, "-r", commit)
}

func (r *Repo) listTree(ctx context.Context, commit string, args ...string) ([]Blob, error) {
	if err := checkIDs(commit); err != nil {
		return nil, err
	}
	entries, err := r.git(append([]string{"ls-tree", "-z", "-l"}, args...)...).literal().fields(ctx)
	blobs := make([]Blob, 0, len(entries))
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		if f := strings.Fields(about); len(f) == 4 && f[1] == "blob" {
			size, _ := strconv.ParseInt(f[3], 10, 64)
			blobs = append(blobs, Blob{Path: name, ID: f[2], Size: size, Mode: f[0]})
		}
	}
	return blobs, err
}

// ReadBlobs passes each blob's content to each, in any order.
func (r *Repo) ReadBlobs(ctx context.Context, ids []string, each func(id string, data []byte) error) error {
	return r.readObjects(ctx, ids, false, func(o object) error {
		data := make([]byte, o.size)
		if _, err := io.ReadFull(o.body, data); err != nil {
			return err
		}
		return each(o.id, data)
	})
}

// Show returns the first limit bytes of a file in a commit, or all of it if limit is 0.
// If there is no such file, the error is both ErrNotFound and fs.ErrNotExist.
func (r *Repo) Show(ctx context.Context, commit, file string, limit int) (data []byte, err error) {
	defer wrap(&err, fmt.Sprintf("read %q", file))
	if file, err = inside(file); err != nil {
		return nil, err
	}
	blobs, err := r.listTree(ctx, commit, commit, "--", file)
	if err != nil {
		return nil, err
	}
	if len(blobs) != 1 || blobs[0].Path != file {
		return nil, fmt.Errorf("%w: %w", ErrNotFound, fs.ErrNotExist)
	}
	err = r.readObjects(ctx, []string{blobs[0].ID}, false, func(o object) error {
		text, _, err := readCapped(o.body, limit)
		data = []byte(text)
		return err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return data, err
}

// inside cleans a path, and refuses one that leaves the repository.
func inside(file string) (string, error) {
	clean := path.Clean(file)
	if path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") || strings.Contains(clean, "\x00") {
		return "", refuse("%q is outside the repository: give a path from its root", file)
	}
	return clean, nil
}
