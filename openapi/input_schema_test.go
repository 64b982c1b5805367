package openapi_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestInputSchema(t *testing.T) {
	const schemas = "Base: {type: object, required: [id, a], properties: {id: {type: integer}, a: {}}}, " +
		"Stored: {required: [id], properties: {id: {type: integer, readOnly: true}}}, " +
		"Shut: {additionalProperties: false, properties: {a: {type: integer}}}, " +
		"Holder: {additionalProperties: false, properties: {h: {allOf: [{$ref: Shut}], properties: {b: {}}}}}, " +
		"Partial: {required: [a, n], properties: {a: {}}}, " +
		"Labels: {additionalProperties: {type: string}}, " +
		"Pet: {properties: {kind: {}}, discriminator: {propertyName: kind}}, " +
		"Tree: {type: object, properties: {n: {type: integer}, next: {$ref: Tree}}}"
	x := func(schema string) testSpec { return testSpec{body: "{properties: {x: " + schema + "}}"} }
	either := "{properties: {a: {}, b: {}}, anyOf: [{required: [a]}, {required: [b]}]}"
	for _, c := range []struct {
		name           string
		spec           testSpec
		valid, invalid string
	}{
		{"closed root", newParameterSpec("query", "required: true"), `{"p":1} {"p":1,"_jq":"."}`, `{} {"p":1,"q":1} {"p":1,"_jq":1}`},
		{"unspecified body is closed", testSpec{body: record}, `{"a":1}`, `{"c":1}`},
		{"open body", testSpec{body: "{properties: {a: {}}, additionalProperties: {type: integer}}"}, `{"a":"s","c":1}`, `{"c":"s"}`},
		{"patterns", testSpec{body: "{properties: {a: {}}, patternProperties: {'^x-': {type: integer}}}"}, `{"x-a":1}`, `{"x-a":"s"} {"y":1}`},
		{"optional body", newOptionalBodySpec("{required: [a], properties: {a: {}, b: {}}}"), `{} {"a":1} {"_jq":"."}`, `{"b":1}`},
		{"choice of properties", testSpec{body: either}, `{"a":1} {"b":1}`, `{}`},
		{"optional choice", newOptionalBodySpec(either), `{} {"b":1}`, `{"c":1}`},
		{"condition at the root", testSpec{body: "{properties: {a: {}, b: {}}, if: {required: [a]}, then: {required: [b]}}"}, `{} {"a":1,"b":1}`, `{"a":1}`},
		{"property in two parts", testSpec{body: "{allOf: [{properties: {a: {minimum: 1}}}, {properties: {a: {maximum: 2}}}]}"}, `{"a":2}`, `{"a":0} {"a":3}`},
		{"recursion", x("{$ref: Tree}"), `{"x":{"next":{"next":{"n":1}}}}`, `{"x":{"next":{"next":{"n":"s"}}}}`},
		{"nested readOnly", x("{$ref: Stored}"), `{"x":{}} {"x":{"id":1}}`, `{"x":{"id":"s"}}`},
		{"readOnly from a sibling", x("{allOf: [{$ref: Stored}, {required: [id]}]}"), `{"x":{}}`, `{"x":{"id":"s"}}`},
		{"readOnly added to a shared schema", x("{allOf: [{$ref: Base}, {properties: {id: {readOnly: true}}}]}"), `{"x":{"a":1}}`, `{"x":{}}`},
		{"readOnly in every branch", x("{required: [id], oneOf: [{$ref: Stored}, {required: [b], properties: {b: {}, id: {readOnly: true}}}]}"), `{"x":{}}`, `{"x":{"id":"s"}}`},
		{"closed class of a closed base", x("{allOf: [{$ref: Shut}], properties: {b: {}}, additionalProperties: false}"), `{"x":{"a":1,"b":1}}`, `{"x":{"c":1}} {"x":{"a":"s"}}`},
		{"closed beside allOf", x("{allOf: [{$ref: Tree}], additionalProperties: false}"), `{"x":{"n":1}}`, `{"x":{"c":1}}`},
		{"closed base used twice", testSpec{body: "{properties: {x: {$ref: Holder}, y: {$ref: Holder, properties: {c: {}}}}}"}, `{"x":{"h":{"b":1}},"y":{"h":{"b":1},"c":1}}`, `{"x":{"c":1}}`},
		{"closed branches exclude", x("{properties: {a: {}, b: {}}, anyOf: [{$ref: Shut}, {properties: {b: {}}, additionalProperties: false}]}"), `{"x":{"a":1}}`, `{"x":{"a":1,"b":1}}`},
		{"closed union", x("{additionalProperties: false, oneOf: [{$ref: Tree}, {required: [b], properties: {b: {}}}]}"), `{"x":{"n":1}}`, `{"x":{"c":1}} {"x":{"n":"s"}}`},
		{"closed union of unions", x("{additionalProperties: false, anyOf: [{$ref: Base}, {type: object, anyOf: [{$ref: Tree}, {$ref: Stored}]}]}"), `{"x":{"n":1}}`, `{"x":{"c":1}}`},
		{"closed base beside a union", x("{allOf: [{$ref: Shut}], anyOf: [{$ref: Tree}, {$ref: Base}]}"), `{"x":{"a":1,"n":1}}`, `{"x":{"c":1}} {"x":{"a":"s"}}`},
		{"first of two types", x("{allOf: [{type: string}, {type: 'null'}, {$ref: Tree}]}"), `{"x":"s"}`, `{"x":{}} {"x":1}`},
		{"property of two types", x("{allOf: [{properties: {n: {type: string}}}, {$ref: Tree}]}"), `{"x":{"n":"s","next":{"n":1}}}`, `{"x":{"n":1}} {"x":{"next":{"n":"s"}}}`},
		{"record and map", x("{allOf: [{$ref: Tree}, {$ref: Labels}], required: [l]}"), `{"x":{"n":1,"l":"s"}}`, `{"x":{"n":"s","l":"s"}} {"x":{"l":1}}`},
		{"two types in a condition", x("{not: {allOf: [{type: string}, {type: integer}]}}"), `{"x":"s"} {"x":1}`, ``},
		{"keys that are numbers", x("{propertyNames: {type: integer, enum: [1]}, additionalProperties: {type: boolean}}"), `{"x":{"1":true}}`, `{"x":{"1":1}}`},
		{"keys that are text", x("{propertyNames: {enum: [a]}}"), `{"x":{"a":1}}`, `{"x":{"b":1}}`},
		{"base type takes a subtype's properties", testSpec{body: "{$ref: Pet}"}, `{"kind":"Cat","lives":9}`, ``},
		{"subtype is closed", testSpec{body: "{allOf: [{$ref: Pet}], properties: {lives: {}}}"}, `{"kind":"Cat","lives":9}`, `{"life":9}`},
		{"dangling required name", testSpec{body: "{required: [a, gone], properties: {a: {}}}"}, `{"a":1} {"a":1,"gone":1}`, `{"gone":1}`},
		{"nested dangling required name", x("{$ref: Partial}"), `{"x":{"a":1}}`, `{"x":{}}`},
		{"required name declared by a sibling", x("{allOf: [{$ref: Partial}, {$ref: Tree}]}"), `{"x":{"a":1,"n":1}}`, `{"x":{"a":1}}`},
		{"required name declared by the parent", x("{properties: {n: {}}, anyOf: [{$ref: Partial}, {$ref: Base}]}"), `{"x":{"a":1,"n":1}}`, `{"x":{"a":1}}`},
		{"required key of a free-form object", x("{type: object, required: [k]}"), `{"x":{"k":1}}`, `{"x":{}}`},
		{"integer format", x("{format: int32}"), `{"x":1} {"x":null}`, `{"x":"1"}`},
		{"inferred type", x("{properties: {a: {}}}"), `{"x":{}} {"x":null}`, `{"x":"{}"}`},
		{"no inference in a condition", x("{not: {required: [a], properties: {a: {properties: {b: {}}}}}, type: object}"), `{"x":{}}`, `{"x":{"a":1}}`},
		{"tuple", x("{prefixItems: [{type: integer}], items: false}"), `{"x":[1]}`, `{"x":["s"]} {"x":[1,2]}`},
		{"names like keywords", x("{properties: {description: {type: integer}, $ref: {type: integer}}}"), `{"x":{"description":1}}`, `{"x":{"description":"s"}} {"x":{"$ref":"s"}}`},
		{"XML is text", newBodySpec("text/xml", record), `{"body":"<a/>"}`, `{"body":{"a":1}} {"body":null}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.spec.schemas = schemas
			text := c.spec.loadOperation(t, &openapi.Options{Local: []openapi.LocalArgument{{Name: "_jq", Schema: []byte(`{"type":"string"}`)}}}).InputSchema()
			schema := compileSchema(t, text)
			for valid, array := range map[bool]string{true: c.valid, false: c.invalid} {
				for arguments := range strings.FieldsSeq(array) {
					value, _ := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
					if err := schema.Validate(value); (err == nil) != valid {
						t.Errorf("%s: actual %v from %s", arguments, err, text)
					}
				}
			}
		})
	}
}

func compileSchema(t *testing.T, text []byte) *jsonschema.Schema {
	t.Helper()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("tool.json", doc); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("tool.json")
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return schema
}

func TestMinPropertiesExcludesFixedProperties(t *testing.T) {
	patch := testSpec{route: "PATCH /t/{id}", parameters: "{name: id, in: path, schema: {}}", body: "{minProperties: 2, properties: {a: {}, b: {}}}"}
	for fixed, expected := range map[string]string{"": `"minProperties":3`, "id": `"minProperties":2`, "a": `"minProperties":2`} {
		options := &openapi.Options{}
		if fixed != "" {
			options.Set = map[string]string{fixed: "x"}
		}
		if actual := string(patch.loadOperation(t, options).InputSchema()); !strings.Contains(actual, expected) {
			t.Errorf("with %q fixed: actual %s, expected %s", fixed, actual, expected)
		}
	}
}

func TestInputSchemaGuidesRepair(t *testing.T) {
	pets := testSpec{
		body:    "{oneOf: [{$ref: A}, {$ref: B}], discriminator: {propertyName: kind, mapping: {first: '#/components/schemas/A'}}}",
		schemas: "A: {type: object, properties: {n: {type: integer}}}, B: {type: object, properties: {n: {type: boolean}}}",
	}
	stored := testSpec{
		body:    "{properties: {id: {readOnly: true}}, " + pets.body[1:],
		schemas: "A: {required: [id], properties: {n: {type: integer}}}, B: {required: [id], properties: {n: {type: boolean}}}",
	}
	remove := testSpec{route: "DELETE /t", parameters: "{name: n, in: query, schema: {type: integer}}, {name: ids, in: query, schema: {type: [array, 'null'], items: {type: integer}}}"}
	optional := newOptionalBodySpec("{required: [a, b], properties: {a: {type: integer}, b: {}, c: {type: integer}}}")
	open := newOptionalBodySpec("{required: [a], properties: {a: {}}, additionalProperties: true}")
	open.parameters = "{name: q, in: query, schema: {}}"
	upload := testSpec{content: "multipart/form-data: {schema: {properties: {f: {type: string, format: binary, maxLength: 5}}}}"}
	for _, c := range []callCase{
		{spec: pets, arguments: `{"body":{"kind":"first","n":"1"}}`, expected: `{"body":{"kind":"first","n":1}}`},
		{spec: pets, arguments: `{"body":{"kind":"B","n":"1"}}`, expected: `{"body":{"kind":"B","n":true}}`},
		{spec: stored, arguments: `{"body":{"kind":"first","n":"1"}}`, expected: `{"body":{"kind":"first","n":1}}`},
		{spec: stored, arguments: `{"body":{"kind":"B","n":"1"}}`, expected: `{"body":{"kind":"B","n":true}}`},
		{spec: remove, arguments: `{"n":"5","ids":"[\"1\"]"}`, expected: `{"n":5,"ids":[1]}`},
		{spec: remove, arguments: `{"n":null,"ids":"None"}`, expected: `{"ids":null}`},
		{spec: remove, arguments: `{"n":"x","ids":[1.5]}`, expected: `n ids[0]`},
		{spec: remove.withRoute("GET /t"), arguments: `{"n":""}`, expected: `{}`},
		{spec: optional, arguments: `{"a":"1","b":2}`, expected: `{"a":1,"b":2}`},
		{spec: optional, arguments: `{"c":null}`, expected: `{}`},
		{spec: optional, arguments: `{"c":1}`, expected: `a b`},
		{spec: open, arguments: `{"q":1}`, expected: `{"q":1}`},
		{spec: open, arguments: `{"extra":1}`, expected: `a`},
		{spec: upload, arguments: `{"f":"data:;base64,YQ=="}`, expected: `{"f":"data:;base64,YQ=="}`},
	} {
		schema, err := coerce.Compile(c.spec.loadOperation(t, nil).InputSchema(), &coerce.Options{Omission: coerce.OmitNullAndEmpty})
		if err != nil {
			t.Fatal(err)
		}
		result, err := schema.RepairArguments([]byte(c.arguments))
		actual := string(result.JSON)
		if rejection, ok := errors.AsType[*coerce.Error](err); ok {
			var paths []string
			for _, cause := range rejection.Problems {
				paths = append(paths, cause.Path)
			}
			actual = strings.Join(paths, " ")
		}
		if actual != c.expected {
			t.Errorf("%s: actual %s (%v), expected %s", c.arguments, actual, err, c.expected)
		}
	}
}
