package egress

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"

	"baton/activities/sandbox/internal/supervisor"
)

func init() {
	if len(os.Args) == 2 && os.Args[1] == supervisor.RoleEgress {
		supervisor.Exit(serve())
	}
}

// serve is the process that a supervisor starts at a command's first connection.
func serve() error {
	var routes supervisor.Routes
	if err := json.NewDecoder(os.Stdin).Decode(&routes); err != nil {
		return fmt.Errorf("read the routes: %w", err)
	}
	failed := make(chan error, len(routes.Targets)+1)
	for i, target := range routes.Targets {
		listener, err := net.FileListener(os.NewFile(uintptr(3+i), "listener"))
		if err != nil {
			return err
		}
		if target == "" {
			go func() { failed <- http.Serve(listener, newProxy(routes, func(host string) { fmt.Println(host) })) }()
		} else {
			go func() { failed <- forward(listener, target) }()
		}
	}
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		failed <- err
	}()
	return <-failed
}

func forward(listener net.Listener, target string) error {
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			defer client.Close()
			if server, err := net.DialTimeout("tcp", target, dialTimeout); err == nil {
				defer server.Close()
				splice(client, server)
			}
		}()
	}
}

// bufferedConn is a connection of which some has already been read into a buffer.
type bufferedConn struct {
	net.Conn
	buffer io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.buffer.Read(p) }

// splice copies both ways until both sides have finished.
func splice(a, b net.Conn) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		pour(a, b)
	}()
	pour(b, a)
	<-done
}

func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if buffered, ok := to.(bufferedConn); ok {
		to = buffered.Conn
	}
	if half, ok := to.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
		to.Close()
	}
}
