package coerce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

const (
	maxSuggestions = 3
	// typoDistance is the edit distance accepted for a name of any length, and the rank of a substring match.
	typoDistance = 2
)

// SuggestNames returns up to three candidates that name is likely a typo for,
// best first. It ignores case and word separators, and also matches a
// candidate that contains name or is contained in it.
func SuggestNames(name string, candidates []string) (names []string) {
	if len(name) > jsontape.MaxPreviewBytes {
		return nil
	}
	type match struct {
		name           string
		rank, distance int
	}
	var matches []match
	name = foldName(name)
	for _, candidate := range candidates {
		folded := foldName(candidate)
		distance := levenshtein.ComputeDistance(name, folded)
		rank := distance
		if min(len(name), len(folded)) > typoDistance && (strings.Contains(folded, name) || strings.Contains(name, folded)) {
			rank = min(rank, typoDistance)
		}
		if rank <= max(typoDistance, len(name)/3) && rank < max(len(name), len(folded)) {
			matches = append(matches, match{candidate, rank, distance})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.rank-b.rank, a.distance-b.distance) })
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		names = append(names, m.name)
	}
	return names
}

// foldName maps page_size, page-size and pageSize to the same string.
func foldName(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), ""))
}
