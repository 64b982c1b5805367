package repair

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// The default media types of request bodies.
const (
	jsonMediaType      = "application/json"
	FormMediaType      = "application/x-www-form-urlencoded"
	multipartMediaType = "multipart/form-data"
)

func newAnyJSONContent(position syntax.Value) syntax.Value {
	return newContentObject(position.NewObject(""), []string{jsonMediaType})
}

// newContentObject returns a content map that has schema under each of mediaTypes.
func newContentObject(schema syntax.Value, mediaTypes []string, extra ...syntax.Value) syntax.Value {
	content := make(syntax.ValueList, 0, len(mediaTypes))
	for _, name := range mediaTypes {
		content.SetProperty(schema.NewObject(name, append(syntax.ValueList{schema.WithKey("schema")}, extra...)...))
	}
	return schema.NewObject("content", content...)
}

func (p Pass) repairRequestBody(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if properties.HasKey("content") {
		return properties
	}
	if schema := properties.RemoveProperty("schema"); schema.IsPresent() {
		p.Diagnostics.AddEntry(diagnostic.Repaired, schema, "the request body has a schema but no media type; JSON is used")
		return append(properties, newContentObject(schema, []string{jsonMediaType}))
	}
	p.Diagnostics.AddEntry(diagnostic.Repaired, v, "the request body has no content; any JSON is accepted")
	return append(properties, newAnyJSONContent(v))
}

// repairContent inserts a missing media type or "schema" key between content and a schema.
func (p Pass) repairContent(properties syntax.ValueList) syntax.ValueList {
	if schema := properties.GetProperty("schema"); schema.IsPresent() && len(properties) == 1 {
		p.Diagnostics.AddEntry(diagnostic.Repaired, schema, "content has a schema but no media type; JSON is used")
		return syntax.ValueList{schema.NewObject(jsonMediaType, schema)}
	}
	return properties.MapInPlace(func(media syntax.Value) syntax.Value {
		isSchema := media.GetProperty("type").Kind == syntax.String || media.GetProperty("properties").IsPresent() ||
			strings.HasPrefix(media.GetProperty("$ref").Scalar, oas.GetComponentPrefix(oas.Schema))
		if !isSchema || media.GetProperty("schema").IsPresent() {
			return media
		}
		p.Diagnostics.AddEntry(diagnostic.Repaired, media, `%s contains a schema without the key "schema"`, media.FormatKey())
		return media.NewObject(media.Key, media.WithKey("schema"))
	})
}

func (p Pass) repairResponse(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if !properties.GetProperty("description").ToString().IsPresent() && p.Spec.Version < oas.V32 {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "response %s has no description", v.FormatKey())
		properties.SetProperty(v.NewString("description", ""))
	}
	if p.Spec.Version == oas.V20 || properties.HasKey("schema") && !properties.HasKey("content") {
		return p.convertSwaggerResponse(properties)
	}
	return properties
}
