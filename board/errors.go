package board

import (
	"errors"
	"fmt"
)

// Code says what kind of refusal an Error is. The API and the CLI each map it once.
type Code string

// The kinds of refusal.
const (
	Invalid  Code = "invalid"   // the request cannot be right
	NotFound Code = "not_found" // it names something that does not exist
	Conflict Code = "conflict"  // it does not fit the present state
)

// Error is a refusal whose message, written for a person, names the cause and the fix.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes a refusal.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf is the code of the refusal in err, or "" if err is a failure of the machine.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
