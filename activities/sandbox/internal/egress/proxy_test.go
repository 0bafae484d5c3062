package egress

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"baton/activities/sandbox/internal/supervisor"
)

func start(t *testing.T, newServer func(http.Handler) *httptest.Server, handler http.HandlerFunc) *httptest.Server {
	server := newServer(handler)
	t.Cleanup(server.Close)
	return server
}

func echoQuery(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.RawQuery) }

// fetch gets a server's page through a proxy, and returns the body or the error.
func fetch(t *testing.T, p *proxy, server *httptest.Server) string {
	address, err := url.Parse(start(t, httptest.NewServer, p.ServeHTTP).URL)
	require.NoError(t, err)
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy, transport.DisableKeepAlives = http.ProxyURL(address), true
	response, err := (&http.Client{Transport: transport}).Get(server.URL + "/?a;b")
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func eachScheme(t *testing.T, test func(t *testing.T, server *httptest.Server, hosts []string)) {
	t.Parallel()
	for scheme, newServer := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			server := start(t, newServer, echoQuery)
			test(t, server, []string{server.Listener.Addr().String()})
		})
	}
}

func TestProxyServesOnlyListedHosts(t *testing.T) {
	eachScheme(t, func(t *testing.T, server *httptest.Server, hosts []string) {
		refused := make(chan string, 1)
		report := func(host string) { refused <- host }
		require.Equal(t, "a;b", fetch(t, newProxy(supervisor.Routes{Listed: hosts}, report), server))
		require.Empty(t, refused)
		require.Regexp(t, "Forbidden|sandbox.hosts", fetch(t, newProxy(supervisor.Routes{}, report), server))
		require.Equal(t, hosts[0], <-refused)
	})
}

func TestDialerChecksTheResolvedAddress(t *testing.T) {
	t.Parallel()
	check := newProxy(supervisor.Routes{Public: []string{"registry.example"}}, nil).dialer("registry.example:443", nil).Control
	require.ErrorIs(t, check("tcp", "10.0.0.1:443", nil), errPrivate)
	require.NoError(t, check("tcp", "192.0.2.1:443", nil))
}

func TestProxyGoesThroughTheUpstreamProxy(t *testing.T) {
	eachScheme(t, func(t *testing.T, server *httptest.Server, hosts []string) {
		routes, logins := supervisor.Routes{Listed: hosts}, make(chan string, 1)
		upstream := start(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
			logins <- r.Header.Get("Proxy-Authorization")
			newProxy(routes, nil).ServeHTTP(w, r)
		})
		p := newProxy(routes, nil)
		p.upstream = func(*url.URL) (*url.URL, error) {
			return url.Parse("http://me:pw@" + upstream.Listener.Addr().String())
		}
		require.Equal(t, "a;b", fetch(t, p, server))
		require.Equal(t, "Basic bWU6cHc=", <-logins)
	})
}
