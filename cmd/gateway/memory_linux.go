package main

import (
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// getAvailableMemory returns the lowest heap limit among the cgroup, "ulimit -d" and "ulimit -v", in bytes.
func getAvailableMemory() uint64 {
	const reserved = 1344 << 20 // address space of the binary, the runtime's reservations, and one partly usable heap arena
	available := min(getResourceLimit(syscall.RLIMIT_DATA), max(getResourceLimit(syscall.RLIMIT_AS), reserved)-reserved)
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return available
}

func getResourceLimit(resource int) uint64 {
	limit := syscall.Rlimit{Cur: unlimited}
	_ = syscall.Getrlimit(resource, &limit) // it fails only for an unknown resource
	return limit.Cur
}
