//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// forwardedSignals are forwarded to a wrapped command instead of terminating the gateway.
var forwardedSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}

// propagateExit returns the exit code for a wrapped command's exit. If a signal killed the command, the gateway raises
// the same one where Go terminates without a stack dump, and otherwise returns 128 plus the signal number.
func propagateExit(exit *exec.ExitError) int {
	const signalBase = 128
	status, ok := exit.Sys().(syscall.WaitStatus)
	if !ok || !status.Signaled() {
		return exit.ExitCode()
	}
	s := status.Signal()
	if s == syscall.SIGHUP || s == syscall.SIGINT || s == syscall.SIGTERM || s == syscall.SIGKILL {
		signal.Reset(s)
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // it may arrive on another thread
	}
	return signalBase + int(s)
}
