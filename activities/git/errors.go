package git

import (
	"errors"
	"fmt"
	"os/exec"
)

var (
	// ErrNotFound means that a branch, commit or path does not exist.
	ErrNotFound = errors.New("not found")
	// ErrMoved means that a branch is no longer where the caller saw it.
	ErrMoved = errors.New("the branch has moved")
	// ErrReleased means that a workspace was used after its lease ended.
	ErrReleased = errors.New("the workspace was released")
)

// Error is a run of git that failed.
type Error struct {
	Command string
	Output  string // what git, or a hook, said
	Err     error
}

func (e *Error) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("git %s: %v", e.Command, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Output)
}

func (e *Error) Unwrap() error { return e.Err }

// Refusal is something that only a person, or a worker, can put right: trying again will not help.
// Its text names the cause and the fix.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

func exitedWith(err error, status int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == status
}

// wrap names the operation in a deferred call, if it failed. A Refusal already says it all.
func wrap(err *error, operation string) {
	if _, refused := errors.AsType[Refusal](*err); *err != nil && !refused {
		*err = fmt.Errorf("%s: %w", operation, *err)
	}
}
