package repair

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// repairSchema converts a schema of any OpenAPI version to JSON Schema 2020-12.
func (p Pass) repairSchema(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	keywords = p.repairSchemaReference(v, keywords)
	keywords = keywords.MapInPlace(p.repairKeyword)
	keywords = p.repairType(v, keywords)
	keywords = p.repairPattern(keywords)
	keywords = p.repairExclusiveBound(keywords, "exclusiveMinimum", "minimum")
	keywords = p.repairExclusiveBound(keywords, "exclusiveMaximum", "maximum")
	keywords = p.repairRequired(v, keywords)
	keywords = p.repairTuple(keywords)
	keywords = splitDependencies(keywords)
	keywords = p.repairExamples(keywords)
	if definitions := keywords.RemoveProperty("definitions"); definitions.Kind == syntax.Object {
		keywords.AddIfAbsent(definitions.WithKey("$defs"))
	}
	nullable := removeNullable(&keywords)
	keywords = p.repairEnum(keywords, nullable)
	if nullable {
		keywords = allowNull(v, keywords)
	}
	return p.RepairDefault(keywords)
}

// repairKeyword repairs the keywords that are independent of their siblings.
func (p Pass) repairKeyword(v syntax.Value) syntax.Value {
	switch v.Key {
	case "$id", "$schema", "$anchor", "$dynamicAnchor", "$vocabulary", "$recursiveRef", "$recursiveAnchor":
		return syntax.Value{} // references no longer depend on them
	case "collectionFormat":
		return syntax.Value{}
	case "allOf", "anyOf", "oneOf", "prefixItems", "enum":
		if v.Kind == syntax.Array && v.IsEmpty() {
			p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s is an empty array", v.FormatKey())
			return syntax.Value{}
		}
		if IsUnion(v) {
			return convertNullableBranches(v)
		}
	case "multipleOf":
		if n := v.ToNumber().Scalar; strings.HasPrefix(n, "-") || n != "" && strings.Trim(n, "0.") == "" {
			p.Diagnostics.AddEntry(diagnostic.Ignored, v, "multipleOf is %s, not a positive number", v.FormatBrief())
			return syntax.Value{}
		}
	}
	return v
}

// IsAnnotation reports whether keyword is an annotation or an extension, which rejects no value.
func IsAnnotation(keyword string) bool {
	switch keyword {
	case "title", "description", "default", "deprecated", "readOnly", "writeOnly", "example", "examples", "externalDocs", "xml", "$comment":
		return true
	}
	return strings.HasPrefix(keyword, "x-")
}

// repairExclusiveBound converts a boolean exclusive bound to a numeric one.
func (p Pass) repairExclusiveBound(keywords syntax.ValueList, exclusive, inclusive string) syntax.ValueList {
	flag := keywords.GetProperty(exclusive)
	if !flag.IsPresent() || flag.ToNumber().IsPresent() || !flag.ToBool().IsPresent() {
		return keywords
	}
	if p.Spec.Version >= oas.V31 {
		p.Diagnostics.AddEntry(diagnostic.Repaired, flag, "%s is a boolean, as before OpenAPI 3.1", flag.FormatKey())
	}
	keywords.RemoveProperty(exclusive)
	if i := keywords.FindIndex(inclusive); i >= 0 && flag.ToBool().IsTrue() {
		keywords[i].Key = exclusive
	}
	return keywords
}

// repairRequired builds the deduplicated required array, including properties that have required: true.
func (p Pass) repairRequired(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	declaredValue := keywords.GetProperty("required")
	names := declaredValue.ListItems()
	if declaredValue.Kind == syntax.String && !declaredValue.ToBool().IsPresent() {
		p.Diagnostics.AddEntry(diagnostic.Repaired, declaredValue, "required is %s; read as an array of one item", declaredValue.FormatBrief())
		names = syntax.ValueList{declaredValue}
	}
	properties := keywords.GetProperty("properties")
	for property := range properties.IterateChildren(syntax.Object) {
		if flag := property.GetProperty("required").ToBool(); flag.IsPresent() {
			p.Diagnostics.AddEntry(diagnostic.Repaired, flag, `property %s has "required" as a boolean; it belongs in the object's "required" array`, property.FormatKey())
			if flag.IsTrue() {
				names = append(names, flag.NewString("", property.Key))
			}
		} else if property.Key == "required" && property.Kind == syntax.Array {
			p.Diagnostics.AddEntry(diagnostic.Repaired, property, `the array "required" is inside "properties"; it belongs in the enclosing schema`)
			names = append(names, property.ListChildren()...)
			remaining := properties.ListChildren()
			remaining.RemoveProperty("required")
			keywords.SetProperty(properties.WithChildren(remaining))
		}
	}
	names, _ = names.MapInPlace(func(name syntax.Value) syntax.Value { return name.WithKey(name.ToString().Scalar).ToString() }).DeduplicateKeys()
	if len(names) == 0 {
		keywords.RemoveProperty("required")
	} else {
		keywords.SetProperty(syntax.SelectFirstPresent(declaredValue, v).NewArray("required", names...))
	}
	return keywords
}

// repairTuple converts an items array to prefixItems. An array of one schema is commonly intended as the schema of
// every item.
func (p Pass) repairTuple(keywords syntax.ValueList) syntax.ValueList {
	items, rest := keywords.GetProperty("items"), keywords.RemoveProperty("additionalItems")
	if items.Kind != syntax.Array {
		return keywords
	}
	schemas := items.ListChildren()
	if len(schemas) > 1 || len(schemas) == 1 && rest.IsPresent() {
		keywords.RemoveProperty("items")
		keywords.AddIfAbsent(items.WithKey("prefixItems"))
		keywords.AddIfAbsent(rest.WithKey("items"))
		return keywords
	}
	p.Diagnostics.AddEntry(diagnostic.Repaired, items, "items is an array; read as the schema of every item")
	keywords.SetProperty(append(schemas, items.NewObject(""))[0].WithKey("items"))
	return keywords
}

// splitDependencies converts dependencies to dependentRequired and dependentSchemas.
func splitDependencies(keywords syntax.ValueList) syntax.ValueList {
	old := keywords.RemoveProperty("dependencies")
	if old.Kind != syntax.Object {
		return keywords
	}
	if arrays := slices.DeleteFunc(old.ListChildren(), func(v syntax.Value) bool { return !syntax.IsArray(v) }); len(arrays) > 0 {
		keywords.AddIfAbsent(old.NewObject("dependentRequired", arrays...))
	}
	if schemas := slices.DeleteFunc(old.ListChildren(), syntax.IsArray); len(schemas) > 0 {
		keywords.AddIfAbsent(old.NewObject("dependentSchemas", schemas...))
	}
	return keywords
}

// repairExamples converts example, and an examples value of another type, to an examples array.
func (p Pass) repairExamples(keywords syntax.ValueList) syntax.ValueList {
	if examples := keywords.GetProperty("examples"); examples.IsPresent() && examples.Kind != syntax.Array {
		p.Diagnostics.AddEntry(diagnostic.Repaired, examples, "a schema's examples are %s; read as an array", examples.FormatBrief())
		list := examples.ListProperties().MapInPlace(func(example syntax.Value) syntax.Value {
			return syntax.SelectFirstPresent(example.GetProperty("value"), example)
		})
		if examples.Kind != syntax.Object {
			list = syntax.ValueList{examples}
		}
		keywords.SetProperty(examples.NewArray("examples", list...))
	}
	if i := keywords.FindIndex("example"); i >= 0 && !keywords.HasKey("examples") {
		keywords[i] = keywords[i].NewArray("examples", keywords[i])
	}
	return keywords
}
