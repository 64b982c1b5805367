package jsontape

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
)

// StripQuoteLayers returns the trimmed content of the string v, unquoting nested JSON strings up to limit layers.
func (t *Tape) StripQuoteLayers(v *Value, limit uint8) (text []byte, layerCount uint8) {
	text = t.GetStringBytes(v)
	if len(text) > 0 && isPlainByte(text[0]) && isPlainByte(text[len(text)-1]) {
		return text, 1
	}
	text = bytes.TrimSpace(text)
	for layerCount = 1; layerCount < limit && len(text) > 1 && text[0] == '"'; layerCount++ {
		inner, err := jsontext.AppendUnquote(nil, text)
		if err != nil {
			break
		}
		text = bytes.TrimSpace(inner)
	}
	return text, layerCount
}

// isPlainByte reports whether c can be neither whitespace nor a quotation mark.
func isPlainByte(c byte) bool { return c > '"' && c < utf8.RuneSelf }

// GetScalarText returns the literal of a number or the unquoted content of a string, and nil for other values.
func (t *Tape) GetScalarText(v *Value) []byte {
	switch {
	case v.Kind&NumberTypes != 0:
		return t.GetRaw(v)
	case v.Kind != StringType:
		return nil
	}
	// A number of the maximum length is shorter than this, even when escaped three times.
	if v.End-v.Start > 8*decimal.MaxLength && v.hasEscapes() {
		return nil
	}
	text, _ := t.StripQuoteLayers(v, MaxQuoteLayers)
	return text
}

// GetLeadingByte returns the first byte of a string's content inside all quote layers, or 0.
func (t *Tape) GetLeadingByte(v *Value) byte {
	text := t.GetRaw(v)
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && text[i+1] == 'u':
			return GetFirstByte(bytes.TrimLeft(t.GetStringBytes(v), "\"\\ \t\r\n"))
		case c == '\\' && bytes.IndexByte([]byte("nrt"), text[i+1]) >= 0:
			i++
		case c != '"' && c != '\\' && c != ' ':
			return c
		}
	}
	return 0
}

// GetFirstByte returns text[0], or 0 if text is empty.
func GetFirstByte(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return text[0]
}
