package profile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// maxRelaxedDepth bounds the work on a wrapped server's schema, since each level parses the levels below it again.
const maxRelaxedDepth = 32

// getPositionPattern matches what depends on the position of a subschema: a header binding, or a pointer below a
// definition or into the root's other keywords.
var getPositionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"x-mcp-header"|"\$ref"\s*:\s*"#/([^"/]*/[^"/]*/|properties|additionalProperties|(any|one|all)Of)`)
})

// relaxSchema returns a schema that also accepts values which the gateway can repair. Each property and item becomes an
// anyOf of its own schema and other types, and its description names the real type. Constraints move into descriptions,
// because validators enforce some wrongly, such as multipleOf 0.01 on 19.99.
func relaxSchema(schema []byte) []byte {
	// The substring searches are much faster than the pattern.
	if (bytes.Contains(schema, []byte(`"$ref"`)) || bytes.Contains(schema, []byte(`"x-mcp-header"`))) && getPositionPattern().Match(schema) {
		return schema
	}
	return relaxSubschema(rawjson.ParseObject(schema), false, 0).EncodeJSON()
}

func relaxSubschema(schema rawjson.Object, isChild bool, depth int) rawjson.Object {
	if depth > maxRelaxedDepth {
		return schema
	}
	types, itemTypes := listTypes(schema), listTypes(rawjson.ParseObject(schema.GetValue("items")))
	schema, phrases := extractKeywords(schema, constraintKeywords)
	schema = mapSubschemas(removeExclusions(schema), func(subschema rawjson.Object, isChild bool) rawjson.Object {
		return relaxSubschema(subschema, isChild, depth+1)
	})
	if !isChild || types == nil && schema.GetValue("$ref") == nil && schema.GetValue("anyOf") == nil && !hasFixedValues(schema) {
		return withDescription(schema, getDescription(schema), phrases)
	}
	if types != nil {
		phrases = slices.Insert(phrases, 0, "type: "+strings.Join(types, " or "))
	}
	annotationKeywords := []string{"title", "description", "default", "deprecated"}
	union := schema.SelectProperties(annotationKeywords...)
	branches := listBranches(schema.WithoutProperties(annotationKeywords...))
	for _, name := range listRepairableTypes(types, itemTypes) {
		branch := []byte(`{"type":"` + name + `"}`)
		if !slices.ContainsFunc(branches, func(other []byte) bool { return bytes.Equal(other, branch) }) {
			branches = append(branches, branch)
		}
	}
	return withDescription(union, getDescription(union), phrases).WithProperty("anyOf", rawjson.EncodeArray(branches...))
}

// removeExclusions allows undeclared properties, which may be misspelled names, and values that match several
// branches, as relaxed branches overlap.
func removeExclusions(schema rawjson.Object) rawjson.Object {
	if string(schema.GetValue("additionalProperties")) == "false" {
		schema = schema.WithoutProperties("additionalProperties")
	}
	if branches := schema.GetValue("oneOf"); branches != nil {
		schema = schema.WithoutProperties("oneOf").WithDefault("anyOf", branches)
	}
	return schema
}

func hasFixedValues(schema rawjson.Object) bool {
	return schema.GetValue("enum") != nil || schema.GetValue("const") != nil
}

// listBranches returns the branches of a schema that is only an anyOf, and otherwise the schema itself.
func listBranches(schema rawjson.Object) (branches [][]byte) {
	if len(schema) != 1 || !schema[0].HasName("anyOf") {
		return [][]byte{schema.EncodeJSON()}
	}
	for branch := range rawjson.IterateItems(schema[0].Value) {
		branches = append(branches, branch)
	}
	return branches
}

// listTypes returns the types that schema or all of its branches declare, or nil.
func listTypes(schema rawjson.Object) (types []string) {
	declared := schema.GetValue("type")
	if declared.Kind() == '"' {
		return []string{rawjson.DecodeString(declared)}
	}
	for name := range rawjson.IterateItems(declared) {
		types = append(types, rawjson.DecodeString(name))
	}
	if types != nil {
		return types
	}
	for branch := range rawjson.IterateItems(schema.GetValue("anyOf")) {
		name := rawjson.DecodeString(rawjson.LookupPath(branch, "type"))
		if name == "" {
			return nil
		}
		if !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	return types
}

// listRepairableTypes returns the types of values that a repair can convert to one of types. It may repeat a name.
func listRepairableTypes(types, itemTypes []string) []string {
	repairable := []string{"string"}
	if slices.Contains(types, "string") || slices.Contains(types, "boolean") {
		repairable = append(repairable, "number")
	}
	// One item stands for an array. An array branch would need items, which model APIs require.
	repairable = append(repairable, slices.DeleteFunc(itemTypes, func(name string) bool { return name == "array" })...)
	return append(repairable, "null")
}
