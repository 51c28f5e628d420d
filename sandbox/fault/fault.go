// Package fault is the vocabulary of failures that an agent, a script and the
// command line all see: a stable code, and a message that says what to do next.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code is part of the public interface: programs match on it.
type Code string

// The codes of a failed call.
const (
	Denied       Code = "denied"        // by policy
	Rejected     Code = "rejected"      // by the person
	Unanswered   Code = "unanswered"    // a question timed out
	Limit        Code = "limit"         // a limit of the task or the call
	Stopped      Code = "stopped"       // the task or the call was ended
	NotConnected Code = "not_connected" // a service has no usable credential
	NotFound     Code = "not_found"
	Invalid      Code = "invalid"
	Network      Code = "network"
	ScriptError  Code = "script_error"
)

// Known reports whether c is one of the codes above.
func (c Code) Known() bool {
	switch c {
	case Denied, Rejected, Unanswered, Limit, Stopped, NotConnected, NotFound, Invalid, Network, ScriptError:
		return true
	}
	return false
}

// Refusal reports whether c means that something was withheld on purpose, as
// opposed to having gone wrong.
func (c Code) Refusal() bool {
	switch c {
	case Denied, Rejected, Unanswered, Limit, Stopped:
		return true
	}
	return false
}

// Error is a failure whose message is safe to show to an agent.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`

	// The rest is for the core, which adds to a message, and must not have to read one.

	// Key is the policy's key for the limit that was reached, such as "limits.memory",
	// unless the message says already whose figure that is.
	Key string `json:"-"`
	// TellsOfWrite is set if the message warns that a write has arrived, or may have.
	TellsOfWrite bool `json:"-"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// New returns an Error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AtLimit returns the Error of having reached the limit that the policy's key sets.
func AtLimit(key, format string, args ...any) *Error {
	return &Error{Code: Limit, Key: key, Message: fmt.Sprintf(format, args...)}
}

// Reworded returns the same failure with another message.
func (e *Error) Reworded(format string, args ...any) *Error {
	same := *e
	same.Message = fmt.Sprintf(format, args...)
	return &same
}

// From returns the Error in err's chain. Any other error gets the fallback code.
func From(err error, fallback Code) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: fallback, Message: err.Error()}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// Interrupted explains why ctx ended. Whoever cancels a context may give an
// Error as the cause; without one, the caller has simply gone away.
func Interrupted(ctx context.Context) *Error {
	if known, ok := errors.AsType[*Error](context.Cause(ctx)); ok {
		return known
	}
	return New(Stopped, "the call was cancelled")
}
