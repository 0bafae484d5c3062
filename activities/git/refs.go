package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The hub's refs are loose files that only this file writes, by atomic rename. They are never
// packed, and git never locks them, so a crash leaves nothing to clear away.
const (
	branchRefs   = "refs/heads/baton/"
	workRefs     = "refs/baton/work/"
	importRefs   = "refs/baton/imports/"
	acceptedRefs = "refs/baton/accepted/"
)

var boardName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*(\.[\pL\pN_-]+)*$`)

// CheckBoard refuses a board id that cannot be part of a branch's name.
func CheckBoard(board string) error {
	if !boardName.MatchString(board) || strings.HasSuffix(board, ".lock") || len(board) > 200 {
		return refuse("%q cannot name a branch: use up to 200 letters, digits, dashes and underscores", board)
	}
	return nil
}

// Branch is the name of a board's branch.
func Branch(board string) string { return "baton/" + board }

func (r *Repo) readRef(name string) (string, error) {
	data, err := os.ReadFile(r.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	return strings.TrimSpace(string(data)), err
}

func (r *Repo) writeRef(name, id string) error {
	if now, _ := r.readRef(name); now == id {
		return nil
	}
	if err := writeDurably(r.path(name), r.path("tmp"), []byte(id+"\n")); err != nil {
		return err
	}
	return syncPath(filepath.Dir(r.path(name)))
}

// Tip returns the commit of a board's branch, or ErrNotFound.
func (r *Repo) Tip(_ context.Context, board string) (string, error) {
	if err := CheckBoard(board); err != nil {
		return "", err
	}
	return r.readRef(branchRefs + board)
}

// CreateBranch starts a board's branch. Finding it at that commit, or further on from it, succeeds.
func (r *Repo) CreateBranch(ctx context.Context, board, commit string) error {
	err := r.Advance(ctx, board, "", commit)
	if errors.Is(err, ErrMoved) {
		tip, _ := r.Tip(ctx, board)
		if grown, _ := r.IsAncestor(ctx, commit, tip); grown {
			return nil
		}
	}
	return err
}

// Advance moves a board's branch if it is at from, and fails with ErrMoved if not.
// Finding it at to succeeds.
func (r *Repo) Advance(ctx context.Context, board, from, to string) (err error) {
	defer wrap(&err, "move "+Branch(board))
	if _, err := r.commit(ctx, to); err != nil {
		return err
	}
	held, err := takeLock(ctx, r.path("refs.flock"))
	if err != nil {
		return err
	}
	defer held.release()
	tip, err := r.Tip(ctx, board)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if tip != from && tip != to {
		return fmt.Errorf("%w: it is at %q, not %q", ErrMoved, tip, from)
	}
	return r.writeRef(branchRefs+board, to)
}

// IsAncestor reports whether ancestor is commit, or in its history.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	if err := checkIDs(ancestor, commit); err != nil || ancestor == commit {
		return err == nil, err
	}
	return r.git("merge-base", "--is-ancestor", ancestor, commit).test(ctx)
}

// MergeBase returns the commit at which two histories parted.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if err := checkIDs(a, b); err != nil {
		return "", err
	}
	base, err := r.git("merge-base", a, b).line(ctx)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Output == "" {
		return "", Refusal("your branch shares no history with the board; check out the branch that the board started from")
	}
	return base, err
}

// Save keeps head as a task's work. Snapshot and Collect do this themselves.
func (r *Repo) Save(_ context.Context, board, task, head string) (err error) {
	defer wrap(&err, "save the work of "+task)
	if err := checkIDs(head); err != nil {
		return err
	}
	name := escape(task)
	if strings.Contains(name, "+") {
		if err := writeDurably(r.path("names", name), r.path("tmp"), []byte(task)); err != nil {
			return err
		}
	}
	return r.writeRef(workRefs+escape(board)+"/"+name, head)
}

// Saved returns the head last saved for each of a board's tasks.
func (r *Repo) Saved(_ context.Context, board string) (saved map[string]string, err error) {
	defer wrap(&err, "list saved work")
	folder := workRefs + escape(board)
	entries, err := os.ReadDir(r.path(folder))
	saved = map[string]string{}
	for _, entry := range entries {
		task, err := r.unescape(entry.Name())
		if err == nil {
			saved[task], err = r.readRef(folder + "/" + entry.Name())
		}
		if err != nil {
			return nil, err
		}
	}
	return saved, ignoreMissing(err)
}

// Forget deletes a board's branch and saved work from the hub. The user's copy of the branch stays.
func (r *Repo) Forget(_ context.Context, board string) (err error) {
	defer wrap(&err, "forget board")
	err = errors.Join(os.RemoveAll(r.path(workRefs, escape(board))), os.RemoveAll(r.path(acceptedRefs, escape(board))))
	if err != nil || CheckBoard(board) != nil {
		return err
	}
	return ignoreMissing(os.Remove(r.path(branchRefs, board)))
}

// escape turns any id into one part of a ref's name, distinct even where file names ignore case.
// An id that is empty or too long for a file name becomes a plus sign and its hash.
func escape(id string) string {
	var name strings.Builder
	for _, b := range []byte(id) {
		if b >= 'a' && b <= 'z' || b >= '0' && b <= '9' || b == '-' || b == '_' {
			name.WriteByte(b)
		} else {
			fmt.Fprintf(&name, "%%%02x", b)
		}
	}
	if name.Len() == 0 || name.Len() > 200 {
		return fmt.Sprintf("+%x", sha256.Sum256([]byte(id)))
	}
	return name.String()
}

func (r *Repo) unescape(name string) (string, error) {
	if !strings.HasPrefix(name, "+") {
		return url.PathUnescape(name)
	}
	id, err := os.ReadFile(r.path("names", name))
	return string(id), err
}
