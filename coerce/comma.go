package coerce

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// splitOnCommas converts a string with commas to one item if it is a date or enum value, such as "January 2, 2027",
// and to several if no item can contain a comma. Otherwise it is ambiguous and the result is nil.
func (vd *validator) splitOnCommas(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if wrapped := vd.wrapDateOrEnum(s, v); wrapped != nil {
		return wrapped
	}
	text, _ := vd.StripQuoteLayers(v, jsontape.MaxQuoteLayers)
	var items []jsontape.Value
	for part := range bytes.SplitSeq(text, []byte(",")) {
		subschema := s.array.getItemSchema(len(items))
		if len(items) <= len(s.array.prefix) && !subschema.allBranchesMatch(excludesCommas) {
			return nil
		}
		if jsontape.IsBlank(part) || len(items) > 0 && isThousandsGroup(part) && subschema.admitsTypes(jsontape.NumberTypes) {
			return nil
		}
		item := vd.ReplaceWithString(&jsontape.Value{QuoteLayers: v.QuoteLayers, IsWrapped: true}, 0, bytes.TrimSpace(part))
		items = append(items, *vd.repairChild(subschema, item))
	}
	return vd.replaceWithArray(v, items...)
}

// wrapDateOrEnum returns [v] if v is a date or an enum value and its comma-separated parts are not.
func (vd *validator) wrapDateOrEnum(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	item := s.array.getItemSchema(0)
	if !item.hasAlternative(func(s *compiledSchema) bool { return s.string.hasDateFormat() || len(s.enums) > 0 }) {
		return nil
	}
	wrapped := vd.wrapInArray(s, v)
	if wrapped == nil || vd.checkItems(s, wrapped) == invalid {
		return nil
	}
	for part := range bytes.SplitSeq(vd.GetStringBytes(v), []byte(",")) {
		if vd.checkValue(item, vd.ReplaceWithString(v, 0, bytes.TrimSpace(part))) == invalid {
			return wrapped
		}
	}
	return nil
}

// isThousandsGroup reports whether part is the last digit group of a number such as 1,000.
func isThousandsGroup(part []byte) bool {
	digits, _ := decimal.CutDigits(part)
	return len(digits) == 3 && digits[0] == '0'
}

func excludesCommas(s *compiledSchema) bool {
	switch {
	case s.targetTypes&jsontape.ContainerTypes != 0:
		return false
	case s.targetTypes&jsontape.StringType == 0:
		return true
	}
	switch s.string.format {
	case formatDate, formatDateTime, "time", "uuid", "ipv4", "ipv6", "hostname", "email":
		return true
	}
	return slices.ContainsFunc(s.string.patterns, patternExcludesCommas) || slices.ContainsFunc(s.enums, func(e *enumSet) bool {
		return !slices.ContainsFunc(e.strings, func(allowed string) bool { return strings.Contains(allowed, ",") })
	})
}

// patternExcludesCommas reports whether pattern is anchored at both ends and no subexpression matches a comma.
func patternExcludesCommas(pattern *regexp.Regexp) bool {
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	return err == nil && tree.Op == syntax.OpConcat &&
		tree.Sub[0].Op == syntax.OpBeginText && tree.Sub[len(tree.Sub)-1].Op == syntax.OpEndText && !matchesComma(tree)
}

func matchesComma(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, ',')
	case syntax.OpCharClass: // Rune holds sorted pairs of inclusive bounds
		index, isBound := slices.BinarySearch(tree.Rune, ',')
		return isBound || index%2 == 1
	default:
		return slices.ContainsFunc(tree.Sub, matchesComma)
	}
}
