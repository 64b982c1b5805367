package repair

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// removeNullable removes the nullable keyword and returns its value. OpenAPI 3.0 ignores the siblings of a $ref, so
// it also accepts the form allOf: [$ref, {nullable: true}].
func removeNullable(keywords *syntax.ValueList) bool {
	nullable := syntax.SelectFirstPresent(keywords.RemoveProperty("nullable"), keywords.RemoveProperty("x-nullable")).ToBool().IsTrue()
	allOf := keywords.GetProperty("allOf")
	if allOf.ContainsItem(isNullableMarker) {
		keywords.SetProperty(allOf.WithChildren(allOf.ListItems().MapInPlace(func(item syntax.Value) syntax.Value {
			if !isNullableMarker(item) {
				return item
			}
			annotations := item.ListChildren()
			annotations.RemoveProperty("nullable")
			return item.WithChildren(annotations)
		})))
		return true
	}
	return nullable
}

// convertNullableBranches replaces each bare {nullable: true} branch of union with a null schema. Generators write it for an
// optional $ref; read literally, it would allow any value.
func convertNullableBranches(union syntax.Value) syntax.Value {
	if union.CountItems() < 2 || !union.ContainsItem(isNullableMarker) {
		return union
	}
	return union.WithChildren(union.ListItems().MapInPlace(func(branch syntax.Value) syntax.Value {
		if !isNullableMarker(branch) {
			return branch
		}
		return branch.WithChildren(syntax.ValueList{branch.NewString("type", "null")})
	}))
}

// isNullableMarker reports whether schema has nullable: true and otherwise only annotations.
func isNullableMarker(schema syntax.Value) bool {
	return schema.GetProperty("nullable").ToBool().IsTrue() &&
		!slices.ContainsFunc(schema.ListChildren(), func(v syntax.Value) bool { return v.Key != "nullable" && !IsAnnotation(v.Key) })
}

// allowNull adds null to every keyword of a nullable schema that would reject it.
func allowNull(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	null := v.NewObject("", v.NewString("type", "null"))
	if keywords.HasAnyKey("$ref", "allOf", "not", "const", "if") || keywords.HasKey("anyOf") && keywords.HasKey("oneOf") {
		var outer, inner syntax.ValueList
		for _, keyword := range keywords {
			if IsAnnotation(keyword.Key) {
				outer = append(outer, keyword)
			} else {
				inner = append(inner, keyword)
			}
		}
		return append(syntax.ValueList{v.NewArray("anyOf", v.NewObject("", inner...), null)}, outer...)
	}
	for i, keyword := range keywords {
		switch {
		case keyword.Key == "type":
			if types := syntax.ListStrings(keyword); !slices.Contains(types, "null") {
				keywords[i] = NewTypeKeyword(keyword, append(types, "null"))
			}
		case keyword.Kind != syntax.Array:
		case keyword.Key == "enum":
			if items := keyword.ListChildren(); !slices.ContainsFunc(items, syntax.IsNull) {
				keywords[i] = keyword.WithChildren(append(items, v.NewScalar("", syntax.Null, "null")))
			}
		case IsUnion(keyword):
			if branches := keyword.ListChildren(); !slices.ContainsFunc(branches, IsNullSchema) {
				keywords[i] = keyword.WithChildren(append(branches, null))
			}
		}
	}
	return keywords
}

// IsNullSchema reports whether schema accepts only null.
func IsNullSchema(schema syntax.Value) bool {
	items := schema.GetProperty("enum").ListItems()
	return schema.GetProperty("type").EqualsString("null") || syntax.IsNull(schema.GetProperty("const")) || len(items) == 1 && syntax.IsNull(items[0])
}

// IsUnion reports whether keyword is anyOf or oneOf.
func IsUnion(keyword syntax.Value) bool { return keyword.Key == "anyOf" || keyword.Key == "oneOf" }
