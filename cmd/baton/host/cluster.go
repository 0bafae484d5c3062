package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"baton/activities/hub"
	"baton/board"
	"baton/cmd/baton/cli"
	"baton/cmd/baton/config"
)

const clusterFile = "cluster.json"

// cluster is the outside Temporal that a state folder's boards are on, if any. It is remembered,
// so that a command which hosts a hub for a moment does not start those boards again elsewhere.
type cluster struct {
	cli.Cluster
	Name string `json:"name"` // of this machine, to Temporal and on the Runners page

	changed bool
}

// joinCluster is the remembered cluster, or the one that serve asks for in its place.
func joinCluster(ctx context.Context, paths config.Paths, asked cli.Cluster) (c cluster, err error) {
	data, err := os.ReadFile(filepath.Join(paths.State, clusterFile))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("read %s: %w", clusterFile, err)
	}
	switch asked.Temporal {
	case "":
		return c, nil
	case cli.Embedded:
		asked = cli.Cluster{}
	}
	if (asked.Temporal == "") != (c.Temporal == "") {
		if err := noOpenBoards(ctx, paths); err != nil {
			return c, err
		}
	}
	return cluster{Cluster: asked, Name: cmp.Or(c.Name, newName()), changed: true}, nil
}

func noOpenBoards(ctx context.Context, paths config.Paths) error {
	boards, closer, err := Read(ctx, paths)
	if err != nil {
		return err
	}
	defer closer.Close()
	overview, err := boards.Overview(ctx)
	for _, b := range overview.Boards {
		if !b.State.Final() {
			return board.Errorf(board.Conflict, "board %s is open on the Temporal in use now; finish or cancel it first, or take it along with `baton backup` and `baton restore` into a new BATON_HOME", b.ID)
		}
	}
	return err
}

func (c cluster) remember(paths config.Paths) error {
	if !c.changed {
		return nil
	}
	data, err := json.MarshalIndent(c, "", "  ")
	return cmp.Or(err, renameio.WriteFile(filepath.Join(paths.State, clusterFile), data, 0o600))
}

// newName is this machine's name, with enough that is random to tell two processes on it apart.
func newName() string {
	machine, _ := os.Hostname()
	machine = strings.Trim(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(machine, "-"), "-")
	return fmt.Sprintf("%.40s-%.5s", cmp.Or(machine, "runner"), strings.ToLower(rand.Text()))
}

// reachOut tells the hub of its cluster, and opens the address for runners on other machines, if there is one.
func (p *process) reachOut(paths config.Paths, local *settings) (secure net.Listener, err error) {
	c := p.cluster
	if c.Temporal == "" {
		return nil, nil
	}
	p.Cluster, p.Idle = hub.Cluster{Temporal: c.Temporal}, c.Slots == 0
	p.AllBoards = true // the stages of a dormant board would sit in the runners' slots
	if c.TemporalUI != "" {
		p.Cluster.WorkflowURL = strings.TrimSuffix(c.TemporalUI, "/") + "/namespaces/" + url.PathEscape(p.temporal.Namespace) + "/workflows/"
	}
	if p.Idle { // keys, agents and the sandbox are the runners' to have
		p.Configure = local.rules
		p.CheckAgent = func(string) error { return nil }
		p.ResolveModel = func(spec string) (string, error) {
			if resolved, err := local.resolve(spec); spec == "" || err == nil {
				return resolved, err
			}
			return spec, nil
		}
	}
	if c.ListenTLS == "" {
		return nil, nil
	}
	if secure, p.Cluster.Pin, err = listenTLS(paths, c.Cluster); err == nil {
		p.onClose(func() error { _ = secure.Close(); return nil }) // its server may have closed it
	}
	return secure, err
}
