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

// Push pushes the user's current branch to the branch of that name on its remote, through their
// own git, and never with force. It returns where it went, as "origin/main".
func (c Checkout) Push(ctx context.Context) (string, error) {
	branch, remote, err := c.pushTarget(ctx)
	if err != nil {
		return "", err
	}
	return remote + "/" + branch, c.push(ctx, remote, branch, branch)
}

var link = regexp.MustCompile(`https?://\S+`)

// PullRequest pushes the user's current branch and opens a pull request for it with their gh,
// returning its address, or that of the one already open. The remote's default branch is never
// pushed to: from there the commits go to baton/<board> on the remote instead.
func (c Checkout) PullRequest(ctx context.Context, board, title, body string) (string, error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return "", refuse("a pull request needs GitHub's gh: install it from https://cli.github.com and run `gh auth login`")
	}
	branch, remote, err := c.pushTarget(ctx)
	if err = cmp.Or(err, CheckBoard(board)); err != nil {
		return "", err
	}
	head, args := branch, []string{"pr", "create", "--title=" + title, "--body-file=-"}
	if c.isDefault(ctx, remote, branch) {
		head, args = Branch(board), append(args, "--base="+branch)
	}
	if err := c.push(ctx, remote, branch, head); err != nil {
		return "", err
	}
	gh := exec.CommandContext(ctx, "gh", append(args, "--head="+head)...)
	gh.Dir, gh.Env, gh.Stdin = c.Root, c.git().env, strings.NewReader(fitBody(body))
	out, err := gh.CombinedOutput()
	links := link.FindAllString(string(out), -1)
	if len(links) == 0 || err != nil && !strings.Contains(string(out), "already exists") {
		return "", refuse("%s/%s was pushed, but gh opened no pull request: %s", remote, head, strings.TrimSpace(string(out)))
	}
	return links[len(links)-1], nil
}

// fitBody keeps a body within the 65,536 characters that GitHub allows.
func fitBody(body string) string {
	const most = 65_000
	if len(body) <= most {
		return body
	}
	return wholeLines(body[:most]) + "\n(Cut to fit.)\n"
}

func (c Checkout) push(ctx context.Context, remote, from, to string) error {
	err := c.git("push", "--quiet", "--no-follow-tags", "--", remote, "refs/heads/"+from+":refs/heads/"+to).run(ctx)
	if failure, ok := errors.AsType[*Error](err); ok {
		return refuse("%s could not be pushed to %s; your commit is safe here. Put this right and push it:\n%s", from, remote, failure.Output)
	}
	return err
}

// pushTarget picks the remote as git does, and also takes a sole remote of any name.
func (c Checkout) pushTarget(ctx context.Context) (branch, remote string, err error) {
	if branch, err = c.git("branch", "--show-current").line(ctx); err != nil || branch == "" {
		return "", "", cmp.Or(err, refuse("HEAD is detached in %s: switch to the branch to push", c.Root))
	}
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if remote, _ = c.git("config", "--get", key).line(ctx); remote != "" && remote != "." {
			return branch, remote, nil
		}
	}
	out, err := c.git("remote").output(ctx)
	switch remotes := strings.Fields(out); {
	case slices.Contains(remotes, "origin"):
		return branch, "origin", err
	case len(remotes) == 1:
		return branch, remotes[0], err
	}
	return "", "", cmp.Or(err, refuse("%s has no remote to push to: run `git remote add origin URL`, or set remote.pushDefault", branch))
}

// isDefault asks the remote. If that cannot say, the answer is yes, which pushes to a branch of Baton's.
func (c Checkout) isDefault(ctx context.Context, remote, branch string) bool {
	out, _ := c.git("ls-remote", "--symref", "--", remote, "HEAD").output(ctx)
	return !strings.HasPrefix(out, "ref: ") || strings.HasPrefix(out, "ref: refs/heads/"+branch+"\t")
}
