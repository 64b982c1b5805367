package serialize

import (
	"fmt"
	"net/http"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

func (rb *requestBuilder) writeBody() (err error) {
	b := rb.Body
	if b == nil {
		return nil
	}
	contentType := b.ContentType
	switch whole := len(rb.encoders) - 1; {
	case !b.IsFlat && rb.values[whole] != nil:
		if rb.request.Body, contentType, err = rb.encodeWholeBody(&rb.encoders[whole], rb.values[whole]); err != nil {
			return NewArgumentError(rb.encoders[whole].Name, err)
		}
	case !b.IsFlat || len(rb.bodyProperties) == 0 && !b.IsRequired:
	case b.Kind == mediatype.KindJSON:
		rb.request.Body = encodeJSONObject(rb.bodyProperties)
	default:
		rb.request.Body, contentType, err = rb.encodeForm(rb.bodyProperties)
	}
	if rb.request.Body != nil {
		rb.request.Header["Content-Type"] = []string{contentType}
	}
	return err
}

// encodeWholeBody encodes a body that is one argument. Null omits the body, except in JSON.
func (rb *requestBuilder) encodeWholeBody(e *argumentEncoder, raw []byte) (data []byte, contentType string, err error) {
	b := rb.Body
	if e.FixedValue == nil {
		if raw, err = rb.applyFixedProperties(raw); err != nil {
			return nil, "", err
		}
	}
	if b.Kind == mediatype.KindJSON {
		return jsonenc.AppendCompact(nil, raw), b.ContentType, nil
	}
	v, err := ParseValue(raw)
	switch {
	case err != nil || v.IsNull():
		return nil, "", err
	case b.Kind == mediatype.KindBinary:
		rb.files.expectsBase64 = b.Merged.IsEncoded
		f, err := rb.files.readArgument(v)
		return append([]byte{}, f.data...), f.selectContentType(rb.ListAllowedFileTypes()), err
	case b.Kind.IsStructured() && v.isObject():
		return rb.encodeForm(listRawProperties(v))
	case b.Kind == mediatype.KindMultipart:
		// The spec names no part, so use the most common name.
		return rb.encodeForm([]rawProperty{{encoder: e, name: "file", raw: raw}})
	}
	return append([]byte{}, v.GetText()...), b.ContentType, nil
}

func listRawProperties(object Value) []rawProperty {
	properties := make([]rawProperty, len(object.children))
	for i, child := range object.children {
		properties[i] = rawProperty{name: child.name, raw: child.raw}
	}
	return properties
}

func encodeJSONObject(properties []rawProperty) []byte {
	size := len("{}")
	for _, m := range properties {
		size += len(`,"":`) + len(m.name) + len(m.raw)
	}
	out := append(make([]byte, 0, size), '{')
	for _, m := range properties {
		if m.encoder != nil {
			out = append(jsonenc.AppendComma(out), m.encoder.key...)
		} else {
			out = jsonenc.AppendKey(out, m.name)
		}
		out = jsonenc.AppendCompact(out, m.raw)
	}
	return append(out, '}')
}

// checkDeleteOptions rejects a DELETE whose body omits an option that the call sets in the query.
//
// Not every client can send a body with DELETE, so an API may declare the same options in both locations, as alternatives.
// Kubernetes then ignores the query options of a request with a body, and deletes despite ?dryRun=All.
func (rb *requestBuilder) checkDeleteOptions() error {
	if rb.request.Method != http.MethodDelete || rb.request.Body == nil || !rb.Body.IsFlat || rb.Body.IsRequired {
		return nil
	}
	omittedFields := map[string]string{} // argument names by wire name
	for index, field := range rb.encoders {
		if field.In == binding.InBody && field.IsVisible() && rb.isUnset(index) {
			omittedFields[field.WireName] = field.Name
		}
	}
	for index, parameter := range rb.encoders {
		if fieldName, isOmitted := omittedFields[parameter.WireName]; isOmitted && parameter.In == binding.InQuery && !rb.isUnset(index) {
			return NewArgumentError(parameter.Name,
				fmt.Errorf("may be ignored because this DELETE also has a body; pass the value as %q", fieldName))
		}
	}
	return nil
}

// isUnset reports whether the argument at index is absent or null.
func (rb *requestBuilder) isUnset(index int) bool {
	return rb.values[index] == nil || string(rb.values[index]) == "null"
}
