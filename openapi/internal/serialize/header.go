package serialize

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
)

var (
	errHeaderValue = errors.New("is sent in a header and cannot contain line breaks or other control characters")
	errCookieValue = errors.New(`is sent as a cookie and cannot contain ";"`)
)

func (rb *requestBuilder) writeHeaders() error {
	if rb.Accept != "" {
		rb.request.Header["Accept"] = []string{rb.Accept}
	}
	var cookies []byte
	for i, raw := range rb.values {
		e := &rb.encoders[i]
		if raw == nil || e.In != binding.InHeader && e.In != binding.InCookie {
			continue
		}
		v, err := e.parseArgument(raw)
		switch {
		case err != nil || v.IsNull() || v.isEmpty():
		case e.In == binding.InCookie || e.key == "Cookie":
			cookies, err = rb.appendCookies(cookies, e, v)
		default:
			err = rb.setHeader(e, v)
		}
		if err != nil {
			return NewArgumentError(e.Name, err)
		}
	}
	if len(cookies) > 0 {
		rb.request.Header["Cookie"] = []string{string(cookies)}
	}
	return nil
}

func (rb *requestBuilder) setHeader(e *argumentEncoder, v Value) (err error) {
	items := []Value{v}
	if rb.Dialect.RepeatsListHeaders && v.isArray() {
		items = v.children
	}
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = string(e.style.appendUnnamed(rb.scratch[:0], e.WireName, item))
		if !ascii.IsHeaderValue(lines[i]) {
			return errHeaderValue
		}
		if rb.Dialect.UsesLatin1Headers {
			if lines[i], err = encodeLatin1(lines[i]); err != nil {
				return err
			}
		}
	}
	rb.request.Header[e.key] = lines
	return nil
}

// appendCookies writes a cookie parameter, or a header parameter named Cookie.
func (rb *requestBuilder) appendCookies(cookies []byte, e *argumentEncoder, v Value) (_ []byte, err error) {
	start := len(cookies)
	switch {
	case e.In == binding.InHeader:
		if start > 0 {
			cookies = append(cookies, "; "...)
		}
		cookies = e.style.appendUnnamed(cookies, e.WireName, v)
	case rb.Dialect.QuotesCookies && !v.isContainer():
		cookies, err = appendQuotedCookie(cookies, e.WireName, string(v.GetText()))
	case e.style.unescaped == escapeNothing && containsSemicolon(v):
		err = errCookieValue
	default:
		cookies = e.style.appendPairs(cookies, 0, e.WireName, v)
	}
	switch {
	case err != nil:
		return cookies, err
	case !ascii.IsHeaderValue(string(cookies[start:])):
		return cookies, errHeaderValue
	case e.FixedValue != nil:
		return cookies, nil
	}
	return cookies, rb.checkProtectedNames(binding.InCookie, e.WireName, cookies[start:], ";")
}

func containsSemicolon(v Value) bool {
	if v.isContainer() {
		return slices.ContainsFunc(v.children, func(child Value) bool {
			return strings.Contains(child.name, ";") || containsSemicolon(child)
		})
	}
	return bytes.IndexByte(v.GetText(), ';') >= 0
}
