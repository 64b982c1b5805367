package serialize

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
)

// A Value is a parsed JSON argument, or a nested part of one, for serialization in a format other than JSON.
type Value struct {
	// name is set for the properties of an object.
	name string
	raw  jsontext.Value
	// children contains the non-null items or properties.
	children []Value
	// hasNullChild reports whether an item or property is null.
	hasNullChild bool
}

var errNotJSON = errors.New("is not valid JSON")

func newDecoder(raw []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// ParseValue parses raw. The result shares memory with it.
func ParseValue(raw []byte) (Value, error) {
	if v := (Value{raw: bytes.TrimSpace(raw)}); !v.isContainer() {
		if v.raw.Kind() == jsontext.KindInvalid {
			return v, errNotJSON
		}
		return v, nil
	}
	decoder := newDecoder(raw)
	v, err := readValue(decoder, raw)
	if err != nil {
		return v, errNotJSON
	}
	return v, nil
}

func readValue(decoder *jsontext.Decoder, source []byte) (v Value, err error) {
	kind := decoder.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		return Value{raw: source[end-len(raw) : end]}, err
	}
	if _, err := decoder.ReadToken(); err != nil {
		return v, err
	}
	start := decoder.InputOffset() - 1
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var name string
		if kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return v, err
			}
			name = token.String()
		}
		child, err := readValue(decoder, source)
		if err != nil {
			return v, err
		}
		if child.name = name; !child.IsNull() {
			v.children = append(v.children, child)
		} else {
			v.hasNullChild = true
		}
	}
	_, err = decoder.ReadToken()
	v.raw = source[start:decoder.InputOffset()]
	return v, err
}

// listChildrenWithNulls returns every item or property of the container v, without parsing nested levels.
func (v Value) listChildrenWithNulls() (children []Value) {
	decoder := newDecoder(v.raw)
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var child Value
		if v.isObject() {
			name, _ := decoder.ReadToken() // ParseValue has validated v
			child.name = name.String()
		}
		child.raw, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		child.raw = v.raw[end-len(child.raw) : end]
		children = append(children, child)
	}
	return children
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool      { return v.raw.Kind() == 'n' }
func (v Value) isString() bool    { return v.raw.Kind() == '"' }
func (v Value) isArray() bool     { return v.raw.Kind() == '[' }
func (v Value) isObject() bool    { return v.raw.Kind() == '{' }
func (v Value) isContainer() bool { return v.isArray() || v.isObject() }

// isEmpty reports whether v is an array or object without non-null children.
func (v Value) isEmpty() bool { return v.isContainer() && len(v.children) == 0 }

// GetText returns the content of a string, and any other value as compact JSON with number literals preserved. The result may
// share memory with the arguments.
func (v Value) GetText() []byte {
	if !v.isString() {
		return v.getCompactJSON()
	}
	if len(v.raw) >= 2 && bytes.IndexByte(v.raw, '\\') < 0 {
		return v.raw[1 : len(v.raw)-1]
	}
	// The only error is for a lone surrogate, which AppendUnquote replaces.
	text, _ := jsontext.AppendUnquote(nil, v.raw)
	return text
}

func (v Value) getCompactJSON() []byte {
	if !v.isContainer() {
		return v.raw
	}
	return jsonenc.AppendCompact(nil, v.raw)
}

// listItems returns the items of an array, or else v as the only item.
func (v Value) listItems() []Value {
	if v.isArray() {
		return v.children
	}
	return []Value{v}
}
