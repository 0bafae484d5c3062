package git

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Destination says what to push, and where.
type Destination struct {
	Remote string // empty for the one that git would pick
	Branch string // a local branch; empty for the current one
	Base   string // for a pull request: the branch to merge into, if the remote has it; else its default
}

// Pushed says where commits went.
type Pushed struct {
	Remote, Branch string
	URL            string // of the pull request
}

// Push pushes a branch to the same name on a remote, through the user's own git, and never with force.
func (c Checkout) Push(ctx context.Context, d Destination) (Pushed, error) {
	d, err := c.complete(ctx, d)
	if err != nil {
		return Pushed{}, err
	}
	return Pushed{Remote: d.Remote, Branch: d.Branch}, c.push(ctx, d, d.Branch)
}

var link = regexp.MustCompile(`https?://\S+`)

// PullRequest pushes a branch and opens a pull request for it with the user's gh, or finds the one
// already open. The remote's default branch is never pushed to: its commits go to baton/<board> there.
func (c Checkout) PullRequest(ctx context.Context, d Destination, board, title, body string) (Pushed, error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return Pushed{}, refuse("a pull request needs GitHub's gh: install it from https://cli.github.com and run `gh auth login`")
	}
	d, err := c.complete(ctx, d)
	if err = cmp.Or(err, CheckBoard(board)); err != nil {
		return Pushed{}, err
	}
	pushed := Pushed{Remote: d.Remote, Branch: d.Branch}
	if c.isDefault(ctx, d) {
		pushed.Branch = Branch(board)
	}
	if err := c.push(ctx, d, pushed.Branch); err != nil {
		return Pushed{}, err
	}
	gh := exec.CommandContext(ctx, "gh", "pr", "create", "--head="+pushed.Branch, "--title="+title, "--body-file=-")
	if d.Base != "" && c.git("ls-remote", "--exit-code", "--", d.Remote, "refs/heads/"+d.Base).run(ctx) == nil {
		gh.Args = append(gh.Args, "--base="+d.Base)
	}
	gh.Dir, gh.Env, gh.Stdin = c.Root, c.git().env, strings.NewReader(fitBody(body))
	out, err := gh.CombinedOutput()
	links := link.FindAllString(string(out), -1)
	if len(links) == 0 || err != nil && !strings.Contains(string(out), "already exists") {
		return pushed, refuse("%s was pushed to %s, but gh opened no pull request: %s", pushed.Branch, d.Remote, strings.TrimSpace(string(out)))
	}
	pushed.URL = links[len(links)-1]
	return pushed, nil
}

// fitBody keeps a body within the 65,536 characters that GitHub allows.
func fitBody(body string) string {
	const most = 65_000
	if len(body) <= most {
		return body
	}
	return wholeLines(body[:most]) + "\n(Cut to fit.)\n"
}

func (c Checkout) push(ctx context.Context, d Destination, to string) error {
	err := c.git("push", "--quiet", "--no-follow-tags", "--", d.Remote, "refs/heads/"+d.Branch+":refs/heads/"+to).run(ctx)
	if failure, ok := errors.AsType[*Error](err); ok {
		return refuse("%s could not be pushed to %s; your commits are safe here. Put this right and push again:\n%s", d.Branch, d.Remote, failure.Output)
	}
	return err
}

// complete fills in a destination. Only a configured remote will do, never an address.
func (c Checkout) complete(ctx context.Context, d Destination) (Destination, error) {
	current, err := c.git("branch", "--show-current").line(ctx)
	d.Branch = cmp.Or(d.Branch, current)
	if has, _ := c.HasBranch(ctx, d.Branch); !has {
		return d, cmp.Or(err, refuse("there is no branch %q in %s: switch to the branch to push", d.Branch, c.Root))
	}
	for _, key := range []string{"branch." + d.Branch + ".pushRemote", "remote.pushDefault", "branch." + d.Branch + ".remote"} {
		if remote, _ := c.git("config", "--get", key).line(ctx); remote != "." {
			d.Remote = cmp.Or(d.Remote, remote)
		}
	}
	out, err := c.git("remote").output(ctx)
	remotes, usual := strings.Fields(out), "origin"
	if len(remotes) == 1 {
		usual = remotes[0]
	}
	if d.Remote = cmp.Or(d.Remote, usual); !slices.Contains(remotes, d.Remote) {
		return d, cmp.Or(err, refuse("there is no remote named %q: add it with `git remote add`, or set remote.pushDefault", d.Remote))
	}
	return d, nil
}

// isDefault asks the remote. If that cannot say, the answer is yes, which pushes to a branch of Baton's.
func (c Checkout) isDefault(ctx context.Context, d Destination) bool {
	out, _ := c.git("ls-remote", "--symref", "--", d.Remote, "HEAD").output(ctx)
	return !strings.HasPrefix(out, "ref: ") || strings.HasPrefix(out, "ref: refs/heads/"+d.Branch+"\t")
}
