package credential

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestContainsHorspoolMatchesStringsContains(t *testing.T) {
	setRapidSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		body, pattern := rapid.StringMatching(`[abc]{0,60}`).Draw(t, "body"), rapid.StringMatching(`[ab]{0,5}`).Draw(t, "word")
		if actual := containsHorspool([]byte(body), pattern); actual != strings.Contains(body, pattern) {
			t.Errorf("containsHorspool(%q, %q) = %v", body, pattern, actual)
		}
	})
}
