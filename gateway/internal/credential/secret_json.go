package credential

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// maskJSON masks the secret in JSON or JSON Lines and keeps the body valid. It returns false for any other body.
func (s *secretMatcher) maskJSON(body []byte) (masked []byte, ok bool) {
	text := bytes.TrimPrefix(body, []byte("\uFEFF"))
	// A decoder would parse the plain text 4711-1234 as two numbers.
	if value := jsontext.Value(text); value.Kind() == '0' && !value.IsValid() {
		return nil, false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), rawjson.GetLenientOptions())
	masked, copied := make([]byte, 0, len(body)), 0
	for {
		var raw []byte
		var err error
		if kind := tokens.PeekKind(); kind == '"' || kind == '0' {
			raw, err = tokens.ReadValue()
		} else {
			_, err = tokens.ReadToken()
		}
		if err != nil {
			return append(masked, body[copied:]...), errors.Is(err, io.EOF)
		}
		if len(raw) >= len(s.value) {
			end := len(body) - len(text) + int(tokens.InputOffset())
			masked, copied = append(append(masked, body[copied:end-len(raw)]...), s.maskScalar(raw)...), end
		}
	}
}

// brokenEscapePattern matches an escape sequence that masking has truncated. It also matches \\, in order to skip it.
var brokenEscapePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\((?:u[[:xdigit:]]{0,3})?` + Mask + `)`)
})

// maskScalar masks a JSON string or number. A number that contains the secret only as a substring is not masked.
func (s *secretMatcher) maskScalar(raw []byte) []byte {
	if raw[0] != '"' {
		if whole, _, _ := bytes.Cut(raw, []byte(".")); s.prefix == "" && (string(whole) == s.value || string(raw) == s.value) {
			return []byte(`"` + Mask + `"`)
		}
		return raw
	}
	if !bytes.Contains(raw, []byte(s.anchor)) {
		return raw
	}
	text := s.pattern().ReplaceAll(raw[1:len(raw)-1], []byte(maskTemplate))
	return slices.Concat(raw[:1], brokenEscapePattern().ReplaceAll(text, []byte(`\\$1`)), raw[:1])
}
