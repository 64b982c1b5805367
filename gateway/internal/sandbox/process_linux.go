package sandbox

import (
	"fmt"
	"os"
	"syscall"
)

// getExecutablePath returns a path that refers to the running binary even after an upgrade has replaced its file.
func getExecutablePath() (string, error) {
	return "/proc/self/exe", nil
}

// newAddressSpaceLimiter makes this process the OOM killer's first choice, and returns a function that sets RLIMIT_AS
// to reject a single huge allocation, which could be filled between two polls of the watchdog. Both only supplement the
// watchdog, so errors are ignored. The function returns the available bytes, which are fewer than memory under a low
// "ulimit -v".
func newAddressSpaceLimiter() func(memory int64) int64 {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	status, _ := os.ReadFile("/proc/self/statm")
	var pages uint64
	var inherited syscall.Rlimit
	if _, err := fmt.Sscan(string(status), &pages); err != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &inherited) != nil {
		return func(memory int64) int64 { return memory }
	}
	const slack = 128 * megabyte // the runtime reserves address space 64 MB at a time
	mapped := pages * uint64(os.Getpagesize())
	return func(memory int64) int64 {
		limit := syscall.Rlimit{Cur: min(inherited.Cur, mapped+uint64(memory)+slack), Max: inherited.Max}
		_ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
		return min(memory, int64(limit.Cur-mapped))
	}
}
