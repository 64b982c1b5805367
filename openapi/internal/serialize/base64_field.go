package serialize

import (
	"encoding/base64"
	"slices"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A lockedSet serializes the use of a schema set, which memoizes.
type lockedSet struct {
	sync.Mutex
	*schema.Set
}

// A base64Field is a data: or file: URL at a position that the spec declares as base64.
type base64Field struct {
	value    Value
	encoding *base64.Encoding
}

// encodeBase64Fields replaces each data: or file: URL in a base64 field of an argument with its encoded content.
func (rb *requestBuilder) encodeBase64Fields(e *argumentEncoder, raw []byte) ([]byte, error) {
	if !mayContainContentURL(raw) || rb.isFileArgument(e) {
		return raw, nil
	}
	root, err := ParseValue(raw)
	if err != nil {
		return nil, err
	}
	var encoded []byte
	copiedSize := 0
	for _, field := range rb.findBase64Fields(e, root) {
		content, err := rb.files.readArgument(field.value)
		if err != nil {
			return nil, err
		}
		if rb.base64Bytes += len(content.data); rb.base64Bytes > maxFileBytes {
			return nil, errBase64Size
		}
		start := cap(raw) - cap(field.value.raw) // both are slices of one array
		encoded = append(append(encoded, raw[copiedSize:start]...), '"')
		encoded = append(field.encoding.AppendEncode(encoded, content.data), '"')
		copiedSize = start + len(field.value.raw)
	}
	if encoded == nil {
		return raw, nil
	}
	return append(encoded, raw[copiedSize:]...), nil
}

// isFileArgument reports whether the argument is sent as raw bytes, whatever its description says.
func (rb *requestBuilder) isFileArgument(e *argumentEncoder) bool {
	if e.Parameter == nil && rb.Body.Kind == mediatype.KindBinary {
		return !rb.Body.Merged.IsEncoded
	}
	return e.IsFile || e.Parameter == nil && rb.formFields[e.WireName].isFile
}

func (t *Template) findBase64Fields(e *argumentEncoder, root Value) []base64Field {
	t.set.Lock()
	defer t.set.Unlock()
	return t.set.appendBase64Fields(nil, root, []*schema.Merged{t.set.ResolveSchema(e.Schema)}, e.Description)
}

// appendBase64Fields searches v, whose schema is one of candidates, in document order.
func (set *lockedSet) appendBase64Fields(fields []base64Field, v Value, candidates []*schema.Merged, description string) []base64Field {
	if len(candidates) == 0 {
		return fields
	}
	if !v.isContainer() {
		if !v.isString() || !isContentURL(v.raw[1:len(v.raw)-1]) {
			return fields
		}
		if encoding := selectBase64Encoding(candidates, description); encoding != nil {
			fields = append(fields, base64Field{v, encoding})
		}
		return fields
	}
	if description = ""; v.isArray() {
		description = candidates[0].Description // "A list of base64 images" describes the items
	}
	for _, child := range v.children {
		fields = set.appendBase64Fields(fields, child, set.listChildSchemas(candidates, v.isArray(), child.name), description)
	}
	return fields
}

func (set *lockedSet) listChildSchemas(parents []*schema.Merged, isItem bool, name string) (children []*schema.Merged) {
	for _, parent := range parents {
		for _, choice := range append([]*schema.Merged{parent}, parent.Branches...) {
			var child *schema.Merged
			if isItem {
				child = set.ResolveItems(choice)
			} else if property := set.MergeProperties(choice).FindProperty(name); property != nil {
				child = set.ResolveSchema(property.Schema)
			} else if choice.AdditionalProperties != nil {
				child = set.ResolveSchema(choice.AdditionalProperties)
			}
			if child != nil && child.Types != schema.TypeAny && !slices.Contains(children, child) {
				children = append(children, child)
			}
		}
	}
	return children
}

// selectBase64Encoding returns nil unless every candidate that allows a string is base64, by its format or description.
func selectBase64Encoding(candidates []*schema.Merged, description string) (encoding *base64.Encoding) {
	for _, candidate := range candidates {
		choices := candidate.Branches
		if len(choices) == 0 || candidate.IsEncoded {
			choices = []*schema.Merged{candidate}
		}
		for _, choice := range choices {
			if choice.Types&schema.TypeString == 0 {
				continue
			}
			if encoding = choice.FindBase64Encoding(description + " " + candidate.Description); encoding == nil {
				return nil
			}
		}
	}
	return encoding
}
