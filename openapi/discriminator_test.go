package openapi_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const shapeSchemas = "Shape: {type: object, properties: {kind: {type: string}}, discriminator: {propertyName: kind, mapping: {round: Circle}}}, " +
	"Circle: {allOf: [{$ref: Shape}, {properties: {radius: {type: integer}, fill: {type: boolean}}}]}, " +
	"Group: {allOf: [{$ref: Shape}], properties: {fill: {type: integer}, first: {$ref: Shape}}}, " +
	"Alias: {allOf: [{$ref: Shape}], x-ms-discriminator-value: other}, " +
	"A: {properties: {kind: {const: a}}}, B: {properties: {kind: {type: string}}}, C: {properties: {kind: {type: string}}}"

func TestSubtypesAreAdvertised(t *testing.T) {
	const properties = `"properties":{"kind":{"type":"string","description":"Selects the subtype: round, Group, other."},` +
		`"radius":{"type":"integer","description":"Only if kind is round."},` +
		`"fill":{"description":"Only if kind is round, Group.","anyOf":[{"type":"integer"},{"type":"boolean"}]},`
	assertPlainProperty(t, shapeSchemas, "{$ref: Alias}", `{"type":"object","properties":{"kind":{"type":"string"}}}`)
	for _, body := range []string{"{$ref: Shape}", "{properties: {x: {$ref: Shape}}}"} {
		if plain, _ := (testSpec{body: body, schemas: shapeSchemas}).loadOperation(t, nil).PlainSchema(); !strings.Contains(string(plain), properties) {
			t.Errorf("%s: actual %s, expected %s", body, plain, properties)
		}
	}
}

func TestBranchTagsAreAdvertised(t *testing.T) {
	formatBranch := func(tag string) string {
		return `{"type":"object","properties":{"kind":{"type":"string",` + tag + `}},"required":["kind"]}`
	}
	assertPlainProperty(t, shapeSchemas, "{oneOf: [{$ref: A}, {$ref: B}, {$ref: C}], discriminator: {propertyName: kind, mapping: {b: B, bb: B}}}",
		`{"anyOf":[`+formatBranch(`"enum":["a"]`)+","+formatBranch(`"enum":["b","bb"]`)+","+formatBranch(`"description":"For this variant: C."`)+`]}`)
}

func TestSubtypePropertiesAreRepaired(t *testing.T) {
	spec := testSpec{parameters: "{name: radius, in: query, schema: {type: string}}", body: "{$ref: Shape}", schemas: shapeSchemas}
	schema, err := coerce.Compile(spec.loadOperation(t, nil).InputSchema(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for arguments, expected := range map[string]string{
		`{"kind":"round","fill":"1"}`:   `{"kind":"round","fill":true}`,
		`{"kind":"Group","fill":"1"}`:   `{"kind":"Group","fill":1}`,
		`{"kind":"unknown","fill":"1"}`: `{"kind":"unknown","fill":"1"}`,
		`{"kind":"round","radius":"2"}`: `{"kind":"round","radius":"2"}`, // the parameter
		`{"kind":"Group","first":{"kind":"Group","first":{"kind":"round","radius":"2"}}}`: `{"kind":"Group","first":{"kind":"Group","first":{"kind":"round","radius":2}}}`,
	} {
		if result, err := schema.RepairArguments([]byte(arguments)); err != nil || string(result.JSON) != expected {
			t.Errorf("%s: actual %s (%v), expected %s", arguments, result.JSON, err, expected)
		}
	}
	if _, err := schema.RepairArguments([]byte(`{"kind":"Group","fill":"red"}`)); err == nil {
		t.Error("an invalid property of a subtype was accepted")
	}
}

func TestSignatureShowsTags(t *testing.T) {
	for body, expected := range map[string]string{
		"{$ref: Shape}":                    `kind: "round" radius?: integer fill?: boolean`,
		"{properties: {x: {$ref: Shape}}}": `kind: "Group" fill?: integer`,
		"{oneOf: [{$ref: A}, {$ref: B}], discriminator: {propertyName: kind, mapping: {b: B}}}": `kind: "b"`,
	} {
		signature := requireSignature(t, testSpec{body: body, schemas: shapeSchemas}.loadOperation(t, nil), "")
		if !strings.Contains(strings.Join(strings.Fields(signature), " "), expected) {
			t.Errorf("%s: actual %s, expected %s", body, signature, expected)
		}
	}
}
