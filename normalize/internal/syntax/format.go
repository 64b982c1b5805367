package syntax

import (
	"strconv"
	"strings"
)

// TruncateString limits s to its first line and 300 bytes, for use in a message.
func TruncateString(s string) string {
	const limit = 300
	s, _, _ = strings.Cut(s, "\n")
	if len(s) > limit {
		return strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return s
}

// FormatKey returns the quoted key of v, for use in a message.
func (v Value) FormatKey() string {
	if v.Key == "" {
		return "an item"
	}
	return strconv.Quote(v.Key)
}

// FormatBrief returns a scalar's literal or a container's type, for use in a message.
func (v Value) FormatBrief() string {
	switch v.Kind {
	case String:
		return strconv.Quote(v.Scalar)
	case Array:
		return "an array"
	case Object:
		return "an object"
	default:
		return v.getLiteral()
	}
}
