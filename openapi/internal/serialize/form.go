package serialize

import (
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A formField is the encoding of a field of a form or multipart body. With the zero value, an array repeats the name and an
// object is encoded as JSON.
type formField struct {
	// style is nil unless the Encoding Object specifies one.
	style       *parameterStyle
	contentType string
	isFile      bool
	// acceptsFile is true if a data: or file: URL is a file, and any other value is not.
	acceptsFile bool
}

// readFormFields reads the encodings of b, and marks the file properties of its schema and branches.
func readFormFields(set *schema.Set, b *binding.Body) map[string]formField {
	fields := map[string]formField{}
	for name, encoding := range b.Node.Get("encoding").Members() {
		f := formField{contentType: encoding.Get("contentType").Text()}
		if schema.IsPresent(encoding.Get("style")) || schema.IsPresent(encoding.Get("explode")) || schema.IsPresent(encoding.Get("allowReserved")) {
			f.style = new(readStyle(encoding, binding.InQuery))
		}
		fields[name] = f
	}
	for _, object := range append([]*schema.Merged{b.Merged}, b.Merged.Branches...) {
		for _, declared := range set.MergeProperties(object).Ordered {
			f, v := fields[declared.Name], set.ResolveSchema(declared.Schema)
			f.isFile = f.isFile || b.IsFilePart(set, declared.Name, v)
			f.acceptsFile = f.acceptsFile || b.IsUntypedPart(set, v)
			fields[declared.Name] = f
		}
	}
	return fields
}

func hasFileField(fields map[string]formField) bool {
	for _, f := range fields {
		if f.isFile {
			return true
		}
	}
	return false
}

// isJSON reports whether the whole value of the field is encoded as one JSON text.
func (f formField) isJSON() bool { return !f.isFile && mediatype.IsJSON(f.contentType) }

// appendPairs appends the field as URL-encoded pairs.
func (f formField) appendPairs(dst []byte, name string, v Value) ([]byte, error) {
	switch {
	case f.style != nil && f.style.name == openapi3.SerializationDeepObject:
		return f.style.appendBracketed(dst, 0, []byte(name), v, true), nil
	case f.style != nil:
		v, err := f.style.prepareValue(v)
		return f.style.appendPairs(dst, 0, name, v), err
	case v.isObject() || f.isJSON():
		return formStyle.appendPair(dst, 0, name, v.GetText()), nil
	}
	return formStyle.appendPairs(dst, 0, name, v), nil
}

// encodeForm encodes a URL-encoded or multipart body. Neither can represent null, so null properties are omitted.
func (rb *requestBuilder) encodeForm(properties []rawProperty) (data []byte, contentType string, err error) {
	var parts []formPart
	data = []byte{}
	for _, m := range properties {
		f := rb.formFields[m.name]
		f.isFile = f.isFile || m.encoder != nil && m.encoder.IsFile
		v, err := ParseValue(m.raw)
		switch {
		case err != nil || v.IsNull():
		case rb.Body.Kind == mediatype.KindMultipart:
			parts, err = rb.appendParts(parts, f, m, v)
		default:
			data, err = rb.appendFormField(data, f, m, v)
		}
		if err != nil {
			return nil, "", NewArgumentError(m.getArgumentName(), err)
		}
	}
	if rb.Body.Kind == mediatype.KindMultipart {
		return writeMultipart(parts, rb.Body.ContentType)
	}
	return data, rb.Body.ContentType, nil
}

func (rb *requestBuilder) appendFormField(dst []byte, f formField, m rawProperty, v Value) ([]byte, error) {
	if f.isFile {
		for _, item := range v.listItems() {
			content, err := rb.files.readArgument(item)
			if err != nil {
				return dst, err
			}
			dst = formStyle.appendPair(dst, 0, m.name, content.data)
		}
		return dst, nil
	}
	start := len(dst)
	dst, err := f.appendPairs(dst, m.name, v)
	if err == nil && v.isObject() && (m.encoder == nil || m.encoder.FixedValue == nil) {
		err = rb.checkProtectedNames(binding.InBody, m.name, dst[start:], "&")
	}
	return dst, err
}
