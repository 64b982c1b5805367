package typescript

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// buildArguments returns the type of a call's arguments, in the default media type of the body.
func buildArguments(set *schema.Set, layout *binding.Layout, isRead bool) *typeNode {
	var properties []*typeNode
	if layout.ContentTypes != nil {
		n := newStringEnum(layout.ContentTypes)
		n.note = layout.DescribeContentTypes()
		properties = append(properties, n.convertToProperty(binding.ContentTypeArgument, false))
	}
	for _, b := range layout.Bindings {
		if !b.IsVisible() {
			continue
		}
		// In a read, null is equivalent to omission.
		showsNull := !isRead && b.In == binding.InBody && layout.Body.Kind == mediatype.KindJSON
		s := scope{set: set, showsNull: showsNull, fixedProperties: b.FixedProperties}
		n := s.buildType(set.ResolveSchema(b.Schema), schema.TypeAny).convertToProperty(b.Name, b.Required)
		n.description, n.note = cmp.Or(b.Description, n.description), cmp.Or(b.Note, n.note)
		properties = append(properties, n)
	}
	if isRead {
		for _, argument := range layout.ListAdvertisedLocalArguments() {
			properties = append(properties, buildLocalArgument(argument))
		}
	}
	parts := []*typeNode{{kind: kindObject, children: sortRequiredFirst(properties)}}
	if layout.HasFlatBody() {
		body, s := layout.Body, scope{set: set, fixedProperties: layout.FixedNames}
		if body.IsOpen {
			parts = append(parts, s.buildMap(body.Merged))
		}
		if h := set.GetHierarchy(body.Merged); h != nil && body.IsOpen {
			parts = append(parts, s.buildSubtypes(h))
		}
		if len(body.Merged.Branches) > 0 {
			parts = append(parts, s.buildUnion(body.Merged, schema.TypeObject))
		}
	}
	return newIntersection(parts)
}

func buildLocalArgument(argument binding.LocalArgument) *typeNode {
	var keywords struct {
		Type        string `json:"type"`
		Description string `json:"description"`
	}
	n := newScalar("unknown")
	if json.Unmarshal(argument.Schema, &keywords) == nil && keywords.Type != "array" {
		n.text = cmp.Or(keywords.Type, n.text)
	}
	n.description = keywords.Description
	return n.convertToProperty(argument.Name, false)
}
