package claim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"baton/board"
)

// Kind says how long a hub means to stay.
type Kind string

// The kinds of hub.
const (
	Served     Kind = "serve"      // until it is stopped
	Background Kind = "background" // until it has been idle for a while
	Command    Kind = "command"    // for as long as a command needs it
)

// Address is the content of hub.json.
type Address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
	Kind  Kind   `json:"kind"`
}

func addressFile(state string) string { return filepath.Join(state, "hub.json") }

// Find returns the address of the hub that is running. What a dead one left behind is ignored.
func Find(state string) (a Address, running bool) {
	file, err := os.Open(addressFile(state))
	if err != nil {
		return Address{}, false
	}
	defer file.Close()
	held := errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
	return a, held && json.NewDecoder(file).Decode(&a) == nil
}

// Guard returns a context for requests to the hub at a. Each new connection is dropped, before
// anything is sent on it, unless that hub is still alive: only then is it sure to hold the port.
func (a Address) Guard(ctx context.Context, state string) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if now, running := Find(state); !running || now != a {
			_ = info.Conn.Close()
		}
	}})
}

// Ping returns once the hub has answered at all, which one that is starting or suspended does not.
func (a Address) Ping(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, a.URL+"/api/v1", nil)
	if err != nil {
		return err
	}
	res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return err
	}
	return res.Body.Close()
}

const defaultListen = "127.0.0.1:7420"

// ParseListen checks BATON_LISTEN, and returns it as an address to listen on.
func ParseListen(setting string) (string, error) {
	host, port, err := net.SplitHostPort(cmp.Or(setting, defaultListen))
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", board.Errorf(board.Invalid, "BATON_LISTEN is %q; write it like %s, or with port 0 for a free one", setting, defaultListen)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return "", board.Errorf(board.Invalid, "BATON_LISTEN is %q, which other machines could reach; use 127.0.0.1:%s, and a tunnel such as ssh -L to reach it from elsewhere", setting, port)
	}
	return net.JoinHostPort(host, port), nil
}

// Listen opens the address in BATON_LISTEN. With none, it takes the default port, or else a free one.
func Listen(setting string) (net.Listener, error) {
	address, err := ParseListen(setting)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if setting == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; set BATON_LISTEN to another port, or to 127.0.0.1:0 for a free one", err)
	}
	return listener, nil
}
