package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// convertSwaggerRoot moves the top-level fields of Swagger 2.0 to their OpenAPI 3 locations.
func (p Pass) convertSwaggerRoot(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	properties.AddIfAbsent(p.buildSwaggerServers(v, properties.GetProperty("schemes")))
	var components syntax.ValueList
	for _, move := range [][2]string{
		{"definitions", "schemas"}, {"parameters", "parameters"}, {"responses", "responses"}, {"securityDefinitions", "securitySchemes"},
	} {
		components.AddIfAbsent(properties.RemoveProperty(move[0]).WithKey(move[1]))
	}
	for _, name := range []string{"host", "basePath", "schemes", "consumes", "produces", "components"} {
		properties.RemoveProperty(name)
	}
	if len(components) > 0 {
		properties.SetProperty(v.NewObject("components", components...))
	}
	return properties
}

// buildSwaggerServers returns one server for each of schemes, HTTPS first.
func (p Pass) buildSwaggerServers(position, schemes syntax.Value) syntax.Value {
	root := p.Spec.Links.Root
	skeleton := openapi2.T{Host: root.GetProperty("host").Scalar, BasePath: root.GetProperty("basePath").Scalar, Schemes: syntax.ListStrings(schemes)}
	if scheme, host, ok := strings.Cut(skeleton.Host, "://"); ok {
		skeleton.Host, skeleton.Schemes = host, []string{scheme}
	}
	if host, path, ok := strings.Cut(skeleton.Host, "/"); ok {
		skeleton.Host, skeleton.BasePath = host, strings.TrimSuffix("/"+path, "/")+skeleton.BasePath
	}
	if skeleton.BasePath != "" && skeleton.BasePath[0] != '/' {
		skeleton.BasePath = "/" + skeleton.BasePath
	}
	if base := p.Spec.Links.Entry.BaseURL; len(skeleton.Schemes) == 0 && base != nil && !fetch.IsFile(base) {
		skeleton.Schemes = []string{base.Scheme}
	}
	rank := func(scheme string) int { return slices.Index([]string{"http", "https"}, scheme) }
	slices.SortStableFunc(skeleton.Schemes, func(a, b string) int { return cmp.Compare(rank(b), rank(a)) })
	converted, err := openapi2conv.ToV3(&skeleton)
	if err != nil || len(converted.Servers) == 0 {
		return syntax.Value{}
	}
	position = syntax.SelectFirstPresent(root.GetProperty("host"), root.GetProperty("basePath"), position)
	var servers syntax.ValueList
	for _, server := range converted.Servers {
		servers = append(servers, position.NewObject("", position.NewString("url", server.URL)))
	}
	return position.NewArray("servers", servers...)
}

// convertSwaggerOperation converts consumes, produces and schemes.
func (p Pass) convertSwaggerOperation(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if p.Spec.Version != oas.V20 {
		return properties
	}
	properties.RemoveProperty("consumes")
	if schemes := properties.RemoveProperty("schemes"); schemes.IsPresent() && p.Spec.Links.Root.GetProperty("host").IsPresent() {
		properties.AddIfAbsent(p.buildSwaggerServers(v, schemes))
	}
	produces, responses := properties.RemoveProperty("produces"), properties.GetProperty("responses")
	if produces.IsPresent() && responses.Kind == syntax.Object {
		// Each response gets a copy of produces, which convertSwaggerResponse removes.
		properties.SetProperty(responses.WithChildren(responses.ListChildren().MapInPlace(func(response syntax.Value) syntax.Value {
			if response.Kind != syntax.Object || response.IsExtension() || response.GetProperty("$ref").IsPresent() {
				return response
			}
			return response.WithChildren(append(response.ListChildren(), produces))
		})))
	}
	return properties
}

// listMediaTypes returns the consumes or produces of an operation, or else that of the document.
func (p Pass) listMediaTypes(own syntax.Value, name string) []string {
	if types := syntax.ListStrings(syntax.SelectFirstPresent(own, p.Spec.Links.Root.GetProperty(name))); len(types) > 0 {
		return types
	}
	return []string{jsonMediaType}
}

func (p Pass) convertSwaggerResponse(properties syntax.ValueList) syntax.ValueList {
	types := p.listMediaTypes(properties.RemoveProperty("produces"), "produces")
	schema, examples := properties.RemoveProperty("schema"), properties.RemoveProperty("examples")
	var content syntax.ValueList
	if schema.IsPresent() {
		content = newContentObject(schema, types).ListChildren()
	}
	for _, example := range examples.ListProperties() {
		content.SetProperty(example.NewObject(example.Key, append(content.GetProperty(example.Key).ListProperties(), example.WithKey("example"))...))
	}
	if len(content) > 0 {
		properties.AddIfAbsent(syntax.SelectFirstPresent(schema, examples).NewObject("content", content...))
	}
	return properties
}
