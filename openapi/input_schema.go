package openapi

import "github.com/openapi-mcp/mcp-gateway/openapi/internal/schemagen"

// InputSchema returns the JSON Schema 2020-12 that validates a call's arguments. It keeps every constraint, omits descriptions,
// and has all referenced schemas under $defs. The result is not cached.
func (o *Operation) InputSchema() []byte {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	return g.GenerateFullSchema(o.buildLayout(g.Set))
}

// FullShape returns the arguments' schema for a model to read: with descriptions, without readOnly properties, and with shared
// and recursive schemas under $defs. To stay within budget bytes it truncates descriptions, then omits them, and then omits the
// deepest schemas. Only the top-level arguments can exceed the budget.
func (o *Operation) FullShape(budget int) []byte {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	return g.GenerateDocumentedSchema(o.buildLayout(g.Set), schemagen.PlainOptions{MaxBytes: budget, IncludesLocal: o.GetEffect().IsRead()})
}

// PlainSchema returns the schema to advertise, as compact JSON. It has no $ref, allOf, const, null branch or type array. It lists
// every argument, but omits cycles and whatever exceeds the size budget; isTruncated reports that.
func (o *Operation) PlainSchema() (schema []byte, isTruncated bool) {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	return g.GeneratePlainSchema(o.buildLayout(g.Set), schemagen.PlainOptions{MaxBytes: schemagen.TargetSchemaBytes, IncludesLocal: o.GetEffect().IsRead()})
}
