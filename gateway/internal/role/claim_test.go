package role

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// FuzzClaimName checks that a claim's name is text, whatever path syntax it contains.
func FuzzClaimName(f *testing.F) {
	for _, name := range []string{"https://example.com/groups", "realm.roles", "*", "@this", "#", "a|b", `a\`, "!true", "[a]", "0"} {
		f.Add(name, "admin")
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		claims, err := json.Marshal(map[string]any{name: []string{"other", value}})
		if err != nil || name == "" || value == "" || strings.Contains(name, "unrelated") {
			return
		}
		if !hasClaimValue(claims, name, value) || hasClaimValue(claims, name, value+"-suffix") {
			t.Errorf("%s: the claim %q does not match exactly %q", claims, name, value)
		}
		unrelated, _ := json.Marshal(map[string]any{"unrelated": value, "unrelated-object": map[string]string{"unrelated": value}})
		if claim := findClaim(unrelated, name); claim.Exists() {
			t.Errorf("%s: the claim %q is %s, expected none", unrelated, name, claim.Raw)
		}
	})
}
