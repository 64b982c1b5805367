package openapi

import (
	"fmt"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// An Argument is a top-level property of a call's arguments.
type Argument struct {
	// Name is the name in the tool's schema, and WireName the one in the spec. A body that is one argument has the WireName
	// "body".
	Name, WireName string
	// In is path, query, header, cookie or body.
	In       string
	Required bool
}

// Arguments lists the advertised arguments, excluding local ones: parameters in spec order, then the body. Treat it as read-only.
func (o *Operation) Arguments() []Argument {
	o.argumentsOnce.Do(func() {
		g := o.api.acquireGenerator()
		defer o.api.releaseGenerator(g)
		for _, b := range o.buildLayout(g.Set).Bindings {
			if b.IsVisible() {
				o.arguments = append(o.arguments, Argument(b.Argument))
			} else if b.FixedValue != nil {
				o.fixedNames = append(o.fixedNames, b.Name)
			}
		}
	})
	return slices.Clip(o.arguments)
}

// IsFixedArgument reports whether name would be one of [Operation.Arguments] if it had no fixed value.
func (o *Operation) IsFixedArgument(name string) bool {
	o.Arguments() // fills o.fixedNames
	return slices.Contains(o.fixedNames, name)
}

func (o *Operation) buildLayout(set *schema.Set) *binding.Layout {
	source := binding.Source{Path: o.Path, Item: o.item, Node: o.node, ContentType: o.contentType}
	for _, scheme := range o.listAPIKeySchemes() {
		source.Credentials = append(source.Credentials, binding.Argument{WireName: scheme.Key, In: scheme.In})
	}
	config := &o.api.config
	if o.fixedValues != nil {
		config = new(*config)
		config.FixedValues = o.fixedValues
	}
	return config.BuildLayout(set, source)
}

// checkHiddenParameters rejects an x-mcp that hides a required parameter, unless that parameter is fixed. Otherwise every call
// would have to set the hidden parameter.
func (a *API) checkHiddenParameters() error {
	if !a.hasParameterExtension {
		return nil
	}
	g := a.acquireGenerator()
	defer a.releaseGenerator(g)
	for _, o := range a.Operations {
		for _, b := range o.buildLayout(g.Set).Bindings {
			if b.Required && b.FixedValue == nil && binding.IsHidden(b.Parameter, false) && !a.isFilteredOut(o) {
				return fmt.Errorf("x-mcp hides the required parameter %q of %s %s; give its value with --set %s=VALUE, or do not hide it",
					b.WireName, o.Method, o.Path, b.Name)
			}
		}
	}
	return nil
}
