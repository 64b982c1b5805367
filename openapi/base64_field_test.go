package openapi_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

func TestBase64FieldsTakeFileAndDataURLs(t *testing.T) {
	const unchanged = `"data:,a"`
	tests := []struct{ schema, value, expected string }{
		{`{type: string, format: byte}`, `"data:text/plain,hello"`, `"aGVsbG8="`},
		{`{type: string, format: byte}`, `"file:a.bin"`, `"+/8="`},
		{`{type: string, format: byte}`, `"DATA:text/plain,hello"`, `"aGVsbG8="`},
		{`{type: string, format: byte}`, `"File:a.bin"`, `"+/8="`},
		{`{type: string, format: byte}`, `"file:gone"`, `cannot be read`},
		{`{type: string, format: byte, description: A base64url string}`, `"file:a.bin"`, `"-_8="`},
		{`{type: [string, "null"], contentEncoding: base64}`, `"data:;base64,YQ"`, `"YQ=="`},
		{`{type: string, description: content must be Base64 encoded}`, unchanged, `"YQ=="`},
		{`{type: object, additionalProperties: {type: string, format: byte}}`, `{"a": "data:,a", "n": null, "b": "data:,b"}`, `{"a":"YQ==","n":null,"b":"Yg=="}`},
		{`{type: array, items: {type: object, properties: {c: {type: string, format: byte}, d: {type: string}}}}`, `[{"d":"data:,a","c":"data:,a"}]`, `[{"d":"data:,a","c":"YQ=="}]`},
		{`{type: array, description: base64 images, items: {type: string}}`, `["data:,a"]`, `["YQ=="]`},
		{`{type: string}`, unchanged, unchanged},
		{`{type: string, contentEncoding: base32}`, unchanged, unchanged},
		{`{type: string, description: A URL or base64 image data}`, unchanged, unchanged},
		{`{anyOf: [{type: string, format: byte}, {type: string, format: uri}]}`, unchanged, unchanged},
	}
	files := fstest.MapFS{"a.bin": {Data: []byte{0xfb, 0xff}}}
	for _, test := range tests {
		operation := newBodySpec("application/json", `{type: object, properties: {x: `+test.schema+`}}`).loadOperation(t, nil)
		if actual := formatRequest(t, operation, `{"x":`+test.value+`}`, files); !strings.Contains(actual, test.expected) {
			t.Errorf("%s with %s: got %s, expected %s", test.schema, test.value, actual, test.expected)
		}
	}
}

func TestBase64ConstraintsDoNotApplyToURLs(t *testing.T) {
	const constraints = `pattern: '^[A-Za-z0-9+/=]*$', minLength: 4, maxLength: 8`
	for _, field := range []string{
		`{type: string, format: byte, ` + constraints + `}`,
		`{allOf: [{$ref: Text}, {description: The base64 content}]}`,
		`{anyOf: [{type: string, contentEncoding: base64, ` + constraints + `}, {type: "null"}]}`,
	} {
		operation := testSpec{body: `{properties: {x: ` + field + `, y: {$ref: Text}}}`, schemas: `Text: {type: string, ` + constraints + `}`}.loadOperation(t, nil)
		validator, err := coerce.Compile(operation.InputSchema(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for arguments, isValid := range map[string]bool{
			`{"x":"file:reports/a.bin"}`: true, `{"x":"data:,a"}`: true, `{"x":"YQ=="}`: true,
			`{"x":"File:reports/a.bin"}`: true, `{"x":"DATA:,a"}`: true,
			`{"x":"a b c"}`: false, `{"x":"YWFhYWFhYWFh"}`: false, `{"x":{"a":1,"b":2}}`: false, `{"y":"data:,a"}`: false,
		} {
			if _, err := validator.RepairArguments([]byte(arguments)); (err == nil) != isValid {
				t.Errorf("%s with %s: got error %v, expected valid=%t", field, arguments, err, isValid)
			}
		}
	}
}

func TestBase64FieldsAdvertiseURLs(t *testing.T) {
	const field = `{type: string, description: Must be base64, pattern: '^[a-z]+$', maxLength: 8}`
	operation := testSpec{
		body:      `{properties: {x: ` + field + `}}`,
		operation: `responses: {"200": {description: ok, content: {application/json: {schema: {properties: {y: ` + field + `}}}}}}`,
	}.loadOperation(t, nil)
	const expected = `"x":{"type":"string","description":"Must be base64. Or send \"data:,TEXT\" (with % as %25) or \"file:PATH\" to have it encoded. At most 8 characters."}`
	if actual, _ := operation.PlainSchema(); !strings.Contains(string(actual), expected) {
		t.Errorf("got %s, expected it to contain %s", actual, expected)
	}
	if signature, err := operation.FormatSignature("", 4000); err != nil || strings.Count(signature, schema.Base64Note) != 1 ||
		!strings.Contains(signature, "Must be base64. Or send") {
		t.Errorf("got %s (%v), expected the note on the argument only", signature, err)
	}
}
