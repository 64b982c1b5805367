//go:build unix && !linux

package client

import "syscall"

// setParentDeathSignal is a no-op: only Linux has Pdeathsig, so the watchdog alone applies.
func setParentDeathSignal(*syscall.SysProcAttr) {}
