package openapi

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// ContentTypeArgument selects the media type of the body, in an operation whose media types differ in meaning.
const ContentTypeArgument = binding.ContentTypeArgument

// ContentTypes returns the values of [ContentTypeArgument], with the default first, or nil if the operation does not have that
// argument. Treat it as read-only.
func (o *Operation) ContentTypes() []string { return o.getTemplate().ContentTypes }

// WithContentType returns the operation with the schemas and null handling of one of [Operation.ContentTypes]. For any other
// contentType it returns nil.
func (o *Operation) WithContentType(contentType string) *Operation {
	index := slices.Index(o.ContentTypes(), contentType)
	if index < 0 {
		return nil
	}
	return o.variants[index]
}

// listVariants returns an operation for each of contentTypes. The first is o.
func (o *Operation) listVariants(contentTypes []string) []*Operation {
	variants := slices.Repeat([]*Operation{o}, len(contentTypes))
	for i := 1; i < len(variants); i++ {
		variants[i] = o.copyOperation()
		variants[i].contentType, variants[i].variants = contentTypes[i], variants
	}
	return variants
}

// SelectVariant returns the result of [Operation.WithContentType] for the [ContentTypeArgument] among arguments. Without that
// argument it returns the multipart variant if the call has a file, and otherwise o.
func (o *Operation) SelectVariant(arguments iter.Seq2[string, []byte]) (*Operation, error) {
	if o.ContentTypes() == nil || arguments == nil {
		return o, nil
	}
	selected, multipart := o, o.WithContentType(mediatype.FormData)
	for name, raw := range arguments {
		if name != binding.ContentTypeArgument {
			if multipart != nil && selected != multipart && multipart.getTemplate().IsUpload(name, raw, o.getTemplate()) {
				selected = multipart
			}
		} else if v, err := serialize.ParseValue(raw); err == nil && !v.IsNull() {
			if variant := o.WithContentType(string(v.GetText())); variant != nil {
				return variant, nil
			}
			return nil, serialize.NewArgumentError(name, fmt.Errorf("must be one of %s", strings.Join(o.ContentTypes(), ", ")))
		}
	}
	return selected, nil
}

// IsJSONMediaType reports whether mediaType denotes a single JSON document: a json subtype, a +json suffix, or one of the
// unregistered x-json and x-amz-json subtypes. Case and parameters are ignored.
func IsJSONMediaType(mediaType string) bool { return mediatype.IsJSON(mediaType) }
