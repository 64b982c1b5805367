//go:build !unix

package main

import (
	"io"
	"os"
)

func openClientInput() (_ io.Reader, restore func()) { return os.Stdin, func() {} }
