package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"baton/activities/sandbox"
	"baton/activities/tools"
	"baton/board"
)

var (
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	errPrivate   = errors.New("the address is private")
)

// refusal is why a host may not be reached.
type refusal string

func (r refusal) Error() string { return string(r) }

func private(address *url.URL) refusal {
	return refusal(hostOf(address) + " is a private address, which only the user can allow, in sandbox.hosts. This tool cannot reach a server that you start.")
}

func endpoint(address *url.URL) string {
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), cmp.Or(address.Port(), defaultPorts[address.Scheme]))
}

// hostOf is what the user is asked to allow: a name, with its port if that is unusual.
func hostOf(address *url.URL) string {
	return strings.TrimSuffix(endpoint(address), ":"+defaultPorts[address.Scheme])
}

// validHost keeps a pattern such as *.com from passing for a host, and so from becoming a grant.
func validHost(host string) bool {
	return sandbox.HostAllowed([]string{host}, host) && sandbox.Config{Hosts: []string{host}}.Validate() == nil
}

// admit refuses what is plainly private, and asks about a new host. The answer holds for the stage.
func (f *Fetcher) admit(ctx context.Context, address *url.URL) error {
	host := endpoint(address)
	if to, err := netip.ParseAddrPort(strings.Replace(host, "localhost:", "127.0.0.1:", 1)); err == nil && !sandbox.MayDial(f.Config.Hosts, host, to) {
		return private(address)
	}
	if f.Config.Network == sandbox.NetworkOpen || sandbox.HostAllowed(slices.Concat(sandbox.DefaultHosts, f.Config.Hosts), host) {
		return nil
	}
	grant := board.HostGrant(hostOf(address))
	answer, err := f.Ask(ctx, board.Ask{Key: grant, Kind: board.AskApproval, Grant: grant, Detail: address.String(),
		Text: fmt.Sprintf("Allow web_fetch to read from %s? It is not in sandbox.hosts. A yes for the rest of the board lets commands reach it too.", hostOf(address))})
	if err != nil || answer.Yes {
		return err
	}
	return refusal(tools.Declined(answer))
}

// transport checks each address after it is resolved, just before connecting. Through the user's
// own proxy, the only address dialled is the proxy's.
func (f *Fetcher) transport(address *url.URL) http.RoundTripper {
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address}) // the request meets the same error
	dialer := net.Dialer{Control: func(_, dialled string, _ syscall.RawConn) error {
		if proxy != nil {
			return nil
		}
		return f.mayDial(address, dialled)
	}}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, DisableKeepAlives: true, ForceAttemptHTTP2: true}
}

func (f *Fetcher) mayDial(address *url.URL, dialled string) error {
	if to, err := netip.ParseAddrPort(dialled); err != nil || !sandbox.MayDial(f.Config.Hosts, endpoint(address), to) {
		return errPrivate
	}
	return nil
}
