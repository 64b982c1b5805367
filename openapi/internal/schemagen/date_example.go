package schemagen

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// maxDateExamples limits the examples of one value.
const maxDateExamples = 8

// appendDateExamples adds "examples" to the schema just written for s, if s can be a date. They show the layouts that the backend
// accepts besides RFC 3339. outer lists the examples declared outside s, and is called only for a date.
func (w *schemaWriter) appendDateExamples(s *schema.Conjunction, outer func() []*normalize.Node) {
	if w.isDocumented || w.isInCondition || w.out[len(w.out)-1] != '}' {
		return
	}
	v := w.Set.ResolveSchema(s)
	if !v.HasDateFormat() && !slices.ContainsFunc(v.Branches, (*schema.Merged).HasDateFormat) {
		return
	}
	examples := v.ListExamples()
	for _, branch := range v.Branches {
		if branch.HasDateFormat() {
			examples = append(examples, branch.ListExamples()...)
		}
	}
	if outer != nil {
		examples = append(examples, outer()...)
	}
	var literals []string
	for _, example := range examples {
		if example.Kind() == normalize.String && len(literals) < maxDateExamples && !slices.Contains(literals, example.Text()) {
			literals = append(literals, example.Text())
		}
	}
	w.out = append(jsonenc.AppendStringArray(w.out[:len(w.out)-1], "examples", literals), '}')
}

// listDeclaredExamples returns the example values of a Parameter or Media Type Object.
func listDeclaredExamples(set *schema.Set, owner *normalize.Node) []*normalize.Node {
	examples := []*normalize.Node{owner.Get("example")}
	for _, example := range owner.Get("examples").Members() {
		examples = append(examples, set.Doc.Follow(example).Get("value"))
	}
	return examples
}

// listArgumentExamples returns the examples for b in its parameter or in the request body.
func listArgumentExamples(set *schema.Set, b *binding.Binding, body *binding.Body) []*normalize.Node {
	switch {
	case b.In != binding.InBody:
		return listDeclaredExamples(set, b.Parameter)
	case !body.IsFlat:
		return listDeclaredExamples(set, body.Node)
	}
	return selectProperties(append(body.Merged.ListExamples(), listDeclaredExamples(set, body.Node)...), b.WireName)
}

// selectProperties returns the named property of each object.
func selectProperties(objects []*normalize.Node, name string) []*normalize.Node {
	values := make([]*normalize.Node, len(objects))
	for i, object := range objects {
		values[i] = object.Get(name)
	}
	return values
}
