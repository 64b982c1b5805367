package sandbox

import "time"

const (
	megabyte = 1 << 20

	maxExpressionBytes = 10_000 // also bounds the compilation time
	maxErrorChars      = 500    // an error message may quote the input

	// killGracePeriod is the time for process startup and input decoding that the parent adds to the timeout before it
	// kills the child.
	killGracePeriod = 20 * time.Second

	// totalMemoryBytes is shared by concurrent jq expressions: three for small inputs, one for the largest.
	totalMemoryBytes = 1024 * megabyte

	scriptMemoryBytes = 256 * megabyte
	// maxRunningScripts is separate from totalMemoryBytes, so that scripts that wait for a backend do not block _jq.
	maxRunningScripts = 4

	maxIdleChildren = 4
	idleTimeout     = 30 * time.Second
	// maxReusableBytes is the memory use above which a child is not reused.
	maxReusableBytes = 96 * megabyte
)

// computeTimeout returns the evaluation timeout, which starts after the input is decoded.
func computeTimeout(inputBytes int) time.Duration {
	return time.Duration(4+inputBytes/(4*megabyte)) * time.Second
}

// computeMemoryLimit returns a child's memory limit in bytes. Decoded JSON takes up to 15 times inputBytes, and an
// expression may copy it.
func computeMemoryLimit(inputBytes int) int64 {
	return min(256*megabyte+24*int64(inputBytes), totalMemoryBytes)
}

// computeOutputLimit returns the maximum size of an expression's outputs in bytes.
func computeOutputLimit(inputBytes int) int {
	return 8*megabyte + 2*inputBytes
}
