package typescript

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// maxShapeBytes limits the property names in the result of FormatShape.
const maxShapeBytes = 120

// buildResponse returns the union of the distinct bodies of the success responses.
func buildResponse(set *schema.Set, responses []binding.Media) *typeNode {
	var members []*typeNode
	for _, media := range responses {
		v := set.ResolveSchema(media.Schema)
		var member *typeNode
		switch media.Kind {
		case mediatype.KindJSON:
			member = scope{set: set, isResponse: true, showsNull: true}.buildType(v, schema.TypeAny)
		case mediatype.KindText, mediatype.KindXML:
			member = &typeNode{text: "string", note: media.BaseType}
		default:
			member = &typeNode{text: "unknown", note: media.BaseType}
		}
		isDuplicate := slices.ContainsFunc(members, func(other *typeNode) bool {
			return other.merged == member.merged && other.note == member.note || other.identity != nil && other.identity == member.identity
		})
		if !isDuplicate {
			members = append(members, member)
		}
	}
	if members == nil {
		return newScalar("unknown")
	}
	return newUnion(members)
}

// FormatShape returns the top level of a response body in one short line, such as "{count, items[]}" or "{id, name}[]". It returns
// "" if the body is not JSON or its schema names no type. It merges only the properties that it names.
func FormatShape(set *schema.Set, response binding.Media) string {
	if response.Kind != mediatype.KindJSON {
		return ""
	}
	v, suffix := set.ResolveSchema(response.Schema), ""
	if v.Types.IsOnly(schema.TypeArray) {
		v, suffix = set.ResolveItems(v), "[]"
	}
	name := v.Types.GetName()
	switch {
	case v.HasProperties:
		return "{" + joinPropertyNames(set, v) + "}" + suffix
	case name != "":
		return name + suffix
	case suffix != "":
		return "array"
	}
	return ""
}

func joinPropertyNames(set *schema.Set, v *schema.Merged) string {
	var names []string
	size := 0
	for _, property := range set.MergeProperties(v).Ordered {
		name := formatPropertyName(property.Name)
		if size += len(name) + len(", "); size > maxShapeBytes {
			names = append(names, ellipsis)
			break
		}
		if value := set.MergeSchema(property.Schema); value.IsWriteOnly {
			continue
		} else if value.Types.IsOnly(schema.TypeArray) {
			name, size = name+"[]", size+len("[]")
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
