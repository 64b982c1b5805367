package serialize

import (
	"math"
	"slices"
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// isTextDuration reports whether b is a duration, or an array of durations, that is not sent as JSON.
func (t *Template) isTextDuration(set *schema.Set, b *binding.Binding) bool {
	if b.Content != nil || b.In == binding.InBody && t.Body.Kind == mediatype.KindJSON {
		return false
	}
	v := set.ResolveSchema(b.Schema)
	if v.Types.IsOnly(schema.TypeArray) {
		v = set.ResolveItems(v)
	}
	return v.Types.IsOnly(schema.TypeString) && v.GetKeyword("format").Text() == "duration" && v.GetKeyword("pattern") == nil
}

// formatDurations replaces a number of seconds, or each one in an array, with an ISO 8601 duration.
func formatDurations(raw []byte) []byte {
	v := parseOrZero(raw)
	if v.isArray() {
		array := []byte{'['}
		for _, item := range v.listChildrenWithNulls() {
			array = append(jsonenc.AppendComma(array), formatDuration(item.raw)...)
		}
		return append(array, ']')
	}
	return formatDuration(raw)
}

// formatDuration returns raw unchanged unless it is a number.
func formatDuration(raw []byte) []byte {
	seconds, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return raw
	}
	prefix := `"PT`
	if seconds < 0 {
		prefix = `"-PT`
	}
	return slices.Concat([]byte(prefix), strconv.AppendFloat(nil, math.Abs(seconds), 'f', -1, 64), []byte(`S"`))
}
