// Package guard classifies a shell command by reading it, never by running it. It follows
// variables, pipes, wrappers and nested shells as far as the command's own text reveals them.
// It is a speed bump: what a script or a program does inside is left to the sandbox.
package guard

import (
	"fmt"
	"strings"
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

// Ruling is a command's class and, unless it passes, the reason. A reason never quotes the command.
type Ruling struct {
	Class  Class
	Reason string
}

// MaxBytes is the longest command, which is also the longest argument that Linux gives a shell.
const MaxBytes = 128<<10 - 1

const (
	maxDepth = 64            // commands within commands
	maxOpen  = 1000          // unclosed brackets, which bound the parser's own recursion
	maxWork  = 32 * MaxBytes // bytes that expansions, pipes and nested shells may come to
)

// Classify rules on a bash command line: the class is that of the worst thing in it.
func Classify(command string) Ruling {
	if len(command) > MaxBytes {
		return Ruling{Futile, "The command is longer than 128 KiB. Write long text with write_file, then run a short command."}
	}
	r := &reader{vars: map[string]string{}, files: map[string]string{}}
	if err := r.script(command, streams{out: &strings.Builder{}}); err != nil {
		r.raise(Futile, fmt.Sprintf("The command is not valid bash, so none of it ran: %.200q. Correct it and try again.", err))
	}
	return r.worst
}

// reader holds what is known of the shell's state while a command line is read from left to right.
type reader struct {
	worst Ruling
	vars  map[string]string
	files map[string]string // what the line itself put in each file
	dir   string            // the working folder, if it is known and absolute

	function   *function // the one whose body is being read
	concurrent bool      // within a pipeline or a background job

	depth, work int
}

func (r *reader) raise(class Class, reason string) {
	if class > r.worst.Class {
		r.worst = Ruling{class, reason}
	}
}

func (r *reader) forbid(what string) {
	r.raise(Forbidden, "This command "+what+", which is refused in every profile. "+
		"Do not look for another way to do it: act only on the files that the task needs.")
}

func (r *reader) futile(what, instead string) {
	r.raise(Futile, "This command "+what+", which the sandbox does not allow. "+instead)
}

func (r *reader) ask(what string) { r.raise(Risky, "This command "+what+".") }

// tooIntricate refuses the command, and uses up the work allowed so that reading stops.
func (r *reader) tooIntricate() {
	r.work = maxWork + 1
	r.raise(Futile, "The command nests or expands too far to be checked. Split it into simpler commands.")
}

// spend counts text against the limit on work, and gives it back unless the limit is reached.
func (r *reader) spend(text string) string {
	if r.work += len(text); r.work > maxWork {
		r.tooIntricate()
		return ""
	}
	return text
}

// nested runs read one level down, unless a limit is reached.
func (r *reader) nested(read func()) {
	if r.depth >= maxDepth || r.work > maxWork {
		r.tooIntricate()
		return
	}
	r.depth++
	read()
	r.depth--
}

// subshell runs read where a change of folder does not last.
func (r *reader) subshell(read func()) {
	dir := r.dir
	read()
	r.dir = dir
}
