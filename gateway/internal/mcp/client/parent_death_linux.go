package client

import "syscall"

// setParentDeathSignal covers the interval before the watchdog starts, and systems that cannot run it.
func setParentDeathSignal(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
