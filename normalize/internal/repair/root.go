package repair

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

func (p Pass) repairRoot(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if p.Spec.Version == oas.V20 {
		properties = p.convertSwaggerRoot(v, properties)
	}
	declared := "3.1.0"
	if p.Spec.Version >= oas.V31 && strings.Count(p.Spec.DeclaredVersion, ".") == 2 && p.Spec.DeclaredVersion[0] == '3' {
		declared = p.Spec.DeclaredVersion
	} else if p.Spec.Version == oas.V32 {
		declared = "3.2.0"
	}
	properties.RemoveProperty("swagger")
	properties.RemoveProperty("openapi")
	properties = append(syntax.ValueList{v.NewString("openapi", declared)}, properties...)
	properties.RemoveProperty("jsonSchemaDialect")
	if webhooks := properties.RemoveProperty("webhooks"); len(webhooks.ListProperties()) > 0 {
		p.Diagnostics.AddEntry(diagnostic.Ignored, webhooks, "webhooks are calls that the API makes, and are removed")
	}
	if properties.GetProperty("info").Kind != syntax.Object {
		properties.SetProperty(v.NewObject("info"))
	}
	properties.AddIfAbsent(v.NewObject("paths"))
	properties = p.mergeAzurePaths(properties)
	if len(p.Spec.Links.Hoisted) > 0 && properties.GetProperty("components").Kind != syntax.Object {
		properties.SetProperty(v.NewObject("components"))
	}
	return properties
}

// mergeAzurePaths moves x-ms-paths into paths. A query in its keys only distinguishes operations and is never sent,
// so it becomes a fragment.
func (p Pass) mergeAzurePaths(properties syntax.ValueList) syntax.ValueList {
	azurePaths := p.Spec.Links.InlineRef(properties.RemoveProperty("x-ms-paths")).ListProperties()
	if len(azurePaths) == 0 {
		return properties
	}
	azurePaths = azurePaths.MapInPlace(func(item syntax.Value) syntax.Value { return item.WithKey(strings.Replace(item.Key, "?", "#", 1)) })
	paths := p.Spec.Links.InlineRef(properties.GetProperty("paths"))
	properties.SetProperty(paths.NewObject("paths", paths.ListProperties().MergeDefaults(azurePaths)...))
	return properties
}

func (p Pass) repairInfo(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	properties.RemoveProperty("summary")
	for _, required := range (syntax.ValueList{v.NewString("title", "API"), v.NewString("version", "unknown")}) {
		if properties.GetProperty(required.Key).ToString().Scalar == "" {
			p.Diagnostics.AddEntry(diagnostic.Repaired, v, "info has no %s; %q is used", required.Key, required.Scalar)
			properties.SetProperty(required)
		}
	}
	return properties
}

func (p Pass) repairLicense(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if identifier := properties.RemoveProperty("identifier"); identifier.IsPresent() {
		properties.AddIfAbsent(v.NewString("name", identifier.Scalar))
	}
	return properties
}

func (p Pass) repairServerVariable(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if choices := properties.GetProperty("enum").ListItems(); !properties.GetProperty("default").ToString().IsPresent() && len(choices) > 0 {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "server variable %s has no default; its first enum value is used", v.FormatKey())
		properties.SetProperty(choices[0].WithKey("default"))
	}
	return properties
}
