package openapi_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// assertPlainProperty checks the advertised form of a body property with the given schema.
func assertPlainProperty(t *testing.T, schemas, schema, expected string) {
	t.Helper()
	o := testSpec{body: "{properties: {x: " + schema + "}}", schemas: schemas}.loadOperation(t, nil)
	if actual, _ := o.PlainSchema(); string(actual) != `{"type":"object","properties":{"x":`+expected+`}}` {
		t.Errorf("%s:\n  actual %s\nexpected %s", schema, actual, expected)
	}
	if violations := listClientViolations(o); violations != nil {
		t.Errorf("%s: %q", schema, violations)
	}
}

func TestRejectedKeywordsAreDescribed(t *testing.T) {
	for schema, expected := range map[string]string{
		"{type: integer, minimum: -9223372036854775808, maximum: 9223372036854775807}":    `{"type":"integer"}`,
		"{type: number, maximum: 1.7976931348623157e308}":                                 `{"type":"number"}`,
		"{type: integer, maximum: 9007199254740992}":                                      `{"type":"integer","maximum":9007199254740992}`,
		"{type: integer, maximum: 9007199254740993, description: Size}":                   `{"type":"integer","description":"Size. At most 9007199254740993."}`,
		"{type: array, default: [9223372036854775807]}":                                   `{"type":"array","description":"Default: [9223372036854775807].","items":{}}`,
		"{type: string, maxLength: 10000}":                                                `{"type":"string","description":"At most 10000 characters."}`,
		"{enum: [a, ''], default: ''}":                                                    `{"type":"string","enum":["a"],"description":"May be \"\"."}`,
		"{const: ''}":                                                                     `{"type":"string","description":"Must be \"\"."}`,
		`{type: string, pattern: '^[\p{L}\P{N}]\\p{2}$'}`:                                 `{"type":"string","description":"Must match /^[[:L:][:^N:]]\\\\p{2}$/."}`,
		"{format: int32, pattern: '^-?[0-9]+$'}":                                          `{"type":"integer","format":"int32"}`,
		"{type: string, format: int64}":                                                   `{"type":"string","format":"int64"}`,
		"{type: string, contentMediaType: application/json, contentSchema: {$ref: Text}}": `{"type":"string","description":"JSON text with the schema {\"type\":\"object\",\"properties\":{\"inner\":{\"type\":\"string\"}}}."}`,
	} {
		assertPlainProperty(t, "Text: {properties: {inner: {type: string, contentSchema: {$ref: Text}}}}", schema, expected)
	}
}

func TestBranchesAreComplete(t *testing.T) {
	for schema, expected := range map[string]string{
		"{type: string, maxLength: 9, default: a, anyOf: [{format: uuid}, {format: email}]}":          `{"default":"a","anyOf":[{"type":"string","format":"uuid","maxLength":9},{"type":"string","format":"email","maxLength":9}]}`,
		"{type: array, items: {type: string}, anyOf: [{maxItems: 1}, {minItems: 3}]}":                 `{"anyOf":[{"type":"array","maxItems":1,"items":{"type":"string"}},{"type":"array","minItems":3,"items":{"type":"string"}}]}`,
		"{properties: {a: {}, b: {}}, oneOf: [{required: [a]}, {required: [b]}]}":                     `{"type":"object","description":"Give a, or b.","properties":{"a":{},"b":{}}}`,
		"{required: [a], properties: {a: {}}, oneOf: [{properties: {b: {}}}, {properties: {c: {}}}]}": `{"anyOf":[{"type":"object","properties":{"a":{},"b":{}},"required":["a"]},{"type":"object","properties":{"a":{},"c":{}},"required":["a"]}]}`,
	} {
		assertPlainProperty(t, "", schema, expected)
	}
}

func TestOnlyPortablePatternsAreAdvertised(t *testing.T) {
	for isPortable, patterns := range map[bool]string{
		true: `^$ ^[a-z0-9_-]+$ ^(?:a|b){1,2}?$ ^\d{4}\.\x41\u00e9\b$ ^[\w\-.]*$ ^[^\]/-]{2,}$ ^a\\$ ^[à-é]$`,
		false: `a ^a a$ ^a\$ ^a|b$ ^(?!a)b$ ^(?i)a$ ^(?P<n>a)$ ^(a)\1$ ^a\-b$ ^\_$ ^[\w-.]$ ^[a-\d]$ ^[z-a]$ ^[[:alpha:]]$ ^a{$ ^a}$ ^a{,2}$ ` +
			`^a{2,1}$ ^a++$ ^*$ ^(a$ ^a)($ ^[a$ ^\x{41}$ ^\ud800$ ^\pL$`,
	} {
		for pattern := range strings.FieldsSeq(patterns) {
			plain, _ := testSpec{body: "{properties: {x: {type: string, pattern: '" + pattern + "'}}}"}.loadOperation(t, nil).PlainSchema()
			var root portableSchema
			if err := json.Unmarshal(plain, &root); err != nil {
				t.Fatal(err)
			}
			if x := root.Properties["x"]; (x.Pattern == pattern) != isPortable || strings.Contains(x.Description, pattern) == isPortable {
				t.Errorf("%s: portable %t, actual %s", pattern, isPortable, plain)
			}
		}
	}
}
