//go:build !linux

package sandbox

import "os"

func getExecutablePath() (string, error) {
	return os.Executable()
}

// newAddressSpaceLimiter returns a no-op on this platform, where only the watchdog limits memory.
func newAddressSpaceLimiter() func(memory int64) int64 {
	return func(memory int64) int64 { return memory }
}
