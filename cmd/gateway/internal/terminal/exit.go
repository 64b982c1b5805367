package terminal

import (
	"errors"
	"fmt"
	"io"
)

// The exit codes of the program.
const (
	ExitFailed = 1 // the operation was attempted and failed
	ExitUsage  = 2 // invalid flags, config or tool arguments; nothing was sent or written
	ExitSpec   = 3 // a spec cannot be loaded or served
)

// ExitError is an error with an exit code.
type ExitError struct {
	code  int
	cause error
}

// NewExitError attaches an exit code to cause. If cause is nil, the program exits without a message.
func NewExitError(code int, cause error) error { return &ExitError{code, cause} }

// UsageErrorf formats an error with the exit code [ExitUsage].
func UsageErrorf(format string, args ...any) error {
	return NewExitError(ExitUsage, fmt.Errorf(format, args...))
}

func (e *ExitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.cause.Error()
}

func (e *ExitError) Unwrap() error { return e.cause }

// ReportError prints err, which may be nil, and returns its exit code.
func ReportError(stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*ExitError](err)
	if !ok {
		exit = &ExitError{ExitFailed, err}
	}
	if exit.cause != nil {
		fmt.Fprintf(stderr, "%s %v\n", NewColorizer(stderr).FormatRed("gateway:"), err)
	}
	return exit.code
}
