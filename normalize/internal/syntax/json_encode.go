package syntax

import "github.com/go-json-experiment/json/jsontext"

// AppendJSON appends the normalized form of v as compact JSON.
func AppendJSON(dst []byte, v Value) []byte {
	switch v.Kind {
	case String:
		return appendQuoted(dst, v.Scalar)
	case Array, Object:
		brackets := "[]"
		if v.Kind == Object {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for i, child := range v.ListNormalizedChildren() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if v.Kind == Object {
				dst = append(appendQuoted(dst, child.Key), ':')
			}
			dst = AppendJSON(dst, child)
		}
		return append(dst, brackets[1])
	default:
		return append(dst, v.Scalar...)
	}
}

func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // invalid UTF-8 becomes U+FFFD
	return dst
}
