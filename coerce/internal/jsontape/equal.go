package jsontape

import (
	"bytes"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
)

// AppendKey appends a key that is identical exactly for values that are equal in JSON Schema, such as 1 and 1.0.
func (t *Tape) AppendKey(dst []byte, v *Value) []byte {
	switch {
	case v.Kind&NumberTypes != 0:
		return decimal.ParseJSON(t.GetRaw(v)).AppendCanonical(dst)
	case v.hasEscapes():
		return AppendQuoted(dst, t.GetStringBytes(v))
	case v.Kind&ContainerTypes == 0:
		return append(dst, t.GetRaw(v)...)
	}
	dst = append(dst, getBrackets(v)[0])
	children := t.GetChildren(v)
	if v.Kind == ArrayType {
		for i := range children {
			dst = append(t.AppendKey(dst, &children[i]), ',')
		}
		return append(dst, ']')
	}
	names := make([]int, len(children)/2)
	for i := range names {
		names[i] = 2 * i
	}
	slices.SortFunc(names, func(a, b int) int {
		return bytes.Compare(t.GetStringBytes(&children[a]), t.GetStringBytes(&children[b]))
	})
	for _, i := range names {
		dst = append(t.AppendKey(t.AppendKey(dst, &children[i]), &children[i+1]), ',')
	}
	return append(dst, '}')
}

// AreEqual reports whether a and b are equal in JSON Schema.
func (t *Tape) AreEqual(a, b *Value) bool {
	return *a == *b || bytes.Equal(t.AppendKey(nil, a), t.AppendKey(nil, b))
}
