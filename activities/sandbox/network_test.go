package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/sandbox/internal/launcher"
)

const clientArgument = "--sandbox-test-client"

// actAsClient is what a script runs as `client`, so that the tests need no curl.
func actAsClient(verb string, args []string) error {
	transport := &http.Transport{}
	switch verb {
	case "proxied":
		proxy, err := url.Parse(os.Getenv("HTTP_PROXY"))
		if err != nil {
			return err
		}
		transport.Proxy = http.ProxyURL(proxy)
	case "dial":
		_, err := net.Dial(args[0], args[1])
		return err
	case "listen": // and connect to itself
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		return actAsClient("dial", []string{args[0], listener.Addr().String()})
	}
	response, err := (&http.Client{Transport: transport}).Get(args[0])
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

func (r *rig) clientCommand(script string) Command {
	c := r.command(fmt.Sprintf("client() { %q %s \"$@\"; }; %s", self(r.t), clientArgument, script))
	c.Policy.Read = append(slices.Clone(c.Policy.Read), self(r.t))
	return c
}

func (r *rig) client(args string) Result { return r.run(r.clientCommand("client " + args)) }

// serve answers on loopback, and returns its address.
func serve(t testing.TB, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestProxyReportsRefusedHostsInAFormThatAllowsThem(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		server := serve(t, "hello")
		result := r.run(r.clientCommand("for i in 1 2; do client proxied http://" + server + "; done"))
		require.Contains(t, result.Output, "sandbox.hosts")
		require.Equal(t, []string{server}, result.RefusedHosts)

		r.policy.Config.Hosts = result.RefusedHosts
		for _, verb := range []string{"proxied", "direct"} {
			result = r.client(verb + " http://" + server)
			require.Equal(t, "hello", result.Output)
			require.Empty(t, result.RefusedHosts)
		}
	})
}

func TestTheUsersMirrorsAreAllowed(t *testing.T) {
	goMirror, npmMirror, other := serve(t, "go"), serve(t, "npm"), serve(t, "other")
	each(t, allKinds, func(t *testing.T, r *rig) {
		r.write("home/.npmrc", "\ufeffregistry = \"http://"+npmMirror+"/\"\r\n//x/:_authToken=canary\r\n")
		r.host.readToolSettings()
		require.Equal(t, "go", r.client("proxied http://"+goMirror).Output)
		require.Equal(t, "npm", r.client("direct $npm_config_registry").Output)
		require.Equal(t, []string{other}, r.client("proxied http://"+other).RefusedHosts)
		require.NotContains(t, r.ok("env"), "canary")
	}, "GOPROXY=http://"+goMirror+",direct")
}

func TestOwnLoopback(t *testing.T) {
	each(t, []string{Bubblewrap}, func(t *testing.T, r *rig) {
		server := serve(t, "hello")
		require.NotZero(t, r.client("dial tcp "+server).ExitCode)
		require.Zero(t, r.client("listen tcp "+server).ExitCode, "the port is free inside")
	})
}

func TestNetworkOpenAndOff(t *testing.T) {
	each(t, []string{Bubblewrap, Landlock}, func(t *testing.T, r *rig) {
		server := serve(t, "hello")
		r.policy.Config = Config{Network: NetworkOpen}
		require.Equal(t, "hello", r.client("direct http://"+server).Output)
		if l, ok := r.backend.(landlock); ok && l.abi < abiTCP {
			t.Skip("this kernel's Landlock cannot refuse TCP")
		}
		r.policy.Config = Config{Network: NetworkOff, Hosts: []string{server}}
		require.NotZero(t, r.client("dial tcp "+server).ExitCode)
		require.Equal(t, "\n", r.ok("echo $HTTP_PROXY"))
	})
}

func TestSocketsAndProcessesOutsideAreOutOfReach(t *testing.T) {
	each(t, []string{Bubblewrap, Landlock}, func(t *testing.T, r *rig) {
		if launcher.LandlockABI() < abiUnixSockets {
			t.Skip("this kernel's Landlock does not cover Unix sockets")
		}
		r.policy.Config.Network = NetworkOpen
		dir, err := os.MkdirTemp("", "s") // short enough for a socket
		require.NoError(t, err)
		defer os.RemoveAll(dir)
		for _, address := range []string{filepath.Join(dir, "s"), "@" + dir} {
			listener, err := net.Listen("unix", address)
			require.NoError(t, err)
			defer listener.Close()
			require.NotZero(t, r.client("dial unix "+address).ExitCode, address)
		}
		require.Zero(t, r.client("listen unix $TMPDIR/own").ExitCode)
		hub := r.hub(self(t), Command{}, false)
		defer hub.crash()
		r.refused(fmt.Sprintf("grep -q %s /proc/%[2]d/cmdline && kill -0 %[2]d", filepath.Base(self(t)), hub.Process.Pid))
	})
}
