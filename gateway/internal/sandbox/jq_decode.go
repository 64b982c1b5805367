package sandbox

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// maxInternedNames bounds the table of property names, which a map keyed by identifiers would fill.
const maxInternedNames = 4096

// decodeInput builds gojq's values about twice as fast as encoding/json.
// Numbers are json.Number, which gojq preserves unless the expression computes with them.
func decodeInput(input io.Reader) (any, error) {
	d := inputDecoder{Decoder: jsontext.NewDecoder(input, rawjson.GetLenientOptions()), internedNames: map[string]string{}}
	value, err := d.decodeValue()
	if err != nil {
		return nil, fmt.Errorf("the input is not JSON: %w", err)
	}
	return value, nil
}

type inputDecoder struct {
	*jsontext.Decoder
	internedNames map[string]string // keyed by JSON literal, so that objects share their name strings
}

func (d inputDecoder) decodeValue() (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.decodeObject()
	case '[':
		return d.decodeArray()
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func (d inputDecoder) decodeArray() ([]any, error) {
	items := []any{}
	for d.PeekKind() != ']' {
		item, err := d.decodeValue()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}

func (d inputDecoder) decodeObject() (map[string]any, error) {
	object := map[string]any{}
	for d.PeekKind() != '}' {
		name, err := d.decodeName()
		if err != nil {
			return nil, err
		}
		if object[name], err = d.decodeValue(); err != nil {
			return nil, err
		}
	}
	_, err := d.ReadToken()
	return object, err
}

func (d inputDecoder) decodeName() (string, error) {
	literal, err := d.ReadValue()
	name, isInterned := d.internedNames[string(literal)]
	if !isInterned {
		if name = rawjson.DecodeString(literal); len(d.internedNames) < maxInternedNames {
			d.internedNames[string(literal)] = name
		}
	}
	return name, err
}
