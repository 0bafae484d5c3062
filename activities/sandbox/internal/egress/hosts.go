// Package egress decides which hosts a command may reach, and serves the proxy
// through which it reaches them.
package egress

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Allowed reports whether a pattern matches host, which may have a port.
func Allowed(patterns []string, host string) bool {
	name, port := Split(host)
	return validName(name) && slices.ContainsFunc(patterns, func(pattern string) bool {
		want, wantPort := Split(pattern)
		return (wantPort == "" || wantPort == port) && matches(want, name)
	})
}

func matches(pattern, name string) bool {
	address, err := netip.ParseAddr(name)
	if prefix, prefixErr := netip.ParsePrefix(pattern); prefixErr == nil {
		return err == nil && prefix.Contains(address)
	}
	if domain, wild := strings.CutPrefix(pattern, "*."); wild {
		return err != nil && strings.HasSuffix(name, "."+domain)
	}
	return pattern == name
}

// Split returns a host's name in its one spelling, and its port if it has one.
func Split(host string) (name, port string) {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name = strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().WithZone("").String(), port
	}
	return strings.TrimSuffix(strings.ToLower(name), "."), port
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func validName(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || len(name) <= 253 && hostName.MatchString(name)
}

// ValidPattern reports whether pattern is a name, *.name or an address, with or
// without a port, or an address range.
func ValidPattern(pattern string) bool {
	if _, err := netip.ParsePrefix(pattern); err == nil {
		return true
	}
	name, port := Split(pattern)
	if number, err := strconv.ParseUint(port, 10, 16); port != "" && (err != nil || number == 0) {
		return false
	}
	return validName(strings.TrimPrefix(name, "*."))
}

var (
	otherPrivate = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this host
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers, and mesh VPNs
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("::/96"),            // IPv4-compatible
		netip.MustParsePrefix("64:ff9b:1::/48"),   // local NAT64
		netip.MustParsePrefix("fec0::/10"),        // site-local
	}
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

// Private reports whether an address is not one on the public internet.
func Private(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	switch b := address.As16(); {
	case nat64.Contains(address):
		return Private(netip.AddrFrom4([4]byte(b[12:])))
	case sixToFour.Contains(address):
		return Private(netip.AddrFrom4([4]byte(b[2:6])))
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(otherPrivate, func(p netip.Prefix) bool { return p.Contains(address) })
}

// MayDial reports whether an allowed host may be reached at the address that it
// resolved to. A private address must be listed itself, or belong to a name that
// is listed in full. No name but localhost leads to this machine, and none to a
// link-local address, where clouds keep their credentials.
func MayDial(listed []string, host string, to netip.AddrPort) bool {
	address := to.Addr().Unmap()
	if !Private(address) || Allowed(listed, to.String()) {
		return true
	}
	inFull := slices.DeleteFunc(slices.Clone(listed), func(p string) bool { return strings.HasPrefix(p, "*.") })
	name, _ := Split(host)
	return Allowed(inFull, host) && (address.IsGlobalUnicast() || address.IsLoopback() && name == "localhost")
}
