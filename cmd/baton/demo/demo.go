// Package demo is a small project, a goal for it, and a scripted model that reaches the goal by way
// of a failed check, a held review and a merge conflict. Only the model's replies are scripted.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"baton/board"
	"baton/modes"
	"baton/ui"
)

const (
	// Model is the spec that Script answers for.
	Model = "demo/scripted"
	// Goal is what the demo's board is asked for.
	Goal = "Give tally reports by category and by month, and a CSV export"
	// check leaves out vet, which would double the time that a cold build cache takes.
	check = "go test -vet=off ./..."
)

// The files end in .txt so that no tool takes them for part of Baton.
//
//go:embed project work
var files embed.FS

// Request lays the project out under the state folder, and asks for a new board on it.
func Request(ctx context.Context, hub ui.Hub, state string) (board.Request, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return board.Request{}, board.Errorf(board.Invalid, "the demo's project is tested with Go, which is not on PATH; install it from https://go.dev/dl")
	}
	overview, err := hub.Overview(ctx)
	if err != nil {
		return board.Request{}, err
	}
	repo, err := Create(filepath.Join(state, "demo"))
	id := "demo"
	for n := 2; slices.ContainsFunc(overview.Boards, func(b board.Summary) bool { return b.ID == id }) || hasBranch(repo, id); n++ {
		id = fmt.Sprintf("demo-%d", n)
	}
	return board.Request{
		ID: id, Repo: repo, Goal: Goal, Check: check, Model: Model, Agent: board.BuiltinAgent, Profile: string(modes.Standard),
		Limits: board.DefaultLimits, Yes: true, OpenNetwork: true,
	}, err
}

// Owns reports whether a repository is the demo's project.
func Owns(state, repo string) bool {
	dir, err := filepath.EvalSymlinks(filepath.Join(state, "demo"))
	return err == nil && filepath.Dir(repo) == dir
}

func hasBranch(repo, id string) bool {
	_, err := git(repo, "show-ref", "--verify", "refs/heads/baton/"+id)
	return repo != "" && err == nil
}

// Create returns the project as a git repository in dir. An earlier copy, whose build caches are
// warm, is used again unless someone has committed to it. None is ever changed or removed.
func Create(dir string) (repo string, err error) {
	for n := 1; ; n++ {
		repo = filepath.Join(dir, strings.TrimSuffix(fmt.Sprintf("tally-%d", n), "-1"))
		if _, err := os.Lstat(repo); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return "", fmt.Errorf("create the demo's project: %w", err)
		}
		if log, _ := git(repo, "log", "--format=%s"); log == subject() {
			return repo, nil
		}
	}
	if err := layOut(repo); err != nil {
		return "", fmt.Errorf("create the demo's project: %w", err)
	}
	return repo, nil
}

// layOut builds the repository beside its place and then moves it there, so that it is never half made.
func layOut(repo string) error {
	if err := os.MkdirAll(filepath.Dir(repo), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(repo), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for name, content := range project() {
		if err := os.WriteFile(filepath.Join(draft, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init", "-b", "main"}, {"add", "."}, {"commit", "-m", subject()}} {
		if _, err := git(draft, args...); err != nil {
			return err
		}
	}
	return os.Rename(draft, repo)
}

// project holds the files of the first commit, by name.
func project() map[string]string {
	entries, _ := files.ReadDir("project") // embedded
	byName := map[string]string{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".txt")
		byName[name] = file("project/" + name)
	}
	return byName
}

func file(name string) string {
	data, err := files.ReadFile(name + ".txt")
	if err != nil {
		panic(err) // a mistake in the script
	}
	return string(data)
}

// subject is that of the first commit. It tells this version of the project from another release's.
func subject() string {
	return fmt.Sprintf("Start tally (%08x)", crc32.ChecksumIEEE(fmt.Append(nil, project())))
}

// git runs without the user's settings, whose hooks and signing have no business here.
func git(repo string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir=.git", "-c", "user.name=Baton", "-c", "user.email=baton@localhost"}, args...)...)
	cmd.Dir, cmd.Env = repo, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
