package jsonenc

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	// The only error is for invalid UTF-8, which AppendQuote replaces.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// AppendKey appends a property name and a colon to the unclosed object at the end of dst.
func AppendKey(dst []byte, name string) []byte {
	return append(AppendString(AppendComma(dst), name), ':')
}

// AppendComma appends a comma unless dst is empty or ends with an opening bracket.
func AppendComma(dst []byte) []byte {
	if last := len(dst) - 1; last >= 0 && dst[last] != '{' && dst[last] != '[' {
		return append(dst, ',')
	}
	return dst
}

// AppendEncodedProperties appends object properties that are already encoded.
func AppendEncodedProperties(dst, properties []byte) []byte {
	if len(properties) == 0 {
		return dst
	}
	return append(AppendComma(dst), properties...)
}

// AppendStringArray appends the property key with the array names, unless names is empty.
func AppendStringArray(dst []byte, key string, names []string) []byte {
	if len(names) == 0 {
		return dst
	}
	dst = append(AppendKey(dst, key), '[')
	for _, name := range names {
		dst = AppendString(AppendComma(dst), name)
	}
	return append(dst, ']')
}

// AppendCompact appends raw without insignificant whitespace, so that a body does not depend on the client's formatting. Input
// that is already compact is copied without parsing.
func AppendCompact(dst, raw []byte) []byte {
	if jsontext.Value(raw).Kind() != '"' && mayContainWhitespace(raw) {
		compact, err := jsontext.AppendFormat(dst, raw,
			jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if err == nil {
			return compact
		}
	}
	return append(dst, raw...)
}

// mayContainWhitespace has no false negatives: a space between tokens is always adjacent to punctuation, and a string cannot
// contain other unescaped whitespace.
func mayContainWhitespace(raw []byte) bool {
	if bytes.IndexByte(raw, '\n') >= 0 || bytes.IndexByte(raw, '\t') >= 0 || bytes.IndexByte(raw, '\r') >= 0 {
		return true
	}
	for {
		i := bytes.IndexByte(raw, ' ')
		if i < 0 {
			return false
		}
		if i > 0 && strings.IndexByte(",:[{", raw[i-1]) >= 0 || i+1 < len(raw) && strings.IndexByte(",:]}", raw[i+1]) >= 0 {
			return true
		}
		raw = raw[i+1:]
	}
}
