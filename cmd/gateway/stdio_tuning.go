package main

import (
	"os"
	"runtime"
)

// tuneForStdio configures the process for one client. A call passes through several goroutines in sequence, and with a
// second processor each step wakes a thread that finds no work, which adds a quarter to the latency of a small call.
func tuneForStdio() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}
