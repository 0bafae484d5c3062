package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"baton/activities/sandbox/internal/supervisor"
)

const dialTimeout = 30 * time.Second

var (
	errNotListed = errors.New("it is not a package registry")
	errPrivate   = errors.New("it has a private address")
	defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
)

// proxy is an HTTP proxy to allowed hosts. It does not look inside TLS.
type proxy struct {
	allowed  []string
	listed   []string
	upstream func(*url.URL) (*url.URL, error)
	refused  func(host string)
}

func newProxy(routes supervisor.Routes, refused func(host string)) *proxy {
	upstream := httpproxy.Config{HTTPProxy: routes.Upstream.HTTP, HTTPSProxy: routes.Upstream.HTTPS, NoProxy: routes.Upstream.Except}
	return &proxy{slices.Concat(routes.Public, routes.Listed), routes.Listed, upstream.ProxyFunc(), refused}
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		r.URL.Scheme = "https"
	}
	host := hostPort(r.URL)
	name, _ := Split(host)
	via, err := p.upstream(r.URL)
	switch {
	case !validName(name) || r.URL.Scheme != "http" && r.URL.Scheme != "https":
		http.Error(w, "This is a proxy: send it CONNECT or a full URL.", http.StatusBadRequest)
	case !Allowed(p.allowed, host):
		p.fail(w, host, errNotListed)
	case err != nil:
		p.fail(w, host, err)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, host, via)
	default:
		p.relay(w, r, host, via)
	}
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func (p *proxy) fail(w http.ResponseWriter, host string, err error) {
	if !errors.Is(err, errNotListed) && !errors.Is(err, errPrivate) {
		http.Error(w, fmt.Sprintf("Baton's proxy could not reach %s: %v", host, err), http.StatusBadGateway)
		return
	}
	// Allowing a private host should open one port, not all that listens there.
	if name, port := Split(host); (port == "80" || port == "443") && !looksLocal(name) {
		host = name
	}
	p.refused(host)
	http.Error(w, fmt.Sprintf("Baton's sandbox refused %s: %v. The user can add it to sandbox.hosts.", host, err), http.StatusForbidden)
}

func looksLocal(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && Private(address)
}

// dialer checks each address after it is resolved, just before connecting. Via
// an upstream proxy, the only address dialled is the one that the user set.
func (p *proxy) dialer(host string, via *url.URL) *net.Dialer {
	return &net.Dialer{Timeout: dialTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); via == nil && (err != nil || !MayDial(p.listed, host, to)) {
			return errPrivate
		}
		return nil
	}}
}

func (p *proxy) relay(w http.ResponseWriter, r *http.Request, host string, via *url.URL) {
	relay := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: &http.Transport{
			Proxy: http.ProxyURL(via), DialContext: p.dialer(host, via).DialContext,
			DisableKeepAlives: true, DisableCompression: true,
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, host, err) },
	}
	relay.ServeHTTP(w, r)
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, host string, via *url.URL) {
	// A client may finish sending before the tunnel is up, which cancels its request.
	server, err := dial(context.WithoutCancel(r.Context()), p.dialer(host, via), host, via)
	if err != nil {
		p.fail(w, host, err)
		return
	}
	defer server.Close()
	client, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		splice(bufferedConn{client, buffer}, server)
	}
}

func dial(ctx context.Context, dialer *net.Dialer, host string, via *url.URL) (net.Conn, error) {
	switch {
	case via == nil:
		return dialer.DialContext(ctx, "tcp", host)
	case via.Scheme != "http" && via.Scheme != "https":
		upstream, err := socks.FromURL(via, dialer)
		if err != nil {
			return nil, err
		}
		return upstream.Dial("tcp", host)
	}
	conn, err := dialer.DialContext(ctx, "tcp", hostPort(via))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	buffer := bufio.NewReader(conn)
	if err := connect(conn, buffer, host, via.User); err != nil {
		conn.Close()
		return nil, fmt.Errorf("upstream proxy %s: %w", via.Host, err)
	}
	return bufferedConn{conn, buffer}, nil
}

// connect asks an upstream proxy for a tunnel.
func connect(conn net.Conn, buffer *bufio.Reader, host string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if password, _ := user.Password(); user != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(dialTimeout)), request.Write(conn)); err != nil {
		return err
	}
	response, err := http.ReadResponse(buffer, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return conn.SetDeadline(time.Time{})
}
