package coerce

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/pyliteral"
)

var errNotContainer = errors.New("the value is neither an object nor an array")

const maxCommentedContainers = 10_000

type decodeResult struct {
	value *jsontape.Value
	err   error
}

// decodeContainer returns the object or array that the string v encodes as JSON or as a Python literal, as a
// replacement for v. Each string is parsed once per call.
func (vd *validator) decodeContainer(v *jsontape.Value) (*jsontape.Value, error) {
	if c := vd.GetLeadingByte(v); c != '[' && c != '{' && c != '(' {
		return nil, errNotContainer
	}
	d, known := vd.decodeCache[v.Start]
	if !known {
		d.value, d.err = vd.parseContainer(v)
		vd.decodeCache[v.Start] = d
	}
	if d.err != nil {
		return nil, d.err
	}
	return vd.ReplaceWithCopy(v, editDecoded, d.value), nil
}

func (vd *validator) parseContainer(v *jsontape.Value) (*jsontape.Value, error) {
	if v.QuoteLayers >= jsontape.MaxQuoteLayers {
		return nil, jsontape.ErrQuoteLayers
	}
	text, layerCount := vd.StripQuoteLayers(v, jsontape.MaxQuoteLayers-v.QuoteLayers)
	layerCount += v.QuoteLayers
	if layerCount == jsontape.MaxQuoteLayers && jsontape.GetFirstByte(text) == '"' {
		return nil, jsontape.ErrQuoteLayers
	}
	parsed, err := vd.ParseJSON(text, layerCount)
	if err != nil && !jsontape.IsLimitError(err) {
		if json, ok := standardizeJSON(text); ok {
			parsed, err = vd.ParseJSON(json, layerCount)
		} else if json, ok := pyliteral.ConvertToJSON(text); ok {
			parsed, err = vd.ParseJSON(json, layerCount)
		}
	}
	if err == nil && parsed.Kind&jsontape.ContainerTypes == 0 {
		return nil, errNotContainer
	}
	return parsed, err
}

// standardizeJSON converts JSON with comments, trailing commas or raw whitespace in its strings to standard JSON.
func standardizeJSON(text []byte) (json []byte, ok bool) {
	json = escapeRawWhitespace(text)
	if jsontext.Value(json).IsValid() {
		return json, true
	}
	// hujson recurses without a limit, and the nesting depth is at most the number of opening brackets.
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxCommentedContainers {
		return nil, false
	}
	json, err := hujson.Standardize(bytes.Clone(text))
	return json, err == nil
}

// escapeRawWhitespace escapes the newlines, carriage returns and tabs inside the strings of JSON text. A model that
// stringifies JSON often escapes them only once.
func escapeRawWhitespace(text []byte) []byte {
	escaped := make([]byte, 0, len(text))
	isInString, isAfterBackslash := false, false
	for _, c := range text {
		if index := strings.IndexByte("\n\r\t", c); index >= 0 && isInString && !isAfterBackslash {
			escaped = append(escaped, '\\', "nrt"[index])
			continue
		}
		isInString = isInString != (c == '"' && !isAfterBackslash)
		isAfterBackslash = c == '\\' && !isAfterBackslash
		escaped = append(escaped, c)
	}
	return escaped
}

// tryDecode returns the container that v encodes, or else v itself.
func (vd *validator) tryDecode(v *jsontape.Value) *jsontape.Value {
	if v.Kind == jsontape.StringType {
		if decoded, err := vd.decodeContainer(v); err == nil {
			return decoded
		}
	}
	return v
}
