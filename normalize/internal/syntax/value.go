package syntax

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
)

// Value is an immutable JSON value with its key and source position. A container is a range of its source's tape or,
// after it is rebuilt, a slice of children. The zero value is Missing.
type Value struct {
	Key        string
	Scalar     string // the content of a string, or the JSON literal of another scalar
	Source     *Source
	Rebuilt    *ValueList // the children of a rebuilt container; nil for one on the tape
	TokenIndex uint32     // of the token that the value was read or derived from
	Kind       Kind
	NodeType   oas.NodeType
	Flags      oas.ContextFlags
}

// ContainerID identifies a container independently of its key.
type ContainerID struct {
	source          *Source
	rebuiltChildren *ValueList
	tokenIndex      uint32
}

// GetContainerID returns a comparable identifier of the container v.
func (v Value) GetContainerID() ContainerID {
	return ContainerID{v.Source, v.Rebuilt, v.TokenIndex}
}

// IsPresent reports whether v is not Missing.
func (v Value) IsPresent() bool { return v.Kind != Missing }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.Kind == Bool && v.Scalar == "true" }

// EqualsString reports whether v is the string s.
func (v Value) EqualsString(s string) bool {
	return v.Kind == String && v.Scalar == s
}

// IsNull reports whether v is null.
func IsNull(v Value) bool { return v.Kind == Null }

// IsArray reports whether v is an array.
func IsArray(v Value) bool { return v.Kind == Array }

// WithKey returns v with another key.
func (v Value) WithKey(key string) Value {
	v.Key = key
	return v
}

// NewScalar returns a scalar with the source position of v.
func (v Value) NewScalar(key string, kind Kind, text string) Value {
	return Value{Key: key, Scalar: text, Source: v.Source, TokenIndex: v.TokenIndex, Kind: kind}
}

// NewString returns a string with the source position of v.
func (v Value) NewString(key, text string) Value { return v.NewScalar(key, String, text) }

// NewBool returns a boolean with the source position of v.
func (v Value) NewBool(key string, isTrue bool) Value {
	if isTrue {
		return v.NewScalar(key, Bool, "true")
	}
	return v.NewScalar(key, Bool, "false")
}

// NewObject returns an object with the source position of v.
func (v Value) NewObject(key string, children ...Value) Value {
	array := ValueList(children)
	return Value{Key: key, Source: v.Source, TokenIndex: v.TokenIndex, Kind: Object, Rebuilt: &array}
}

// NewArray returns an array with the source position of v.
func (v Value) NewArray(key string, children ...Value) Value {
	v = v.NewObject(key, children...)
	v.Kind = Array
	return v
}

// WithChildren returns the container v with its children replaced.
func (v Value) WithChildren(children ValueList) Value {
	v.Rebuilt = &children
	return v
}

// ListChildren returns the properties or items before normalization, in a slice that the caller owns. Of properties
// with the same key, the last is used.
func (v Value) ListChildren() ValueList {
	children, _ := v.ListChildrenAndDuplicates(nil)
	return children
}

// ListChildrenAndDuplicates is ListChildren, and also returns the properties that repeat an earlier key. It stores
// the children in buffer, which may be nil, if they fit.
func (v Value) ListChildrenAndDuplicates(buffer ValueList) (children, duplicates ValueList) {
	switch {
	case v.Kind < Array:
		return buffer[:0], nil
	case v.Rebuilt != nil:
		return append(buffer[:0], *v.Rebuilt...), nil
	case v.Kind == Array:
		return v.Source.listItems(v.TokenIndex, buffer), nil
	}
	return v.Source.listProperties(v.TokenIndex, buffer)
}

// ListItems returns the children of an array, or nil for any other kind.
func (v Value) ListItems() ValueList {
	if v.Kind != Array {
		return nil
	}
	return v.ListChildren()
}

// CountItems returns the length of the result of ListItems.
func (v Value) CountItems() int {
	switch {
	case v.Kind != Array:
		return 0
	case v.Rebuilt != nil:
		return len(*v.Rebuilt)
	}
	return v.Source.countChildren(v.TokenIndex)
}

// ListProperties returns the children of an object, or nil for any other kind.
func (v Value) ListProperties() ValueList {
	if v.Kind != Object {
		return nil
	}
	return v.ListChildren()
}

// GetProperty returns a property before normalization, without decoding its siblings.
func (v Value) GetProperty(key string) Value {
	switch {
	case v.Kind != Object:
		return Value{}
	case v.Rebuilt != nil:
		return v.Rebuilt.GetProperty(key)
	}
	return v.Source.getProperty(v.TokenIndex, key)
}

// getLiteral returns a scalar as it appears in the source: 007 where Scalar is 7.
func (v Value) getLiteral() string {
	if v.Kind != String && v.Source.tape[v.TokenIndex].getKind() == tokenYAMLLiteral {
		return v.Source.getRawToken(v.TokenIndex)
	}
	return v.Scalar
}

// IsExtension reports whether the key of v starts with x-.
func (v Value) IsExtension() bool { return strings.HasPrefix(v.Key, "x-") }

// IsEmpty reports whether the container v has no children.
func (v Value) IsEmpty() bool {
	if v.Rebuilt != nil {
		return len(*v.Rebuilt) == 0
	}
	return v.Source.skipValue(v.TokenIndex) == v.TokenIndex+1
}

// SelectFirstPresent returns the first of candidates that is not Missing.
func SelectFirstPresent(candidates ...Value) Value {
	for _, v := range candidates {
		if v.IsPresent() {
			return v
		}
	}
	return Value{}
}

// ListStrings returns the non-empty strings in an array. A single string is treated as an array of one.
func ListStrings(array Value) []string {
	var found []string
	for _, item := range append(array.ListItems(), array) {
		if item.Kind == String && item.Scalar != "" {
			found = append(found, item.Scalar)
		}
	}
	return found
}

// WithContextOf returns v with the key, node type and flags of old.
func (v Value) WithContextOf(old Value) Value {
	v.Key, v.NodeType, v.Flags = old.Key, old.NodeType, old.Flags|v.Flags
	return v
}

// WithFinalChildren returns v with children that are not normalized again.
func (v Value) WithFinalChildren(children ValueList) Value {
	v.Flags |= oas.HasFinalChildren
	return v.WithChildren(children)
}

// WithPositionOf returns a deep copy of v in which every value has the source position of position.
func (v Value) WithPositionOf(position Value) Value {
	if v.Kind >= Array {
		v = v.WithChildren(v.ListChildren().MapInPlace(func(child Value) Value { return child.WithPositionOf(position) }))
	}
	v.Source, v.TokenIndex = position.Source, position.TokenIndex
	return v
}

// ListNormalizedChildren returns the repaired children of v, each with its node type.
func (v Value) ListNormalizedChildren() ValueList { return v.normalizeChildren(nil) }

func (v Value) normalizeChildren(buffer ValueList) ValueList {
	if v.NodeType == oas.Any || v.Flags&oas.HasFinalChildren != 0 {
		children, _ := v.ListChildrenAndDuplicates(buffer)
		return children
	}
	return v.Source.Normalizer.NormalizeChildren(v, buffer)
}

// GetPosition returns the file name and line number of v.
func (v Value) GetPosition() (file string, line int) {
	return v.Source.Name, v.Source.GetLineNumber(v.TokenIndex)
}
