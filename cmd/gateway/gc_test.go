package main

import "testing"

func TestComputeGCPercent(t *testing.T) {
	const megabyte = 1 << 20
	for _, test := range []struct {
		liveBytes      uint64
		bytesPerSecond float64
		expected       int
	}{
		{0, 0, 100},
		{4 * megabyte, megabyte, 100},
		{4 * megabyte, 60 * megabyte, 300},
		{0, 1000 * megabyte, 800},
		{16 * megabyte, 1000 * megabyte, 200},
		{1000 * megabyte, 1000 * megabyte, 100},
	} {
		if actual := computeGCPercent(test.liveBytes, test.bytesPerSecond); actual != test.expected {
			t.Errorf("computeGCPercent(%d, %.0f) = %d, expected %d", test.liveBytes, test.bytesPerSecond, actual, test.expected)
		}
	}
}
