package schema

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
)

// Base64Note tells a model that it need not encode the content of a base64 field itself. It mentions "%" because text that
// contains a percent-escape would otherwise be decoded without an error.
const Base64Note = `Or send "data:,TEXT" (with % as %25) or "file:PATH" to have it encoded.`

var (
	getBase64Pattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`base[- ]?64`) })
	getURLSafePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`base[- ]?64[- ]?url|(?:url|web)[- ]?safe`) })
	// getURLPattern matches the description of a field that may take a URL itself, or text that is not encoded.
	getURLPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:data-?)?ur[il]s?\b|data:\w+/|\b(?:not|non)(?: be)?[- ]base[- ]?64`)
	})
)

// FindBase64Encoding returns nil unless the format, contentEncoding or description of v declares base64. outerDescription is that
// of the enclosing parameter, array or union.
func (v *Merged) FindBase64Encoding(outerDescription string) *base64.Encoding {
	contentEncoding := v.contentEncoding.Text()
	if !v.IsEncoded && contentEncoding == "" && !strings.Contains(v.Description, "64") && !strings.Contains(outerDescription, "64") &&
		!strings.HasPrefix(v.GetKeyword("format").Text(), "base") {
		return nil
	}
	declared := contentEncoding + v.GetKeyword("format").Text()
	text := strings.ToLower(declared + " " + outerDescription + " " + v.Description)
	isDeclared := declared == "byte" || strings.HasPrefix(declared, "base64")
	isDescribed := contentEncoding == "" && !v.IsFile() && getBase64Pattern().MatchString(text) &&
		!getURLPattern().MatchString(getURLSafePattern().ReplaceAllString(text, ""))
	switch {
	case !isDeclared && !isDescribed:
		return nil
	case getURLSafePattern().MatchString(text):
		return base64.URLEncoding
	}
	return base64.StdEncoding
}

// IsBase64String reports whether v is a string for which a call may give a data: or file: URL in place of its base64 content.
func (v *Merged) IsBase64String() bool {
	return v.Types.IsOnly(TypeString) && v.Enum == nil && len(v.Branches) == 0 && v.FindBase64Encoding("") != nil
}
