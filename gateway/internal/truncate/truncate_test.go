package truncate

import (
	"testing"
)

func TestLimitBytesReturnsLongestValidPrefix(t *testing.T) {
	const text = "aé日😀"
	for maxBytes, expectedSize := range []int{0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10} {
		expected := text[:expectedSize]
		if actual := LimitBytes(text, maxBytes); actual != expected || string(LimitBytes([]byte(text), maxBytes)) != expected {
			t.Errorf("LimitBytes(%q, %d) = %q, expected %q", text, maxBytes, actual, expected)
		}
	}
	if actual := LimitBytes(text, -1); actual != "" {
		t.Errorf("LimitBytes(%q, -1) = %q", text, actual)
	}
}

func TestLimitRunesAppendsEllipsisOnlyIfTruncated(t *testing.T) {
	for maxRunes, expected := range []string{"…", "é…", "é日", "é日"} {
		if actual := LimitRunes("é日", maxRunes); actual != expected {
			t.Errorf("LimitRunes(%d) = %q, expected %q", maxRunes, actual, expected)
		}
	}
}
