//go:build unix

package main

import (
	"io"
	"io/fs"
	"os"
	"syscall"
)

// openClientInput returns stdin. A pipe or socket is made non-blocking until restore is called, because a blocking read
// occupies a thread, and the resulting scheduler overhead is a tenth of a small call.
func openClientInput() (_ io.Reader, restore func()) {
	in, err := os.Stdin.Stat()
	out, _ := os.Stdout.Stat()
	if err != nil || in.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || os.SameFile(in, out) {
		return os.Stdin, func() {}
	}
	duplicate, err := syscall.Dup(syscall.Stdin)
	if err != nil {
		return os.Stdin, func() {}
	}
	syscall.CloseOnExec(duplicate)
	_ = syscall.SetNonblock(duplicate, true) // NewFile works in either mode
	return os.NewFile(uintptr(duplicate), os.Stdin.Name()), func() { _ = syscall.SetNonblock(syscall.Stdin, false) }
}
