// Package sandbox runs untrusted code: _jq expressions and scripts.
//
// Neither interpreter can limit its own memory or interrupt its built-ins, and a failed allocation terminates a Go
// process. Each job therefore runs in a child process of the running executable, which calls [RunChild]. A child has no
// environment variables, and its interpreters have no functions for files or the network. It runs one job at a time, is
// reused, and is killed at a limit or when idle. limits.go defines the limits, and protocol.go the messages.
package sandbox
