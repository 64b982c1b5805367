package validate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// exampleValue is an example or a default to validate against its schema.
type exampleValue struct {
	name     string // for messages
	path     []string
	property syntax.Value // the property to remove if the value is invalid
	data     syntax.Value
	schema   *openapi3.SchemaRef
}

// extractExamples moves the examples and the default in properties to v.examples.
func (v *validator) extractExamples(schema *openapi3.SchemaRef, properties syntax.ValueList) syntax.ValueList {
	add := func(name string, property, data syntax.Value) {
		if data.IsPresent() && !syntax.IsNull(data) && schema != nil {
			v.examples = append(v.examples, exampleValue{name, slices.Clone(v.diagnostics.Path), property, data, schema})
		}
	}
	for _, key := range []string{"default", "example"} {
		data := properties.RemoveProperty(key)
		add("the "+key, data, data)
	}
	examples := properties.GetProperty("examples")
	for _, data := range examples.ListItems() {
		add("an example", data, data)
	}
	for _, example := range examples.ListProperties() {
		add("example "+example.FormatKey(), example, v.tree.GetTargetProperty(example, "value"))
	}
	if examples.Kind == syntax.Array {
		properties.RemoveProperty("examples")
	}
	return properties
}

// checkExamples calls reportMismatch for each example that does not match its schema.
func (v *validator) checkExamples(reportMismatch func(s exampleValue, cause string)) {
	for _, s := range v.examples {
		var data any
		text := syntax.AppendJSON(nil, s.data)
		steps := stepBudget(10_000 + 100*len(text))
		if v.ctx.Err() != nil || json.Unmarshal(text, &data) != nil || !steps.chargeValidation(s.schema, data, nil) {
			continue
		}
		var options []openapi3.SchemaValidationOption
		if slices.Contains(s.path, "requestBody") || slices.Contains(s.path, "requestBodies") {
			options = append(options, openapi3.VisitAsRequest())
		} else if slices.Contains(s.path, "responses") {
			options = append(options, openapi3.VisitAsResponse())
		}
		if err := s.schema.Value.VisitJSON(data, options...); err != nil {
			reportMismatch(s, formatSchemaError(err))
		}
	}
}

// stepBudget is the number of steps remaining for validating one example. kin-openapi tries every branch of every
// union, which is exponential for nested unions.
type stepBudget int

// chargeValidation subtracts the cost of validating data, and reports whether the budget covers it. applied contains
// the schemas that are already being applied to data.
func (b *stepBudget) chargeValidation(ref *openapi3.SchemaRef, data any, applied []*openapi3.Schema) bool {
	if ref == nil || ref.Value == nil || slices.Contains(applied, ref.Value) {
		return true
	}
	if *b -= stepBudget(1 + len(applied)); *b < 0 {
		return false
	}
	s := ref.Value
	applied = append(applied, s)
	for _, branch := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, openapi3.SchemaRefs{s.Not, s.If, s.Then, s.Else}) {
		b.chargeValidation(branch, data, applied)
	}
	properties, _ := data.(map[string]any)
	for name, property := range properties {
		b.chargeValidation(cmp.Or(s.Properties[name], s.AdditionalProperties.Schema), property, nil)
	}
	items, _ := data.([]any)
	for _, item := range items {
		b.chargeValidation(s.Items, item, nil)
	}
	return *b >= 0
}

// formatSchemaError returns the reason of a validation error without the serialized schema and value.
func formatSchemaError(err error) string {
	schemaErr, ok := errors.AsType[*openapi3.SchemaError](err)
	if !ok || schemaErr.Reason == "" {
		return err.Error()
	}
	if path := schemaErr.JSONPointer(); len(path) > 0 {
		return "at " + diagnostic.FormatPointer(path) + ", " + schemaErr.Reason
	}
	return schemaErr.Reason
}

// PropertyLocation identifies a property by the JSON Pointer of its object and its name.
type PropertyLocation struct{ Pointer, Name string }

// FindInvalidExamples returns the error message for each example and default in root that does not match its schema.
func FindInvalidExamples(ctx context.Context, tree Tree, root syntax.Value) map[PropertyLocation]string {
	messages := map[PropertyLocation]string{}
	v := newValidator(ctx, tree, root)
	v.runWithRecover(func() {
		v.diagnostics.RebuildTree(root, v.extractSchemas)
		v.checkExamples(func(s exampleValue, cause string) {
			if s.property.NodeType == oas.Example {
				s.path = append(s.path, "examples")
			}
			messages[PropertyLocation{diagnostic.FormatPointer(s.path), s.property.Key}] = cause
		})
	})
	return messages
}
