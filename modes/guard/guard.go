// Package guard classifies a shell command by reading it, never by running it.
package guard

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Class is how much stands in a command's way. The classes are in order of severity.
type Class int

// The classes.
const (
	Pass      Class = iota // nothing
	Risky                  // it waits for approval in the standard profile
	Futile                 // the sandbox would stop it, or it cannot be read
	Forbidden              // it is refused in every profile
)

// Ruling is a command's class and, unless it passes, the reason.
type Ruling struct {
	Class  Class
	Reason string
}

// Classify rules on a bash command line.
func Classify(command string) Ruling {
	if _, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err != nil {
		return Ruling{Futile, "The command is not valid bash: " + err.Error()}
	}
	return Ruling{}
}
