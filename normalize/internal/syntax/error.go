package syntax

import "fmt"

// FormatPosition returns "file:line", or file if line is 0.
func FormatPosition(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// NewError returns an [*Error] at the position of v.
func (v Value) NewError(format string, args ...any) error {
	return &Error{File: v.Source.Name, Line: v.Source.GetLineNumber(v.TokenIndex), Err: fmt.Errorf(format, args...)}
}

// Error is the internal form of normalize.Error, and must have the same fields.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string { return FormatPosition(e.File, e.Line) + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }
