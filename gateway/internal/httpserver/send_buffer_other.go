//go:build !linux

package httpserver

import "syscall"

// limitUnsentBytes keeps the system's default outside Linux.
func limitUnsentBytes(_, _ string, _ syscall.RawConn) error { return nil }
