package serialize

import (
	"fmt"
	"unicode"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

// encodeLatin1 converts UTF-8 text to ISO 8859-1.
func encodeLatin1(text string) (string, error) {
	encoded := make([]byte, 0, len(text))
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			return "", fmt.Errorf("is sent in a header, which the backend reads as Latin-1, and cannot contain %q", r)
		}
		encoded = append(encoded, byte(r))
	}
	return string(encoded), nil
}

// appendQuotedCookie appends a name=value pair that Python's http.cookies decodes to text.
func appendQuotedCookie(cookies []byte, name, text string) ([]byte, error) {
	const tokenPunctuation, quotedPunctuation = "!#$%&'*+-.^_`|~:", " ()/<=>?@[]{}"
	text, err := encodeLatin1(text)
	if err != nil {
		return cookies, err
	}
	if len(cookies) > 0 {
		cookies = append(cookies, "; "...)
	}
	cookies = append(append(cookies, name...), '=')
	if ascii.IsWord(text, tokenPunctuation) {
		return append(cookies, text...), nil
	}
	cookies = append(cookies, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			cookies = append(cookies, '\\', c)
		case ascii.IsWord(text[i:i+1], tokenPunctuation+quotedPunctuation):
			cookies = append(cookies, c)
		default:
			cookies = fmt.Appendf(cookies, `\%03o`, c)
		}
	}
	return append(cookies, '"'), nil
}
