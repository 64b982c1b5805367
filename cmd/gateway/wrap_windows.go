package main

import (
	"os"
	"os/exec"
	"syscall"
)

// forwardedSignals must not terminate the gateway before a wrapped command, which receives them from the console.
var forwardedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// propagateExit returns the exit code for a wrapped command's exit.
func propagateExit(exit *exec.ExitError) int { return exit.ExitCode() }
