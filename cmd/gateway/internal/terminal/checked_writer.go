package terminal

import (
	"fmt"
	"os"
)

// CheckedWriter records the first write error of a file, so that a command fails even if it ignores that error.
type CheckedWriter struct {
	file *os.File
	err  error
}

func (w *CheckedWriter) Write(data []byte) (int, error) {
	count, err := w.file.Write(data)
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("the output is incomplete: %w", err)
	}
	return count, err
}

// Fd returns the file descriptor, for terminal detection.
func (w *CheckedWriter) Fd() uintptr { return w.file.Fd() }

// NewCheckedWriter wraps file.
func NewCheckedWriter(file *os.File) *CheckedWriter { return &CheckedWriter{file: file} }

// GetError returns the first write error, or nil.
func (w *CheckedWriter) GetError() error { return w.err }
