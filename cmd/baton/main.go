// Baton turns a goal or a plan into tested commits.
package main

import (
	"os"

	"baton/cmd/baton/cli"
	"baton/cmd/baton/host"
)

func main() {
	os.Exit(cli.Main(host.Wiring()))
}
