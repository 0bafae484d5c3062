package cli

import (
	"net"
	"net/url"
	"path/filepath"

	"github.com/spf13/cobra"

	"baton/board"
)

// Embedded is the Temporal in the hub's own process.
const Embedded = "embedded"

// Cluster is how a hub works with other machines.
type Cluster struct {
	Temporal   string `json:"temporal"`
	TemporalUI string `json:"temporal_ui,omitempty"`
	Slots      int    `json:"slots"`
	ListenTLS  string `json:"listen_tls,omitempty"`
	Cert       string `json:"tls_cert,omitempty"`
	Key        string `json:"tls_key,omitempty"`
	// ShareAs are the host names under which the TLS address serves the web board too.
	ShareAs []string `json:"share_as,omitempty"`
}

func (c *Cluster) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&c.Temporal, "temporal", "", "use the Temporal at `HOST:PORT` from now on; \"embedded\" goes back")
	f.StringVar(&c.TemporalUI, "temporal-ui", "", "link each board to its workflow in the Temporal UI at `URL`")
	f.IntVar(&c.Slots, "runners", board.MaxParallel, "run at most `N` stages on this machine; 0 leaves all work to runners")
	f.StringVar(&c.ListenTLS, "listen-tls", "", "serve runners on other machines at `HOST:PORT`")
	f.StringVar(&c.Cert, "tls-cert", "", "the certificate `FILE` for --listen-tls (default: one that the hub makes)")
	f.StringVar(&c.Key, "tls-key", "", "the key `FILE` of that certificate")
	f.StringSliceVar(&c.ShareAs, "share-as", nil, "serve the web board at --listen-tls too, under the host `NAME`")
}

func (c *Cluster) check(cmd *cobra.Command) error {
	for _, flag := range []string{"temporal-ui", "runners", "listen-tls", "tls-cert", "tls-key", "share-as"} {
		if cmd.Flags().Changed(flag) && (c.Temporal == "" || c.Temporal == Embedded) {
			return refuse("--%s needs an outside Temporal, which runners can reach; add --temporal HOST:PORT", flag)
		}
	}
	_, _, badListen := net.SplitHostPort(c.ListenTLS)
	switch ui, badUI := url.Parse(c.TemporalUI); {
	case c.Slots < 0 || c.Slots > board.MaxParallel:
		return refuse("--runners is %d; use a number from 0 to %d", c.Slots, board.MaxParallel)
	case c.TemporalUI != "" && (badUI != nil || ui.Scheme != "http" && ui.Scheme != "https"):
		return refuse("--temporal-ui is %q; write it like http://localhost:8233", c.TemporalUI)
	case c.ListenTLS != "" && badListen != nil:
		return refuse("--listen-tls is %q; write it like :7443", c.ListenTLS)
	case c.ListenTLS == "" && (c.Cert != "" || len(c.ShareAs) > 0):
		return refuse("--tls-cert and --share-as need --listen-tls")
	case (c.Cert == "") != (c.Key == ""):
		return refuse("give both --tls-cert and --tls-key, or neither")
	case c.Cert == "":
		return nil
	}
	cert, err := filepath.Abs(c.Cert)
	if c.Cert = cert; err == nil {
		c.Key, err = filepath.Abs(c.Key)
	}
	return err
}
