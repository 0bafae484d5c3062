// Package bridge is the MCP server that an outside agent starts. Every ACP agent can start one
// on stdio, so it is the importing binary, executed again, which joins its stdio to the runner.
package bridge

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
)

// Role is the first argument that makes the binary a bridge. The second names a file that holds
// the runner's address and a password, with a space between: arguments are there for all to see.
const Role = "--baton-agent-tools"

func init() {
	if len(os.Args) != 3 || os.Args[1] != Role {
		return
	}
	if err := join(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "reach Baton's tools:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func join(ticketFile string) error {
	ticket, err := os.ReadFile(ticketFile)
	if err != nil {
		return err
	}
	address, password, _ := strings.Cut(string(ticket), " ")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	ended := make(chan error)
	pass := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go pass(conn, io.MultiReader(strings.NewReader(password), os.Stdin))
	go pass(os.Stdout, conn)
	return <-ended
}
