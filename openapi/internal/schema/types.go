package schema

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// A TypeSet is a set of JSON Schema types.
type TypeSet uint8

// The JSON Schema types.
const (
	TypeObject TypeSet = 1 << iota
	TypeArray
	TypeString
	typeInteger
	typeFraction // non-integer numbers
	typeBoolean
	TypeNull

	typeNumber = typeInteger | typeFraction
	TypeAny    = TypeNull<<1 - 1
)

var typeNames = [TypeAny + 1]string{
	TypeObject: "object", TypeArray: "array", TypeString: "string",
	typeInteger: "integer", typeNumber: "number", typeBoolean: "boolean", TypeNull: "null",
}

var typeByKind = [...]TypeSet{
	normalize.Object: TypeObject, normalize.Array: TypeArray, normalize.String: TypeString, normalize.Bool: typeBoolean,
}

// ParseTypeKeyword parses the value of a "type" keyword. An unknown or missing value gives TypeAny.
func ParseTypeKeyword(keyword *normalize.Node) TypeSet {
	if i := slices.Index(typeNames[:], keyword.Text()); i > 0 {
		return TypeSet(i)
	}
	var set TypeSet
	for item := range keyword.Items() {
		set |= ParseTypeKeyword(item)
	}
	return cmp.Or(set, TypeAny)
}

// getNodeType returns the narrowest type of value.
func getNodeType(value *normalize.Node) TypeSet {
	if value.Kind() == normalize.Number {
		return getNumberType(value.Text())
	}
	return cmp.Or(typeByKind[value.Kind()], TypeNull)
}

func getNumberType(literal string) TypeSet {
	if strings.ContainsAny(literal, ".eE") {
		return typeNumber
	}
	return typeInteger
}

// ContainsAll reports whether t is a superset of other.
func (t TypeSet) ContainsAll(other TypeSet) bool { return t&other == other }

// IsOnly reports whether t without null equals other.
func (t TypeSet) IsOnly(other TypeSet) bool { return t&^TypeNull == other }

// GetName returns the name of the only non-null type in t, or "".
func (t TypeSet) GetName() string { return typeNames[t&^TypeNull] }

// IterateTypes yields the types of t other than null. Number includes integer.
func (t TypeSet) IterateTypes() iter.Seq[TypeSet] {
	return func(yield func(TypeSet) bool) {
		for rest := t &^ TypeNull; rest != 0; {
			one := TypeSet(1) << bits.TrailingZeros8(uint8(rest))
			if one&typeNumber != 0 && rest&typeFraction != 0 {
				one = typeNumber
			}
			if rest &^= one; !yield(one) {
				return
			}
		}
	}
}

// ListNames returns the type names in t, with "null" last.
func (t TypeSet) ListNames() []string {
	var names []string
	for one := range t.IterateTypes() {
		names = append(names, one.GetName())
	}
	if t.ContainsAll(TypeNull) {
		names = append(names, "null")
	}
	return names
}

// GetJSONType returns the narrowest type of raw.
func GetJSONType(raw jsontext.Value) TypeSet {
	switch raw.Kind() {
	case '{':
		return TypeObject
	case '[':
		return TypeArray
	case '"':
		return TypeString
	case '0':
		return getNumberType(string(raw))
	case 'n':
		return TypeNull
	default:
		return typeBoolean
	}
}
