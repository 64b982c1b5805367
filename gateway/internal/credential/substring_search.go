package credential

import "math"

// containsHorspool reports whether body contains pattern, using the Boyer-Moore-Horspool algorithm. bytes.Contains
// scans byte by byte when the first byte of pattern is frequent, which adds about 20 µs to a call with a 32 KB response
// (BenchmarkSendRequest). Only the first 255 bytes of pattern are compared, so use it as a prefilter.
func containsHorspool(body []byte, pattern string) bool {
	pattern = pattern[:min(len(pattern), math.MaxUint8)] // shiftReduction stores uint8 values
	if pattern == "" {
		return true
	}
	last := len(pattern) - 1
	var shiftReduction [256]uint8 // len(pattern) minus the shift for each byte value
	for i := range last {
		shiftReduction[pattern[i]] = uint8(i + 1)
	}
	for end := last; end < len(body); end += len(pattern) - int(shiftReduction[body[end]]) {
		if body[end] == pattern[last] && string(body[end-last:end]) == pattern[:last] {
			return true
		}
	}
	return false
}
