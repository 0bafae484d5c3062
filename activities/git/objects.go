package git

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	emptyTree     = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	noObject      = "0000000000000000000000000000000000000000"
	fileMode      = "100644"
	submoduleMode = "160000"
)

// EmptyCommit stands in for HEAD in a repository that has no commits. Import creates it.
var EmptyCommit = objectID(encodeObject("commit", emptyCommit.encode()))

var emptyCommit = newCommit{tree: emptyTree, message: "Start from an empty repository"}

// checkIDs lets only full object ids through, so that none can be read as an option or an expression.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if len(id) != len(noObject) || strings.Trim(id, "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a full object id", id)
		}
	}
	return nil
}

// newCommit is a commit to write. With no time, equal content gives an equal id,
// which is how a snapshot taken twice is the same snapshot.
type newCommit struct {
	tree    string
	parents []string
	message string
	author  Identity
	when    time.Time
}

var identityCleaner = strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "")

func (c newCommit) encode() []byte {
	author := cmp.Or(c.author, Baton)
	if c.when.IsZero() {
		c.when = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	who := fmt.Sprintf("%s <%s> %d %s", identityCleaner.Replace(author.Name), identityCleaner.Replace(author.Email),
		c.when.Unix(), c.when.Format("-0700"))
	text := fmt.Appendf(nil, "tree %s\n", c.tree)
	for _, parent := range c.parents {
		text = fmt.Appendf(text, "parent %s\n", parent)
	}
	message := strings.ToValidUTF8(strings.ReplaceAll(c.message, "\x00", ""), "\uFFFD")
	return fmt.Appendf(text, "author %s\ncommitter %s\n\n%s\n", who, who, strings.TrimSpace(message))
}

func encodeObject(kind string, data []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
}

func objectID(object []byte) string { return fmt.Sprintf("%x", sha1.Sum(object)) }

// A zlib writer allocates most of a megabyte.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

func (r *Repo) objectPath(id string) string { return r.path("objects", id[:2], id[2:]) }

func (r *Repo) writeObject(kind string, data []byte) (string, error) {
	object := encodeObject(kind, data)
	id := objectID(object)
	if now := time.Now(); os.Chtimes(r.objectPath(id), now, now) == nil {
		return id, nil
	}
	var packed bytes.Buffer
	z := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(&packed)
	_, _ = z.Write(object) // a Buffer takes everything
	z.Close()
	return id, writeDurably(r.objectPath(id), r.path("tmp"), packed.Bytes())
}

func (r *Repo) writeCommit(c newCommit) (string, error) {
	id, err := r.writeObject("commit", c.encode())
	if err == nil {
		r.commits.put(id, commitInfo{tree: c.tree, parents: c.parents})
	}
	return id, err
}

func (r *Repo) writeEmptyCommit() error {
	if _, err := r.writeObject("tree", nil); err != nil {
		return err
	}
	_, err := r.writeCommit(emptyCommit)
	return err
}

// object is an open object. Its body is good only until the callback that got it returns.
type object struct {
	id, kind string
	size     int64
	body     io.Reader
}

// readObjects visits objects in any order: loose ones directly, and the rest through one process.
// With headersOnly there may be no body.
func (r *Repo) readObjects(ctx context.Context, ids []string, headersOnly bool, each func(object) error) error {
	if err := checkIDs(ids...); err != nil {
		return err
	}
	var packed []string
	for _, id := range ids {
		file, err := os.Open(r.objectPath(id))
		if err != nil {
			packed = append(packed, id)
			continue
		}
		err = readLoose(id, file, each)
		file.Close()
		if err != nil {
			return err
		}
	}
	return r.catFile(ctx, packed, headersOnly, each)
}

func readLoose(id string, file io.Reader, each func(object) error) error {
	z, err := zlib.NewReader(file)
	if err != nil {
		return fmt.Errorf("object %s: %w", id, err)
	}
	body := bufio.NewReader(z)
	o := object{id: id, body: body}
	if _, err := fmt.Fscanf(body, "%s %d\x00", &o.kind, &o.size); err != nil {
		return fmt.Errorf("object %s: %w", id, err)
	}
	return each(o)
}

func (r *Repo) catFile(ctx context.Context, ids []string, headersOnly bool, each func(object) error) error {
	if len(ids) == 0 {
		return nil
	}
	mode := "--batch"
	if headersOnly {
		mode = "--batch-check"
	}
	return r.git("cat-file", mode, "--buffer").input(strings.Join(ids, "\n")+"\n").stream(ctx, func(out *bufio.Reader) error {
		for _, id := range ids {
			if err := readBatched(id, out, headersOnly, each); err != nil {
				return err
			}
		}
		return nil
	})
}

func readBatched(id string, out *bufio.Reader, headersOnly bool, each func(object) error) error {
	header, err := out.ReadString('\n')
	if err != nil {
		return err
	}
	var o object
	if _, err := fmt.Sscan(header, &o.id, &o.kind, &o.size); err != nil {
		return fmt.Errorf("object %s: %w", id, ErrNotFound)
	}
	if headersOnly {
		return each(o)
	}
	body := &io.LimitedReader{R: out, N: o.size}
	o.body = body
	if err := each(o); err != nil {
		return err
	}
	_, err = out.Discard(int(body.N) + 1)
	return err
}
