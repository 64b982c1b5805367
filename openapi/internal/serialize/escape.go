package serialize

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

// An unescapedSet lists the characters that are not percent-encoded, besides the unreserved ones of RFC 3986. If it contains "%",
// valid escapes are preserved. net/url does not support custom sets, which parameter styles require.
type unescapedSet string

const (
	escapeAll     unescapedSet = ""
	escapeSegment unescapedSet = "/"
	// The reserved sets exclude the characters that would terminate the value.
	escapeReservedPath  unescapedSet = "/:@!$&'()*+,;=%"
	escapeReservedQuery unescapedSet = "/:@!$'()*,?%"
	escapeFixedQuery    unescapedSet = escapeReservedPath + "?[]"
	escapeCookie        unescapedSet = "!#$&'()*+/:<=>?@[]^`{|}"
	// escapeNothing is for headers, which are validated instead.
	escapeNothing unescapedSet = "\x00"
)

func appendEscaped[Text string | []byte](dst []byte, text Text, unescaped unescapedSet) []byte {
	if unescaped == escapeNothing {
		return append(dst, text...)
	}
	const hex = "0123456789ABCDEF"
	for i := range len(text) {
		c := text[i]
		kept := ascii.IsAlphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~' || strings.IndexByte(string(unescaped), c) >= 0
		if kept && (c != '%' || i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2])) {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }
