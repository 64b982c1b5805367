package serialize

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

// applyFixedProperties adds the fixed properties to the body argument, or to each of its items. It rejects a body that sets
// one.
func (rb *requestBuilder) applyFixedProperties(raw []byte) ([]byte, error) {
	if len(rb.FixedNames) == 0 || !rb.Body.Kind.IsStructured() && rb.Body.BaseType != mediatype.ApplyPatch {
		return raw, nil
	}
	v, err := ParseValue(raw)
	switch {
	case err != nil:
		return nil, err
	case v.isArray() && rb.Body.BaseType == mediatype.JSONPatch:
		return raw, rb.checkPatchPaths(v)
	case rb.FixedBodyProperties != nil && v.isString() && rb.Body.Kind != mediatype.KindJSON:
		return nil, fmt.Errorf("must be an object, because its property %q is set by the server's configuration", rb.FixedBodyProperties[0].Name)
	}
	return rb.appendWithFixedProperties(nil, v)
}

func (rb *requestBuilder) appendWithFixedProperties(dst []byte, v Value) (_ []byte, err error) {
	if !v.isContainer() {
		return append(dst, v.raw...), nil
	}
	children := v.listChildrenWithNulls()
	if v.isArray() {
		dst = append(dst, '[')
		for _, item := range children {
			if dst, err = rb.appendWithFixedProperties(jsonenc.AppendComma(dst), item); err != nil {
				return nil, err
			}
		}
		return append(dst, ']'), nil
	}
	for _, property := range children {
		if rb.IsFixedName(property.name) {
			return nil, fmt.Errorf("has the property %q, which %w", property.name, errProtected)
		}
	}
	dst = jsonenc.AppendCompact(dst, v.raw)
	dst = dst[:len(dst)-len("}")]
	for _, fixed := range rb.FixedBodyProperties {
		dst = append(jsonenc.AppendKey(dst, fixed.Name), fixed.Value...)
	}
	return append(dst, '}'), nil
}

// checkPatchPaths rejects a JSON Patch that addresses a fixed property or the whole document.
func (rb *requestBuilder) checkPatchPaths(patch Value) error {
	for _, operation := range patch.children {
		for _, property := range operation.children {
			if !strings.EqualFold(property.name, "path") && !strings.EqualFold(property.name, "from") {
				continue
			}
			field, _, _ := strings.Cut(strings.TrimPrefix(string(property.GetText()), "/"), "/")
			if field == "" || rb.IsFixedName(field) {
				return fmt.Errorf("has the %s %q, which addresses a property that %w", property.name, property.GetText(), errProtected)
			}
		}
	}
	return nil
}

// checkProtectedNames rejects pairs that set a credential or a fixed value, which the property names of an exploded object could
// do.
func (rb *requestBuilder) checkProtectedNames(in, wireName string, pairs []byte, separator string) error {
	if len(rb.Protected) == 0 {
		return nil
	}
	for pair := range bytes.SplitSeq(pairs, []byte(separator)) {
		escaped, _, _ := strings.Cut(string(pair), "=")
		name, err := url.QueryUnescape(strings.TrimSpace(escaped))
		if err == nil && name != wireName && rb.IsProtected(in, name) {
			return fmt.Errorf("has the property %q, which %w", name, errProtected)
		}
	}
	return nil
}
