package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// checkoutState is the user's checkout at this moment.
type checkoutState struct {
	Checkout
	gitDir, head, branch string
	dirty                map[string]dirtyFile
}

// dirtyFile is a tracked file with uncommitted changes.
type dirtyFile struct {
	staged   entry
	unstaged bool
}

// acceptMarker is in the git directory while Accept has a merge under way there.
const acceptMarker = "BATON_ACCEPT"

// state refuses a checkout that cannot take a commit now.
func (c Checkout) state(ctx context.Context) (s checkoutState, err error) {
	if err := c.refuseMoved(); err != nil {
		return s, err
	}
	s = checkoutState{Checkout: c, dirty: map[string]dirtyFile{}}
	if s.gitDir, err = c.git("rev-parse", "--absolute-git-dir").line(ctx); err != nil {
		return s, err
	}
	lines, err := c.status(ctx, "-uno")
	if err != nil {
		return s, err
	}
	s.head, s.branch = headIn(lines)
	for _, line := range lines {
		if f := strings.SplitN(line, " ", 9); f[0] == "1" {
			s.dirty[f[8]] = dirtyFile{staged: entry{path: f[8], mode: f[4], id: f[7]}, unstaged: f[1][1] != '.'}
		} else if f[0] == "u" {
			return s, refuse("%s has unresolved conflicts: resolve them first", c.Root)
		}
	}
	return s, s.refuseBusy()
}

func (c Checkout) refuseMoved() error {
	if !exists(filepath.Join(c.Root, ".git")) {
		return refuse("the repository is no longer at %s: move it back", c.Root)
	}
	return nil
}

func (s checkoutState) refuseBusy() error {
	for file, operation := range map[string]string{
		"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "rebase-merge": "rebase", "rebase-apply": "rebase",
	} {
		if exists(filepath.Join(s.gitDir, file)) && (operation != "merge" || !s.interrupted()) {
			return refuse("a %s is under way in %s: finish or abort it first", operation, s.Root)
		}
	}
	if s.branch == "" {
		return refuse("HEAD is detached in %s: switch to the branch that should get the work", s.Root)
	}
	return nil
}

// interrupted reports whether the merge under way is that of an accept that was killed.
func (s checkoutState) interrupted() bool {
	ours, err := os.ReadFile(filepath.Join(s.gitDir, acceptMarker))
	merging, _ := os.ReadFile(filepath.Join(s.gitDir, "MERGE_HEAD"))
	return err == nil && string(ours) == string(merging)
}
