package git

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// bundleHeader is the first line of a bundle; a thin pack follows. git's own bundle format would
// need a ref for the commit, and cannot carry a shallow history.
type bundleHeader struct {
	Version int
	Commit  string
	Shallow []string // commits whose parents the sender lacks
}

const (
	bundleVersion = 1
	unpackBelow   = 100 // objects; git's own threshold for keeping a pack whole
)

// Bundle writes what another Repo needs to hold want, given that it holds the commits in have.
func (r *Repo) Bundle(ctx context.Context, out io.Writer, want string, have []string) (err error) {
	defer wrap(&err, "bundle commits")
	if err := checkIDs(append([]string{want}, have...)...); err != nil {
		return err
	}
	revs := []string{want}
	for _, id := range have {
		if _, err := r.commit(ctx, id); err == nil {
			revs = append(revs, "^"+id)
		}
	}
	shallow, err := os.ReadFile(r.path("shallow"))
	if err := ignoreMissing(err); err != nil {
		return err
	}
	if err := json.NewEncoder(out).Encode(bundleHeader{bundleVersion, want, strings.Fields(string(shallow))}); err != nil {
		return err
	}
	return r.git("pack-objects", "--revs", "--thin", "--stdout", "--quiet", "--delta-base-offset").input(strings.Join(revs, "\n")+"\n").to(ctx, out)
}

// Unbundle stores a bundle and returns its commit, once all of that commit's history is here.
// It sets no ref: follow it with Save.
func (r *Repo) Unbundle(ctx context.Context, in io.Reader) (commit string, err error) {
	defer wrap(&err, "read a bundle")
	pack := bufio.NewReaderSize(in, 256<<10)
	line, err := pack.ReadSlice('\n')
	var header bundleHeader
	if err != nil || json.Unmarshal(line, &header) != nil || header.Version != bundleVersion {
		return "", fmt.Errorf("it is not a version %d bundle: run the same Baton on the hub and its runners", bundleVersion)
	}
	if err := checkIDs(append(header.Shallow, header.Commit)...); err != nil {
		return "", err
	}
	store := r.git("index-pack", "--stdin", "--fix-thin")
	if start, err := pack.Peek(12); err == nil && binary.BigEndian.Uint32(start[8:]) < unpackBelow {
		store = r.git("unpack-objects", "-q")
	}
	store.stdin = pack
	if err := store.run(ctx); err != nil {
		return "", err
	}
	if err := r.markShallow(ctx, header.Shallow); err != nil {
		return "", err
	}
	return header.Commit, r.git("rev-list", "--objects", "--quiet", header.Commit+"^{commit}", "--not", "--all", "--").run(ctx)
}

// markShallow records those of the commits that are here without their parents.
func (r *Repo) markShallow(ctx context.Context, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	held, err := takeLock(ctx, r.path("import.flock"))
	if err != nil {
		return err
	}
	defer held.release()
	known, err := os.ReadFile(r.path("shallow"))
	if err := ignoreMissing(err); err != nil {
		return err
	}
	text := string(known)
	for _, id := range commits {
		if !strings.Contains(text, id) && r.lacksParent(ctx, id) {
			text += id + "\n"
		}
	}
	if len(text) == len(known) {
		return ctx.Err()
	}
	return writeDurably(r.path("shallow"), r.path("tmp"), []byte(text))
}

func (r *Repo) lacksParent(ctx context.Context, id string) bool {
	info, _ := r.commit(ctx, id)
	for _, parent := range info.parents {
		if _, err := r.commit(ctx, parent); errors.Is(err, ErrNotFound) {
			return true
		}
	}
	return false
}
