package host

import "baton/cmd/baton/cli"

// Wiring is the whole program, as the commands see it.
func Wiring() cli.Wiring {
	return cli.Wiring{Host: Start, Read: Read, Work: Work, Backup: Backup, Restore: Restore}
}
