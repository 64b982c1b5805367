package downgrade

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// convertNullability replaces type arrays and null branches with a single type and nullable.
func (c *converter) convertNullability(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	if repair.IsNullSchema(v.WithChildren(keywords)) || slices.ContainsFunc(keywords, isNullUnion) {
		keywords = slices.DeleteFunc(keywords, func(keyword syntax.Value) bool { return !repair.IsAnnotation(keyword.Key) })
		return append(keywords, v.NewBool("nullable", true), v.NewArray("enum", v.NewScalar("", syntax.Null, "null")))
	}
	types, enum := repair.ListTypeNames(keywords), keywords.GetProperty("enum")
	typeAllows := slices.Contains(types, "null")
	enumAllows := slices.ContainsFunc(enum.ListItems(), syntax.IsNull)
	keywords, branchAllows := removeNullBranches(keywords)
	nullable := (typeAllows || enumAllows || branchAllows) && (typeAllows || len(types) == 0) && (enumAllows || !enum.IsPresent())

	keywords = convertTypes(keywords, slices.DeleteFunc(types, func(name string) bool { return name == "null" }))
	if branchAllows || nullable {
		keywords = c.mergeSingleBranch(v, keywords)
	}
	if !nullable && !keywords.HasKey("nullable") {
		return repair.Pass{}.RepairDefault(keywords) // a null default requires nullable
	}
	if !keywords.HasAnyKey("type", "enum", "allOf", "anyOf", "oneOf", "not") {
		return keywords
	}
	if enum := keywords.GetProperty("enum"); enum.IsPresent() && !slices.ContainsFunc(enum.ListItems(), syntax.IsNull) {
		keywords.SetProperty(enum.WithChildren(append(enum.ListItems(), v.NewScalar("", syntax.Null, "null"))))
	}
	keywords.SetProperty(v.NewBool("nullable", true))
	return keywords
}

func isNullUnion(keyword syntax.Value) bool {
	return repair.IsUnion(keyword) && len(slices.DeleteFunc(keyword.ListChildren(), repair.IsNullSchema)) == 0
}

func removeNullBranches(keywords syntax.ValueList) (_ syntax.ValueList, found bool) {
	for i, keyword := range keywords {
		if repair.IsUnion(keyword) && slices.ContainsFunc(keyword.ListChildren(), repair.IsNullSchema) {
			keywords[i], found = keyword.WithChildren(slices.DeleteFunc(keyword.ListChildren(), repair.IsNullSchema)), true
		}
	}
	return keywords, found
}

// convertTypes declares types, which excludes null. A keyword applies only to values of its own type, so it can stay
// outside the anyOf.
func convertTypes(keywords syntax.ValueList, types []string) syntax.ValueList {
	declared := keywords.RemoveProperty("type")
	switch {
	case !declared.IsPresent():
		return keywords
	case len(types) == 1:
		if types[0] == "array" {
			keywords.AddIfAbsent(declared.NewObject("items"))
		}
		return append(keywords, repair.NewTypeKeyword(declared, types))
	}
	var branches syntax.ValueList
	for _, name := range types {
		branch := syntax.ValueList{declared.NewString("type", name)}
		if name == "array" {
			branch = append(branch, syntax.SelectFirstPresent(keywords.RemoveProperty("items"), declared.NewObject("items")))
		}
		branches = append(branches, newFinalSchema(declared, branch...))
	}
	union := newSchemaArray(declared, "anyOf", branches)
	if keywords.HasKey("anyOf") {
		union = newSchemaArray(declared, "allOf", append(keywords.GetProperty("allOf").ListItems(), newFinalSchema(declared, union)))
	}
	keywords.SetProperty(union)
	return keywords
}

// mergeSingleBranch inlines a union that has one branch and only annotations as siblings.
func (c *converter) mergeSingleBranch(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	constraints := slices.DeleteFunc(slices.Clone(keywords), func(keyword syntax.Value) bool { return repair.IsAnnotation(keyword.Key) })
	if len(constraints) != 1 || !repair.IsUnion(constraints[0]) {
		return keywords
	}
	branches := constraints[0].ListChildren()
	if len(branches) != 1 {
		return keywords
	}
	keywords.RemoveProperty(constraints[0].Key)
	if branches[0].GetProperty("$ref").IsPresent() {
		return append(keywords, newSchemaArray(v, "allOf", branches))
	}
	keywords = keywords.MergeDefaults(branches[0].ListChildren())
	if !syntax.IsNull(keywords.GetProperty("default")) {
		keywords = repair.Pass{}.RepairDefault(keywords) // the default now has a sibling type
	}
	return c.mergeSingleBranch(v, c.convertAnnotations(keywords))
}
