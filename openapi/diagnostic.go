package openapi

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// Diagnostics lists the operations and parameters that are omitted from the tools, the x-mcp names that could not be used, and
// the required names that no schema declares. It reads every operation.
func (a *API) Diagnostics() []normalize.Diagnostic {
	g := a.acquireGenerator()
	defer a.releaseGenerator(g)
	var found []normalize.Diagnostic
	add := func(kind normalize.DiagnosticKind, o *Operation, node *normalize.Node, message string) {
		file, line := a.doc.At(node)
		found = append(found, normalize.Diagnostic{
			Kind: kind, File: file, Line: line, Pointer: o.getJSONPointer(),
			Message: o.Method + " " + o.Path + ": " + message,
		})
	}
	for _, o := range a.hidden {
		add(normalize.Ignored, o, o.node, "hidden by x-mcp")
	}
	finder := schema.NewDanglingNameFinder(g.Set)
	for _, o := range a.Operations {
		if err := o.CheckResolved(); err != nil {
			add(normalize.Omitted, o, o.node, err.Error())
		}
		if name := o.getOverride("name"); !strings.HasSuffix(o.Name, name) {
			add(normalize.Repaired, o, o.node.Get("x-mcp"), fmt.Sprintf("x-mcp name %q is already in use or is not a valid tool name; the tool is %s", name, o.Name))
		}
		layout := o.buildLayout(g.Set)
		for _, s := range listInputSchemas(layout) {
			for _, name := range finder.FindNames(s) {
				add(normalize.Repaired, o, name, fmt.Sprintf("required lists %q, which no schema declares; only the backend enforces it", name.Text()))
			}
		}
		for _, node := range layout.InvalidParameters {
			name, in := node.Get("name").Text(), node.Get("in").Text()
			add(normalize.Omitted, o, node, fmt.Sprintf("parameter %q: HTTP does not allow this name for a %s", name, in))
		}
	}
	return found
}

// listInputSchemas returns the schemas of the parameters and of the body of l.
func listInputSchemas(l *binding.Layout) (schemas []*schema.Conjunction) {
	for _, b := range l.Bindings {
		if b.In != binding.InBody {
			schemas = append(schemas, b.Schema)
		}
	}
	if l.Body != nil {
		schemas = append(schemas, l.Body.Schema)
	}
	return schemas
}

func (o *Operation) getJSONPointer() string {
	item, method := jsontext.Pointer("/paths").AppendToken(o.Path), strings.ToLower(o.Method)
	if o.item.Get(method) == o.node {
		return string(item.AppendToken(method))
	}
	return string(item.AppendToken("additionalOperations").AppendToken(o.Method))
}
