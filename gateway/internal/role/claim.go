package role

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// findClaim returns the top-level claim of that name, which may be a URL, or else the nested one at that dotted path.
func findClaim(claims []byte, name string) gjson.Result {
	claim := gjson.ParseBytes(claims)
	if topLevel := claim.Get(gjson.Escape(name)); topLevel.Exists() {
		return topLevel
	}
	for segment := range strings.SplitSeq(name, ".") {
		claim = claim.Get(gjson.Escape(segment))
	}
	return claim
}

// formatScalar returns the text of a string, number or boolean, and "" for any other value.
func formatScalar(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Number, gjson.True, gjson.False:
		return value.Raw
	default:
		return ""
	}
}

// hasClaimValue reports whether the claim is expected, or is an array that contains it.
func hasClaimValue(claims []byte, name, expected string) bool {
	return slices.ContainsFunc(findClaim(claims, name).Array(), func(item gjson.Result) bool { return formatScalar(item) == expected })
}

// ResolveArguments returns the value of each argument in claimsByArgument. It fails if a claim is missing, empty or not a scalar.
func ResolveArguments(claimsByArgument map[string]string, claims []byte) (map[string]string, error) {
	values := make(map[string]string, len(claimsByArgument))
	for _, argument := range slices.Sorted(maps.Keys(claimsByArgument)) {
		name := claimsByArgument[argument]
		if values[argument] = formatScalar(findClaim(claims, name)); strings.TrimSpace(values[argument]) == "" {
			return nil, fmt.Errorf("your role sets %s from the claim %q, which is missing from your token, empty, or not a single value", argument, name)
		}
	}
	return values, nil
}
