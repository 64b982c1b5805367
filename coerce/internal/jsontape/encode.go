package jsontape

import (
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxPreviewBytes is the length at which a value in a message is truncated.
const MaxPreviewBytes = 120

// AppendJSON appends v as compact JSON, and stops shortly after len(dst) exceeds limit.
func (t *Tape) AppendJSON(dst []byte, v *Value, limit int) []byte {
	if v.Kind&ContainerTypes == 0 {
		raw := t.GetRaw(v)
		return append(dst, raw[:min(len(raw), limit)]...)
	}
	dst = append(dst, getBrackets(v)[0])
	children := t.GetChildren(v)
	for i := 0; i < len(children) && len(dst) <= limit; i++ {
		dst = t.AppendJSON(AppendSeparator(dst, v, i), &children[i], limit)
	}
	return append(dst, getBrackets(v)[1])
}

// EncodeJSON returns v as compact JSON.
func (t *Tape) EncodeJSON(v *Value) []byte { return t.AppendJSON(nil, v, math.MaxInt) }

// FormatPreview returns the truncated JSON of v for a message.
func (t *Tape) FormatPreview(v *Value) string {
	return TruncateLine(t.AppendJSON(nil, v, MaxPreviewBytes+1), MaxPreviewBytes)
}

func getBrackets(container *Value) string {
	if container.Kind == ObjectType {
		return "{}"
	}
	return "[]"
}

// AppendSeparator appends the comma or colon that precedes the child at the given index.
func AppendSeparator(dst []byte, container *Value, child int) []byte {
	switch {
	case child == 0:
		return dst
	case container.Kind == ObjectType && child%2 == 1:
		return append(dst, ':')
	}
	return append(dst, ',')
}

// ToAny converts v to maps, slices and json.Number values.
func (t *Tape) ToAny(v *Value) any {
	switch v.Kind {
	case NullType:
		return nil
	case BooleanType:
		return t.IsTrue(v)
	case StringType:
		return t.GetString(v)
	case ArrayType:
		items := make([]any, v.Count)
		for i := range items {
			items[i] = t.ToAny(&t.GetChildren(v)[i])
		}
		return items
	case ObjectType:
		properties := make(map[string]any, v.Count/2)
		for name, propertyValue := range t.IterateProperties(v) {
			properties[t.GetString(name)] = t.ToAny(propertyValue)
		}
		return properties
	default:
		return json.Number(t.AppendKey(nil, v))
	}
}

// TruncateLine truncates text to about limit bytes of valid UTF-8 and replaces control characters with spaces.
func TruncateLine[Text string | []byte](text Text, limit int) string {
	suffix := ""
	if len(text) > limit {
		for limit > 0 && !utf8.RuneStart(text[limit]) {
			limit--
		}
		text, suffix = text[:limit], "..."
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, string(text)) + suffix
}

// QuotePreview returns text as a truncated JSON string for a message.
func QuotePreview(text string) string {
	return string(AppendQuoted(nil, TruncateLine(text, MaxPreviewBytes)))
}

// AppendQuoted appends text as a JSON string.
func AppendQuoted[Text string | []byte](dst []byte, text Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // all text on a tape is valid UTF-8
	return dst
}
