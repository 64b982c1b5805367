package repair

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// canonicalizeType returns the JSON Schema type for name and the format that name implies, or "" if name is unknown.
func canonicalizeType(name string) (canonical, format string) {
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "string", "object", "integer", "array", "boolean", "number", "null":
		return name, ""
	case "str", "text":
		return "string", ""
	case "int", "long", "int32", "int64":
		return "integer", ""
	case "float", "double", "decimal":
		return "number", ""
	case "bool":
		return "boolean", ""
	case "list":
		return "array", ""
	case "dict", "map":
		return "object", ""
	case "file", "binary":
		return "string", "binary"
	case "datetime", "date-time":
		return "string", "date-time"
	case "date", "uuid":
		return "string", name
	default:
		return "", ""
	}
}

// ListTypeNames returns the type names of a schema after repairType.
func ListTypeNames(keywords syntax.ValueList) []string {
	return syntax.ListStrings(keywords.GetProperty("type"))
}

// NewTypeKeyword returns a type keyword: a string for one name, otherwise an array.
func NewTypeKeyword(position syntax.Value, names []string) syntax.Value {
	if len(names) == 1 {
		return position.NewString("type", names[0])
	}
	items := make(syntax.ValueList, len(names))
	for i, name := range names {
		items[i] = position.NewString("", name)
	}
	return position.NewArray("type", items...)
}

// repairType replaces the declared types with distinct JSON Schema type names.
func (p Pass) repairType(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	declared := keywords.GetProperty("type")
	if name, _ := canonicalizeType(declared.Scalar); !declared.IsPresent() || declared.EqualsString(name) && name != "" {
		return keywords
	}
	original := declared.ListItems()
	if declared.Kind != syntax.Array {
		original = syntax.ValueList{declared}
	}
	// Generators write type: null for any type. As the only keyword of a union branch, it is an unquoted "null".
	isUnset := syntax.IsNull(declared) && (v.Key != "" || len(keywords) > 1)
	var names []string
	for _, item := range original {
		name, format := canonicalizeType(item.Scalar)
		if name == "" || isUnset {
			p.Diagnostics.AddEntry(diagnostic.Repaired, declared, "type %s is unknown; any type is accepted", item.FormatBrief())
			names = nil
			break
		}
		if !item.EqualsString(name) && (item.Scalar != "file" || p.Spec.Version != oas.V20) {
			p.Diagnostics.AddEntry(diagnostic.Repaired, declared, "type %s is read as %q", item.FormatBrief(), name)
		}
		if format != "" {
			keywords.AddIfAbsent(item.NewString("format", format))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		keywords.RemoveProperty("type")
	} else {
		keywords.SetProperty(NewTypeKeyword(declared, names))
	}
	return keywords
}

// hasType reports whether v has one of types.
func hasType(v syntax.Value, types []string) bool {
	return slices.Contains(types, v.Kind.String()) ||
		v.Kind == syntax.Number && slices.Contains(types, "integer") && v.ToInteger().IsPresent()
}

// convertToType converts v to the first of types that can represent it, or returns a missing value.
func convertToType(v syntax.Value, types []string) syntax.Value {
	if hasType(v, types) {
		return v
	}
	for _, name := range types {
		var converted syntax.Value
		switch name {
		case "string":
			converted = v.ToString()
		case "integer":
			converted = v.ToInteger()
		case "number":
			converted = v.ToNumber()
		case "boolean":
			converted = v.ToBool()
		}
		if converted.IsPresent() {
			return converted
		}
	}
	return syntax.Value{}
}

// repairEnum makes the values of enum and const consistent with the declared type.
func (p Pass) repairEnum(keywords syntax.ValueList, nullable bool) syntax.ValueList {
	if !keywords.HasKey("type") || !keywords.HasAnyKey("enum", "const") {
		return keywords
	}
	if constant := keywords.GetProperty("const"); constant.IsPresent() && !hasType(constant, ListTypeNames(keywords)) {
		constant = p.reconcileWithType(&keywords, constant, syntax.ValueList{constant})[0]
		keywords.SetProperty(constant.WithKey("const"))
	}
	types, enum := ListTypeNames(keywords), keywords.GetProperty("enum")
	isMismatch := func(enumValue syntax.Value) bool {
		return !hasType(enumValue, types) && (!nullable || !syntax.IsNull(enumValue))
	}
	if len(types) == 0 || !enum.ContainsItem(isMismatch) {
		return keywords
	}
	enumValues := enum.ListItems()
	if items := keywords.GetProperty("items").ListProperties(); keywords.GetProperty("type").EqualsString("array") && !slices.ContainsFunc(enumValues, syntax.IsArray) {
		p.Diagnostics.AddEntry(diagnostic.Repaired, enum, "the enum of an array is read as that of its items")
		if !items.HasKey("$ref") {
			items.AddIfAbsent(enum)
		}
		keywords.RemoveProperty("enum")
		keywords.SetProperty(enum.NewObject("items", items...))
		return keywords
	}
	enumValues = p.reconcileWithType(&keywords, enum, enumValues)
	keywords.SetProperty(enum.WithChildren(enumValues))
	return keywords
}

// reconcileWithType converts the values of an enum or const to the declared type. If one cannot be converted, it
// removes the type keyword and returns the values unchanged.
func (p Pass) reconcileWithType(keywords *syntax.ValueList, keyword syntax.Value, enumValues syntax.ValueList) syntax.ValueList {
	types := ListTypeNames(*keywords)
	converted := slices.Clone(enumValues).MapInPlace(func(enumValue syntax.Value) syntax.Value {
		if syntax.IsNull(enumValue) {
			return enumValue
		}
		return convertToType(enumValue, types)
	})
	if len(converted) < len(enumValues) {
		p.Diagnostics.AddEntry(diagnostic.Repaired, keyword, "%s has a value that cannot be of the declared type, which is dropped", keyword.Key)
		keywords.RemoveProperty("type")
		return enumValues
	}
	if slices.ContainsFunc(enumValues, syntax.IsNull) && !slices.Contains(types, "null") {
		keywords.SetProperty(NewTypeKeyword(keywords.GetProperty("type"), append(types, "null")))
	}
	p.Diagnostics.AddEntry(diagnostic.Repaired, keyword, "%s has a value that is not of the declared type; the values are converted", keyword.Key)
	return converted.DeduplicateValues()
}

// RepairDefault converts or removes a default that is not of the declared type, since a model would send it.
func (p Pass) RepairDefault(keywords syntax.ValueList) syntax.ValueList {
	original := keywords.GetProperty("default")
	if !original.IsPresent() || !keywords.HasKey("type") {
		return keywords
	}
	switch converted := convertToType(original, ListTypeNames(keywords)); {
	case !converted.IsPresent():
		p.Diagnostics.AddEntry(diagnostic.Ignored, original, "the default, %s, is not of the declared type", original.FormatBrief())
		keywords.RemoveProperty("default")
	case converted.Kind != original.Kind:
		p.Diagnostics.AddEntry(diagnostic.Repaired, original, "the default, %s, is read as %s", original.FormatBrief(), converted.FormatBrief())
		keywords.SetProperty(converted)
	}
	return keywords
}
