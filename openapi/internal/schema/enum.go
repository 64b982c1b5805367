package schema

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
)

// An Enum is a set of values in document order. All schemas that use one "enum" or "const" keyword share it.
type Enum struct {
	Values []*normalize.Node
	// keys is nil while a linear search of Values is fast.
	keys  map[enumKey]bool
	types TypeSet
}

// An enumKey is equal for values that a validator treats as equal.
type enumKey struct {
	kind normalize.Kind
	text string
}

func newEnum(values []*normalize.Node) *Enum {
	const maxLinearSearch = 8
	e := &Enum{Values: values[:0]}
	if len(values) > maxLinearSearch {
		e.keys = make(map[enumKey]bool, len(values))
	}
	for _, element := range values {
		key := getEnumKey(element)
		if e.containsKey(key) {
			continue
		}
		e.Values, e.types = append(e.Values, element), e.types|getNodeType(element)
		if e.keys != nil {
			e.keys[key] = true
		}
	}
	return e
}

// getEnum returns the cached Enum for the value of an "enum" or "const" keyword.
func (set *Set) getEnum(key string, value *normalize.Node) *Enum {
	e := set.enums[value]
	if e == nil {
		values := []*normalize.Node{value}
		if key == "enum" {
			values = slices.AppendSeq(make([]*normalize.Node, 0, value.Len()), value.Items())
		}
		e = newEnum(values)
		set.enums[value] = e
	}
	return e
}

func getEnumKey(element *normalize.Node) enumKey {
	kind, text := element.Kind(), element.Text()
	if kind != normalize.String && kind != normalize.Number {
		text = string(element.AppendJSON(nil))
	} else if kind == normalize.Number && strings.Contains(text, ".") && !strings.ContainsAny(text, "eE") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return enumKey{kind, text}
}

// containsKey is true for every key if e is nil.
func (e *Enum) containsKey(key enumKey) bool {
	if e == nil || e.keys != nil {
		return e == nil || e.keys[key]
	}
	return slices.ContainsFunc(e.Values, func(element *normalize.Node) bool { return getEnumKey(element) == key })
}

func (v *Merged) intersectEnum(e *Enum, allowsNull bool) {
	if v.Enum != nil {
		e = newEnum(slices.DeleteFunc(slices.Clone(v.Enum.Values), func(element *normalize.Node) bool {
			return !e.containsKey(getEnumKey(element))
		}))
	}
	v.Enum = e
	types := e.types
	// An enum of integers does not narrow a declared "number".
	if v.Types != TypeAny && types.ContainsAll(typeInteger) {
		types |= typeNumber
	}
	v.intersectTypes(types, allowsNull)
}

// EncodeValueArray returns the encoded keyword key with the non-null values of the given types, or nil if there are none.
func EncodeValueArray(key string, values []*normalize.Node, types TypeSet) []byte {
	var array []byte
	for _, value := range values {
		if types&getNodeType(value)&^TypeNull == 0 {
			continue
		}
		if array == nil {
			array = append(jsonenc.AppendKey(nil, key), '[')
		}
		array = value.AppendJSON(jsonenc.AppendComma(array))
	}
	if array == nil {
		return nil
	}
	return append(array, ']')
}
