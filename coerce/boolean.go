package coerce

import (
	"bytes"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// toBoolean converts true, false, yes and no (case-insensitive), 1 and 0. It returns nil for other values.
func (vd *validator) toBoolean(v *jsontape.Value) *jsontape.Value {
	text := vd.GetScalarText(v)
	if vd.isIntegralFloat(v) {
		text = decimal.ParseJSON(text).AppendInteger(nil)
	}
	switch {
	case matchesAnyWord(text, "true", "yes", "1"):
		return vd.ReplaceScalar(v, editBoolean, jsontape.BooleanType, []byte("true"))
	case matchesAnyWord(text, "false", "no", "0"):
		return vd.ReplaceScalar(v, editBoolean, jsontape.BooleanType, []byte("false"))
	}
	return nil
}

// matchesAnyWord reports whether text equals one of the ASCII words, ignoring case.
func matchesAnyWord(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(text) == len(word) && bytes.EqualFold(text, []byte(word)) })
}
