package serialize

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// formStyle is the default style of a query parameter and of a form field.
var formStyle = parameterStyle{name: openapi3.SerializationForm, explode: true, separator: "&"}

// A parameterStyle is an OpenAPI serialization style, based on RFC 6570.
type parameterStyle struct {
	name      string
	explode   bool
	unescaped unescapedSet
	// separator joins name=value pairs.
	separator string
	// innerDelimiter separates the items of a nested array, or is 0.
	innerDelimiter byte
}

// styleCookie is new in OpenAPI 3.2, and styleTab is Swagger's tsv.
const (
	styleCookie = "cookie"
	styleTab    = "tabDelimited"
)

var swaggerDelimiters = map[string]byte{"csv": ',', "ssv": ' ', "tsv": '\t', "pipes": '|'}

// readStyle reads a Parameter or Encoding Object. An Encoding Object has the defaults of a query parameter.
func readStyle(node *normalize.Node, in string) parameterStyle {
	parameter := openapi3.Parameter{In: in, Style: node.Get("style").Text()}
	if explode := node.Get("explode"); schema.IsPresent(explode) {
		parameter.Explode = new(explode.Bool())
	}
	s := parameterStyle{name: openapi3.SerializationForm, explode: true, separator: "&"}
	if method, err := parameter.SerializationMethod(); err == nil {
		s.name, s.explode = method.Style, method.Explode
	}
	// Swagger has delimiters that OpenAPI 3 lacks, or allows only in a query.
	switch node.Get("x-collectionFormat").Text() {
	case "tsv":
		s.name, s.explode = styleTab, false
	case "ssv":
		s.name, s.explode = openapi3.SerializationSpaceDelimited, false
	case "pipes":
		s.name, s.explode = openapi3.SerializationPipeDelimited, false
	}
	s.innerDelimiter = swaggerDelimiters[node.Get("x-itemsCollectionFormat").Text()]
	reserved := node.Get("allowReserved").Bool() || node.Get("x-ms-skip-url-encoding").Bool()
	switch {
	case in == binding.InHeader:
		s.unescaped = escapeNothing
	case in == binding.InCookie && s.name == styleCookie:
		s.unescaped, s.separator = escapeNothing, "; "
	case in == binding.InCookie:
		s.unescaped, s.separator = escapeCookie, "; "
	case in == binding.InPath && reserved:
		s.unescaped = escapeReservedPath
	case reserved:
		s.unescaped = escapeReservedQuery
	}
	return s
}

// prepareValue joins nested arrays into strings, and rejects an item that the backend would split. Call it before appending v.
func (s parameterStyle) prepareValue(v Value) (Value, error) {
	for i, child := range v.children {
		if s.innerDelimiter == 0 || !child.isArray() {
			continue
		}
		if err := checkDelimiter(child, s.innerDelimiter); err != nil {
			return v, err
		}
		joined := parameterStyle{unescaped: escapeNothing}.appendJoined(nil, child, string(s.innerDelimiter), "")
		v.children[i] = Value{raw: jsonenc.AppendString(nil, string(joined))}
	}
	if delimiter, _ := s.getDelimiter(); delimiter != 0 && !s.explode {
		return v, checkDelimiter(v, delimiter)
	}
	return v, nil
}

// checkDelimiter rejects an item that contains delimiter, because both would be escaped identically.
func checkDelimiter(array Value, delimiter byte) error {
	for _, item := range array.children {
		if bytes.IndexByte(item.GetText(), delimiter) >= 0 {
			return fmt.Errorf("has an item that contains %q, which separates the items", delimiter)
		}
	}
	return nil
}

// appendUnnamed writes v in the simple, label or matrix style.
func (s parameterStyle) appendUnnamed(dst []byte, name string, v Value) []byte {
	switch s.name {
	case openapi3.SerializationMatrix:
		s.separator = ";"
		return s.appendPairs(append(dst, ';'), len(dst)+1, name, v)
	case openapi3.SerializationLabel:
		if dst = append(dst, '.'); s.explode {
			return s.appendJoined(dst, v, ".", "=")
		}
	}
	if s.explode {
		return s.appendJoined(dst, v, ",", "=")
	}
	_, delimiter := s.getDelimiter()
	return s.appendJoined(dst, v, delimiter, delimiter)
}

