package schemagen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// GenerateFullSchema returns the schema that validates the arguments of l.
func (g *Generator) GenerateFullSchema(l *binding.Layout) []byte {
	return (&schemaWriter{Generator: g, maxBytes: math.MaxInt}).writeDocument(l)
}

// GenerateDocumentedSchema returns the most detailed form of the full schema that fits opts.MaxBytes, or else a plain schema.
func (g *Generator) GenerateDocumentedSchema(l *binding.Layout, opts PlainOptions) []byte {
	for _, w := range []*schemaWriter{{detail: detailFull}, {detail: detailSummary}, {detail: detailNone}, {detail: detailSummary, allowsStubs: true}} {
		w.Generator, w.maxBytes, w.isDocumented = g, opts.MaxBytes-len(`,"$defs":{}}`), true
		if encoded := w.writeDocument(l); encoded != nil {
			return encoded
		}
	}
	encoded, _ := g.pruneAndEncode(l, opts, "The deepest schemas are omitted due to length.")
	return encoded
}

// writeDocument returns the schema of the arguments, or nil if it exceeds w.maxBytes.
func (w *schemaWriter) writeDocument(l *binding.Layout) []byte {
	w.definitionSet = definitionSet{names: map[definitionKey]string{}, nameCounts: map[string]int{}}
	if w.Set.Doc.CheckExpansion() != nil {
		w.firstOccurrences = map[*normalize.Node]*normalize.Node{}
	}
	w.writeRoot(l)
	if w.writeDefinitions(); w.exceedsLimit() {
		return nil
	}
	return append(w.out, '}')
}

// writeRoot writes the root object without its closing brace.
func (w *schemaWriter) writeRoot(l *binding.Layout) {
	optionalBody := l.HasFlatBody() && !l.Body.IsRequired && !w.isDocumented
	var required []string
	w.out = append(w.out, `{"type":"object","properties":{`...)
	for i := range l.Bindings {
		b := &l.Bindings[i]
		if b.FixedValue != nil || b.IsReadOnly && w.isDocumented {
			continue
		}
		w.out = jsonenc.AppendKey(w.out, b.Name)
		w.writeArgument(b)
		w.appendDateExamples(b.Schema, func() []*normalize.Node { return listArgumentExamples(w.Set, b, l.Body) })
		if b.Required && (b.In != binding.InBody || !optionalBody) {
			required = append(required, b.Name)
		}
	}
	w.out = appendLocalArguments(appendContentTypeProperty(w.out, l, math.MaxInt), l.Local)
	w.out = jsonenc.AppendStringArray(append(w.out, '}'), "required", required)
	w.writeAdditionalProperties(l.Body)
	w.writeBodySubtypeRules(l)
	if optionalBody {
		w.writeOptionalBodyRules(l)
	} else {
		w.writeConditions(listConditions(l), l.Body)
		w.writeMinProperties(l)
	}
}

// writeMinProperties adjusts the minProperties of a flat body for the root, which includes required parameters and excludes
// fixed properties.
func (w *schemaWriter) writeMinProperties(l *binding.Layout) {
	if !l.HasFlatBody() || !l.Body.IsRequired {
		return
	}
	minCount, err := strconv.Atoi(l.Body.Merged.GetKeyword("minProperties").Text())
	for _, b := range l.Bindings {
		if b.In == binding.InBody && b.FixedValue != nil {
			minCount--
		} else if b.In != binding.InBody && b.FixedValue == nil && b.Required {
			minCount++
		}
	}
	if err == nil && minCount > 0 {
		w.out = strconv.AppendInt(jsonenc.AppendKey(w.out, "minProperties"), int64(minCount), 10)
	}
}

// writeOptionalBodyRules writes the constraints of the body so that they apply only if one of its properties is set.
func (w *schemaWriter) writeOptionalBodyRules(l *binding.Layout) {
	var required []string
	var withoutBody, types []byte
	for _, b := range l.Bindings {
		withoutBody = strconv.AppendBool(jsonenc.AppendKey(withoutBody, b.Name), b.In != binding.InBody)
		if b.In != binding.InBody || !b.Required {
			continue
		}
		required = append(required, b.Name)
		// The type is repeated so that the error for a missing property can name it.
		if t := w.Set.ResolveSchema(b.Schema); t.Types != schema.TypeAny && !t.IsTypeInferred {
			types = append(jsonenc.AppendStringArray(append(jsonenc.AppendKey(types, b.Name), '{'), "type", t.Types.ListNames()), '}')
		}
	}
	for _, local := range l.ListLocalArguments() {
		withoutBody = append(jsonenc.AppendKey(withoutBody, local.Name), "true"...)
	}
	if conditions := listConditions(l); required != nil || conditions != nil {
		w.out = fmt.Appendf(w.out, `,"if":{"properties":{%s},"additionalProperties":%t},"else":{"properties":{%s}`, withoutBody, !l.Body.IsOpen, types)
		w.out = jsonenc.AppendStringArray(w.out, "required", required)
		w.writeConditions(conditions, l.Body)
		w.out = append(w.out, '}')
	}
}

func (w *schemaWriter) writeArgument(b *binding.Binding) {
	if !w.isDocumented {
		w.writeSchema(b.Schema, b.FixedProperties)
		return
	}
	// Top-level arguments keep at least their first sentence.
	description := w.getDescription(cmp.Or(b.Description, w.Set.MergeSchema(b.Schema).Description))
	w.writeSchema(b.Schema, b.FixedProperties, description.getText(max(w.detail, detailSummary)), b.Note)
}

// writeAdditionalProperties writes the keywords that govern undeclared arguments.
func (w *schemaWriter) writeAdditionalProperties(b *binding.Body) {
	if b == nil || !b.IsFlat {
		w.out = append(w.out, `,"additionalProperties":false`...)
		return
	}
	for _, node := range b.Merged.Conditions {
		if binding.HasPatternProperties(node) {
			w.writeKeyword(node, "patternProperties", node.Get("patternProperties"), nil)
			break
		}
	}
	w.out = jsonenc.AppendKey(w.out, "additionalProperties")
	switch {
	case b.Merged.IsClosed || !b.Merged.IsOpen:
		w.out = append(w.out, "false"...)
	case b.Merged.AdditionalProperties == nil:
		w.out = append(w.out, "true"...)
	default:
		w.writeSchema(b.Merged.AdditionalProperties, nil)
	}
}

// listConditions returns the subschemas of a flat body that constrain several properties. They use the spec's names, so the
// backend alone enforces them if a property is renamed or fixed.
func listConditions(l *binding.Layout) []*normalize.Node {
	if !l.HasFlatBody() {
		return nil
	}
	for _, b := range l.Bindings {
		if b.In == binding.InBody && (b.Name != b.WireName || b.FixedValue != nil) {
			return nil
		}
	}
	var nodes []*normalize.Node
	for _, node := range l.Body.Merged.Conditions {
		for key, value := range node.Members() {
			if l.Body.IsCondition(key, value) {
				nodes = append(nodes, node)
				break
			}
		}
	}
	return nodes
}

func (w *schemaWriter) writeConditions(nodes []*normalize.Node, b *binding.Body) {
	if nodes == nil {
		return
	}
	w.writeSchemaArray("allOf", slices.Values(nodes), func(node *normalize.Node) {
		w.out = append(w.out, '{')
		for key, value := range node.Members() {
			if b.IsCondition(key, value) {
				w.writeKeyword(node, key, value, &schemaScope{merged: b.Merged})
			}
		}
		w.out = append(w.out, '}')
	})
}
