package naming

import (
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

const (
	maxArgumentNameLength = 64
	argumentPunctuation   = "_.-"
	hashLength            = 4
)

// SanitizeToolName returns text with only the characters that are valid in a tool name.
func SanitizeToolName(text string) string { return sanitizeName(text, "_-") }

// SanitizeDefinitionName returns text with only the characters that are safe in a $ref.
func SanitizeDefinitionName(text string) string { return sanitizeName(text, argumentPunctuation) }

// IsArgumentName reports whether every client accepts name as a property name.
func IsArgumentName(name string) bool {
	return name != "" && len(name) <= maxArgumentNameLength && ascii.IsWord(name, argumentPunctuation)
}

// PickUnusedName returns a valid argument name that is not in taken. It prefixes the location in to resolve a conflict.
func PickUnusedName(preferred, in string, hasConflict bool, taken map[string]bool) string {
	name := deriveAlias(preferred)
	if hasConflict || taken[name] {
		name = deriveAlias(in + "_" + name)
	}
	if taken[name] {
		name = AppendHashSuffix(name, maxArgumentNameLength, preferred)
	}
	for n, base := 2, name; taken[name]; n++ {
		name = deriveAlias(base + "_" + strconv.Itoa(n))
	}
	return name
}

// comparisonWords replaces the operators that distinguish filter parameters, as in "at<".
var comparisonWords = [][2]string{{"<=", " lte "}, {">=", " gte "}, {"!=", " not "}, {"<", " lt "}, {">", " gt "}, {"!", " not "}}

// deriveAlias returns a valid argument name that resembles name.
func deriveAlias(name string) string {
	sanitized := name
	for _, c := range comparisonWords {
		sanitized = strings.ReplaceAll(sanitized, c[0], c[1])
	}
	switch sanitized = sanitizeName(sanitized, argumentPunctuation); {
	case sanitized == "":
		return "arg_" + computeShortHash(name)
	case len(sanitized) > maxArgumentNameLength:
		return AppendHashSuffix(sanitized, maxArgumentNameLength, name)
	}
	return sanitized
}

// AppendHashSuffix abbreviates name and appends a hash of seed, within limit bytes.
func AppendHashSuffix(name string, limit int, seed string) string {
	return abbreviateName(name, limit-1-hashLength) + "_" + computeShortHash(seed)
}

// sanitizeName replaces each inner run of characters other than ASCII letters, digits and punctuation with one underscore.
func sanitizeName(text, punctuation string) string {
	if ascii.IsWord(text, punctuation) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r >= 0x80 || !ascii.IsAlphanumeric(byte(r)) && !strings.ContainsRune(punctuation, r)
	}), "_")
}

// abbreviateName shortens name to limit bytes by removing middle words, because the verb and the object are usually at the ends.
func abbreviateName(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	starts := append(findWordStarts(name), len(name))
	// name[:starts[head]] and name[starts[tail]:] are kept.
	head, tail := 0, len(starts)-1
	isValid := func(head, tail int) bool { return starts[head]+1+len(name)-starts[tail] <= limit }
	for round, grew := 0, true; grew; round++ {
		grew = false
		// The verb is often the second word. After it, the more distinctive suffix gains two words for each one of the prefix.
		for range 1 + min(round/2, 1) {
			if isValid(head, tail-1) {
				tail, grew = tail-1, true
			}
		}
		if isValid(head+1, tail) {
			head, grew = head+1, true
		}
	}
	short := strings.Trim(strings.TrimRight(name[:starts[head]], "_-")+"_"+name[starts[tail]:], "_-")
	if len(short) < limit/2 {
		return name[:limit]
	}
	return short
}

func findWordStarts(name string) []int {
	starts := []int{0}
	for i := 1; i < len(name); i++ {
		before, c := name[i-1], name[i]
		if ascii.IsAlphanumeric(c) && !ascii.IsAlphanumeric(before) || ascii.IsUpper(c) && !ascii.IsUpper(before) {
			starts = append(starts, i)
		}
	}
	return starts
}

// computeShortHash returns a short hash of seed. Changing it would rename users' tools.
func computeShortHash(seed string) string {
	hash := fnv.New32a()
	hash.Write([]byte(seed))
	digits := strings.Repeat("0", hashLength) + strconv.FormatUint(uint64(hash.Sum32()), 36)
	return digits[len(digits)-hashLength:]
}
