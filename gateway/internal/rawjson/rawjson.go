package rawjson

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// GetLenientOptions returns options that allow duplicate names and invalid UTF-8, which real programs send and most
// JSON parsers accept.
func GetLenientOptions() jsontext.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// A Property is an object's name and value, both as raw JSON.
type Property struct {
	Name, Value jsontext.Value
}

// HasName reports whether the unquoted Name equals name.
func (property Property) HasName(name string) bool {
	return string(UnquoteString(property.Name)) == name
}

// IterateProperties yields the properties of object.
func IterateProperties(object []byte) iter.Seq[Property] {
	return func(yield func(Property) bool) {
		var name jsontext.Value
		for child := range iterateChildren(object, '{') {
			switch {
			case name == nil:
				name = child
			case yield(Property{name, child}):
				name = nil
			default:
				return
			}
		}
	}
}

// IterateItems yields the items of array.
func IterateItems(array []byte) iter.Seq[jsontext.Value] { return iterateChildren(array, '[') }

// iterateChildren yields each name and value directly inside container.
func iterateChildren(container jsontext.Value, kind jsontext.Kind) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		if container.Kind() != kind {
			return
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(container), GetLenientOptions())
		_, _ = decoder.ReadToken() // the opening delimiter
		for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
			if value, err := ReadValue(decoder, container); err != nil || !yield(value) {
				return
			}
		}
	}
}

// ReadValue returns the next value of decoder, which reads input, as a subslice of input. Unlike the result of
// decoder.ReadValue, it remains valid after the next read.
func ReadValue(decoder *jsontext.Decoder, input []byte) (jsontext.Value, error) {
	value, err := decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(decoder.InputOffset())
	return input[end-len(value) : end : end], nil
}

// LookupPath returns the value at the path of property names, or nil if a property is missing.
func LookupPath(value []byte, names ...string) jsontext.Value {
	if len(names) == 0 {
		return value
	}
	for property := range IterateProperties(value) {
		if property.HasName(names[0]) {
			return LookupPath(property.Value, names[1:]...)
		}
	}
	return nil
}

// UnquoteString returns the content of a JSON string, and nil for any other value. Invalid UTF-8 becomes U+FFFD.
func UnquoteString(value []byte) []byte {
	if len(value) < len(`""`) || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return text
}

// DecodeString is [UnquoteString] with a string result.
func DecodeString(value []byte) string { return string(UnquoteString(value)) }

// FormatScalar returns the content of a JSON string, and the literal of any other value.
func FormatScalar(value jsontext.Value) string {
	if value.Kind() == '"' {
		return DecodeString(value)
	}
	return string(value)
}

// QuoteString returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func QuoteString[Text string | []byte](text Text) jsontext.Value {
	value, _ := jsontext.AppendQuote(nil, text)
	return value
}

// EncodeArray returns the JSON array of items.
func EncodeArray(items ...[]byte) jsontext.Value {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}