// appendJoined appends a scalar, or the delimited items or properties of v. Deeper levels are encoded as JSON.
func (s parameterStyle) appendJoined(dst []byte, v Value, between, afterName string) []byte {
	if !v.isContainer() {
		return appendEscaped(dst, v.GetText(), s.unescaped)
	}
	for i, child := range v.children {
		if i > 0 {
			dst = append(dst, between...)
		}
		if v.isObject() {
			dst = append(appendEscaped(dst, child.name, s.unescaped), afterName...)
		}
		dst = appendEscaped(dst, child.GetText(), s.unescaped)
	}
	return dst
}

// appendPairs appends v as name=value pairs to those in dst[start:]. An empty array or object appends none.
func (s parameterStyle) appendPairs(dst []byte, start int, name string, v Value) []byte {
	switch {
	case v.isEmpty():
	case !v.isContainer():
		dst = s.appendPair(dst, start, name, v.GetText())
	case s.name == openapi3.SerializationDeepObject:
		dst = s.appendBracketed(dst, start, []byte(name), v, false)
	case !s.explode:
		_, escaped := s.getDelimiter()
		dst = s.appendJoined(s.appendPair(dst, start, name, nil), v, escaped, escaped)
	case v.isArray():
		for _, item := range v.children {
			dst = s.appendPair(dst, start, name, item.GetText())
		}
	default:
		dst = s.appendExplodedObject(dst, start, v)
	}
	return dst
}

// appendExplodedObject appends each property of an object as a separate parameter.
func (s parameterStyle) appendExplodedObject(dst []byte, start int, v Value) []byte {
	for _, property := range v.children {
		if property.isObject() {
			dst = s.appendBracketed(dst, start, []byte(property.name), property, false)
			continue
		}
		for _, item := range property.listItems() {
			dst = s.appendPair(dst, start, property.name, item.GetText())
		}
	}
	return dst
}

// getDelimiter returns the character that an unexploded item must not contain, if any, and the escaped delimiter.
func (s parameterStyle) getDelimiter() (character byte, escaped string) {
	switch s.name {
	case openapi3.SerializationSpaceDelimited:
		character = ' '
	case openapi3.SerializationPipeDelimited:
		character = '|'
	case styleTab:
		character = '\t'
	default:
		return 0, ","
	}
	return character, string(appendEscaped(nil, []byte{character}, s.unescaped))
}

// appendBracketed appends v as path[a][0]=x. With sendsEmptyArray, [] becomes "path=", which clears an array in such forms.
func (s parameterStyle) appendBracketed(dst []byte, start int, path []byte, v Value, sendsEmptyArray bool) []byte {
	if !v.isContainer() {
		return s.appendPair(dst, start, string(path), v.GetText())
	}
	if sendsEmptyArray && v.isArray() && v.isEmpty() {
		return s.appendPair(dst, start, string(path), nil)
	}
	for i, child := range v.children {
		inner := append(path, '[') //nolint:gocritic // each child reuses the space after path
		if v.isArray() {
			inner = strconv.AppendInt(inner, int64(i), 10)
		}
		dst = s.appendBracketed(dst, start, append(append(inner, child.name...), ']'), child, sendsEmptyArray)
	}
	return dst
}

func (s parameterStyle) appendPair(dst []byte, start int, name string, text []byte) []byte {
	if len(dst) > start {
		dst = append(dst, s.separator...)
	}
	unescaped := s.unescaped
	switch unescaped {
	case escapeCookie:
		unescaped = "[]:$"
	case escapeNothing:
	default:
		// OData parameter names start with "$", which needs no escaping.
		unescaped = "$"
	}
	return appendEscaped(append(appendEscaped(dst, name, unescaped), '='), text, s.unescaped)
}

// IsExplodedQueryParameter reports whether each property of an object value of b becomes a query parameter.
func IsExplodedQueryParameter(b *binding.Binding) bool {
	if b.In != binding.InQuery || b.Content != nil {
		return false
	}
	s := readStyle(b.Parameter, b.In)
	return s.explode && s.name == formStyle.name
}
