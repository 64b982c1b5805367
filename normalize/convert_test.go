package normalize_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSchemasTo30(t *testing.T) {
	const refA = `{'$ref':'#/components/schemas/A'}`
	tests := []struct{ schema, expected, loss string }{
		{`{type: [string, "null"], enum: [a, null]}`, `{'type':'string','nullable':true,'enum':['a',null]}`, ""},
		{`{type: [string, "null"], enum: [a]}`, `{'type':'string','enum':['a']}`, ""},
		{`{type: [string, array], minLength: 1}`, `{'minLength':1,'anyOf':[{'type':'string'},{'type':'array','items':{}}]}`, ""},
		{`{type: "null"}`, `{'nullable':true,'enum':[null]}`, ""},
		{`{anyOf: [{type: integer}, {type: "null"}], title: t, default: null}`, `{'title':'t','type':'integer','nullable':true,'default':null}`, ""},
		{`{anyOf: [{$ref: '#/components/schemas/A'}, {type: "null"}]}`, `{'nullable':true,'allOf':[` + refA + `]}`, ""},
		{`{oneOf: [{type: integer}, {type: string}, {type: "null"}]}`, `{'nullable':true,'oneOf':[{'type':'integer'},{'type':'string'}]}`, ""},
		{`{$ref: '#/components/schemas/A', description: d}`, `{'description':'d','allOf':[` + refA + `]}`, ""},
		{`{const: 9007199254740993}`, `{'enum':[9007199254740993]}`, ""},
		{`{examples: [1, 2]}`, `{'example':1}`, "only one"},
		{`{type: integer, examples: [lots]}`, `{'type':'integer'}`, "its schema rejects it"},
		{`{exclusiveMinimum: 0, maximum: 3, exclusiveMaximum: 9}`, `{'minimum':0,'exclusiveMinimum':true,'maximum':3}`, ""},
		{`{type: string, contentMediaType: application/octet-stream}`, `{'type':'string','format':'binary'}`, ""},
		{`{type: string, contentEncoding: base64}`, `{'type':'string','format':'byte'}`, ""},
		{`{prefixItems: [{type: number}, {type: number}], items: false}`, `{'maxItems':2,'items':{'type':'number'}}`, ""},
		{`{prefixItems: [{type: number}, {type: string}], maxItems: 2}`, `{'maxItems':2,'items':{'anyOf':[{'type':'number'},{'type':'string'}]}}`, "position"},
		{`{prefixItems: [{type: number}]}`, `{'items':{}}`, "position"},
		{`{patternProperties: {^a: {type: string}}, additionalProperties: false}`, `{'additionalProperties':{'type':'string'}}`, "patternProperties"},
		{`{unevaluatedProperties: false}`, `{'additionalProperties':false}`, ""},
		{`{if: {required: [a]}, then: {required: [b]}}`, `{}`, `:2: lost: "if"`},
		{`{not: {contains: {const: 1}}}`, `{}`, `"not" is removed`},
		{`{properties: {const: true, if: false}}`, `{'properties':{'const':{},'if':{'not':{}}}}`, ""},
		{`{unit: kg}`, `{'x-unit':'kg'}`, "x-unit"},
	}
	for _, test := range tests {
		t.Run(test.schema, func(t *testing.T) {
			doc := parseSpec(t, buildSpecWithSchema("3.1.0", test.schema))
			root, losses := doc.To30(t.Context())
			assertJSON(t, getByPointer(root, schemaS), test.expected)
			assertDiagnostic(t, losses, test.loss)
			if err := validateWithKinOpenAPI(t, assertIdempotent30(t, doc)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDocumentTo30(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.1.0", `security: [{tls: [], key: [admin]}], paths: {/a: {put: {requestBody: {content: {image/png: {}}}}}},
	  components: {securitySchemes: {tls: {type: mutualTLS}, key: {type: apiKey, in: header, name: K}}}`))
	root, losses := doc.To30(t.Context())
	assertJSON(t, root.Get("security"), `[{'key':[]}]`)
	assertJSON(t, getByPointer(root, "/paths/~1a/put"),
		`{'requestBody':{'content':{'image/png':{'schema':{'type':'string','format':'binary'}}}},'responses':{'default':{'description':''}}}`)
	assertDiagnostic(t, losses, "mutualTLS")
	if err := validateWithKinOpenAPI(t, assertIdempotent30(t, doc)); err != nil {
		t.Error(err)
	}
}

func TestTo31(t *testing.T) {
	const paths = `{'/a':{'query':{},'additionalOperations':{'COPY':{}},'get':{'parameters':[{'name':'q','in':'querystring','content':{'text/plain':{}}}]}}}`
	doc := parseSpec(t, buildSpec("3.2.0", "paths: "+paths))
	assertJSON(t, doc.Root().Get("paths"), paths)
	root, losses := doc.To31()
	assertJSON(t, root, `{'openapi':'3.1.0','info':{'title':'T','version':'1'},'paths':{'/a':{'get':{'parameters':[]}}}}`)
	if len(losses) != 3 {
		t.Errorf("losses = %v", losses)
	}
}

func TestValidateReportsEveryError(t *testing.T) {
	doc := parseSpec(t, `openapi: 3.0.3
info: {title: T, version: "1"}
paths:
  /a:
    get: {operationId: same, responses: {200: {description: ok}}}
  /b:
    get:
      operationId: same
      responses: {200: {description: ok}}
      security: [{gone: []}]
components:
  schemas:
    S:
      properties:
        a: {type: integer, example: lots}
        b: {type: string, pattern: "("}
        c: {$ref: "#/components/schemas/S"}
        d: {type: integer, minimum: 5, default: 1}
`)
	validationErrors := doc.Validate(t.Context())
	for _, expected := range []string{":8: invalid: operations", ":10: invalid", ":15: invalid: an example", ":16: invalid: error parsing regexp", ":18: invalid: the default"} {
		assertDiagnostic(t, validationErrors, expected)
	}
	if len(validationErrors) != 5 {
		t.Errorf("findings = %v", validationErrors)
	}
}

func TestValidateHandlesRecursiveSchemas(t *testing.T) {
	doc := parseSpec(t, buildSpecWithSchema("3.1.0", `{allOf: [{$ref: '#/components/schemas/S'}], examples: [1], pattern: "("}`))
	assertDiagnostic(t, doc.Validate(t.Context()), "regexp")
}

func TestValidateSkipsExponentialExamples(t *testing.T) {
	schemas := make([]string, 60)
	for i := range schemas {
		schemas[i] = fmt.Sprintf("S%d: {examples: [1], anyOf: [{$ref: '#/components/schemas/S%d'}, {$ref: '#/components/schemas/S%[2]d'}]}", i, i+1)
	}
	doc := parseSpec(t, buildSpec("3.1.0", "components: {schemas: {"+strings.Join(schemas, ",\n")+", S60: {type: string}}}"))
	assertDiagnostic(t, doc.Validate(t.Context()), ":61: invalid: an example")
}

// drawSchema generates a YAML schema, which may be invalid.
func drawSchema(t *rapid.T, depth int) string {
	members := rapid.SliceOfN(rapid.SampledFrom([]string{
		`type: string`, `type: [integer, "null"]`, `type: [string, array]`, `type: "null"`, `type: array`, `type: Bool`,
		`nullable: true`, `enum: [1, a]`, `enum: [a, null]`, `const: 1`, `const: null`, `default: null`, `default: "1"`,
		`example: 1`, `examples: [a, b]`, `minimum: 1`, `exclusiveMinimum: true`, `exclusiveMaximum: 4`, `title: t`,
		`required: true`, `required: [a]`, `readOnly: true`, `writeOnly: true`, `x-a: 1`, `contentEncoding: base64`,
		`$ref: '#/components/schemas/A'`, `$ref: '#/gone'`, `anyOf: [@, {type: "null"}]`, `oneOf: [@, @]`, `allOf: [@]`,
		`not: @`, `items: @`, `prefixItems: [@, true]`, `properties: {a: @}`, `additionalProperties: false`, `patternProperties: {a: @}`,
	}), 0, min(4, 2*depth)).Draw(t, "members")
	text := "{" + strings.Join(members, ", ") + "}"
	for strings.Contains(text, "@") {
		text = strings.Replace(text, "@", drawSchema(t, depth-1), 1)
	}
	return text
}

func TestGeneratedSchemaIsIdempotentAndValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t, 3)
		t.Log(schema)
		doc := parseSpec(t, buildSpecWithSchema(rapid.SampledFrom([]string{"3.0.3", "3.1.0"}).Draw(t, "version"), schema))
		assertIdempotent(t, doc)
		if err := validateWithKinOpenAPI(t, assertIdempotent30(t, doc)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestYAMLRoundTripsStrings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := []string{"a", " ", "\\n", "\\t", "\\r", "#", ": ", "-", "1", "e", ".", "NO", "null", "'", `\"`, "é", "😀", "\\u0000", "\\u2028", "<<", "*", "|"}
		text := `"` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(chunks), 0, 6).Draw(t, "text"), "") + `"`
		doc := parseSpec(t, `{"openapi":"3.1.0","components":{"schemas":{"S":{"const":{`+text+`:[`+text+`,1.50,{},[]]},"title":`+text+`},"T":{}}}}`)
		var out bytes.Buffer
		if err := doc.Root().WriteYAML(&out); err != nil {
			t.Fatal(err)
		}
		assertSameBytes(t, "writing YAML", doc.Root().AppendJSON(nil), parseSpec(t, out.String()).Root().AppendJSON(nil))
	})
}
