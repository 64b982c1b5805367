package repair

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// repairComponents renames components with invalid names and adds the hoisted ones.
func (p Pass) repairComponents(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	links := p.Spec.Links
	properties.RemoveProperty("pathItems") // inlined at each reference, as are mediaTypes
	properties.RemoveProperty("mediaTypes")
	for _, f := range oas.ComponentFields {
		t, _ := f.NodeType.GetElementType()
		section := properties.GetProperty(f.Name)
		components, duplicates := links.InlineRef(section).ListChildrenAndDuplicates(nil)
		if section.Kind != syntax.Object {
			components = nil
		}
		p.reportDuplicates(duplicates)
		components = components.MapInPlace(func(component syntax.Value) syntax.Value { return p.repairComponent(component, t) })
		for _, hoisted := range links.Hoisted {
			if hoisted.NodeType == t && links.IsLoaded() {
				components = append(components, hoisted)
			}
		}
		if section.Kind == syntax.Object {
			properties.SetProperty(section.WithChildren(components))
		} else if len(components) > 0 {
			properties.SetProperty(v.NewObject(f.Name, components...))
		}
	}
	return properties
}

func (p Pass) repairComponent(v syntax.Value, t oas.NodeType) syntax.Value {
	if t == oas.Parameter {
		// An operation that references such a parameter reports it or converts it to a request body.
		if param := p.readParameter(v); !param.isUsable() {
			return syntax.Value{}
		}
	}
	if name, ok := p.Spec.Links.GetNewName(t, v.Key); ok {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s is not a valid component name; it is now %q", v.FormatKey(), name)
		return v.WithKey(name)
	}
	return v
}
