package egress

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAllowed(t *testing.T) {
	t.Parallel()
	patterns := strings.Fields("Example.com *.corp.example one.example:8443 10.0.0.0/8 [2001:db8::1]:80 2001:db8::2")
	for _, pattern := range patterns {
		assert.True(t, ValidPattern(pattern), pattern)
	}
	for host := range strings.FieldsSeq("example.com EXAMPLE.com.:443 a.b.corp.example one.example:8443 10.1.2.3:22 [::ffff:10.0.0.1]:1 [2001:DB8:0::1]:80 [2001:db8::2]") {
		assert.True(t, Allowed(patterns, host), host)
	}
	for host := range strings.FieldsSeq("a.example.com example.com.other.example corp.example xcorp.example .corp.example one.example one.example:443 11.0.0.1 other.example/.corp.example example.com@other.example") {
		assert.False(t, Allowed(patterns, host), host)
	}
	for _, pattern := range []string{"", "*", "*.", "a b", "a:b", "a:99999", "a.*.b", "http://a", "a/b"} {
		assert.False(t, ValidPattern(pattern), pattern)
	}
}

func TestPrivate(t *testing.T) {
	t.Parallel()
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255
		:: ::1 fd00::1 fe80::1%eth0 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::`) {
		assert.True(t, Private(netip.MustParseAddr(address)), address)
	}
	for address := range strings.FieldsSeq("192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1") {
		assert.False(t, Private(netip.MustParseAddr(address)), address)
	}
	assert.True(t, Private(netip.Addr{}))
}

func TestMayDial(t *testing.T) {
	t.Parallel()
	listed := strings.Fields("mirror.example *.corp.example localhost:4873 192.168.0.0/24")
	for _, c := range []struct {
		host, address string
		want          bool
	}{
		{"registry.example:443", "192.0.2.1:443", true},
		{"registry.example:443", "10.0.0.1:443", false},
		{"mirror.example:443", "10.0.0.1:443", true},
		{"mirror.example:443", "127.0.0.1:443", false},
		{"mirror.example:80", "169.254.1.1:80", false},
		{"a.corp.example:443", "10.0.0.1:443", false},
		{"a.corp.example:443", "192.168.0.7:443", true},
		{"localhost:4873", "[::1]:4873", true},
		{"localhost:22", "127.0.0.1:22", false},
	} {
		assert.Equal(t, c.want, MayDial(listed, c.host, netip.MustParseAddrPort(c.address)), c)
	}
}
