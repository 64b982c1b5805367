package openapi_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const signatureBudget = 4000

func formatResponses(schema string) string {
	return `responses: {"200": {description: ok, content: {application/json: {schema: ` + schema + `}}}}`
}

func requireSignature(t *testing.T, o *openapi.Operation, path string) string {
	t.Helper()
	signature, err := o.FormatSignature(path, signatureBudget)
	if err != nil || len(signature) > signatureBudget {
		t.Fatalf("%s, path %q: %d bytes, error %v", o.Name, path, len(signature), err)
	}
	return signature
}

func TestSignature(t *testing.T) {
	o := testSpec{
		parameters: `{name: limit, in: query, description: Page size., schema: {type: [integer, "null"], format: int32, default: 20, maximum: 50}}`,
		body:       `{$ref: Pet}`,
		operation:  "summary: Add a pet, " + formatResponses(`{type: array, items: {$ref: Pet}}`),
		schemas: `Pet: {required: [id, kind], properties: {id: {type: integer, readOnly: true}, pin: {type: [string, "null"], writeOnly: true},
			kind: {enum: [cat, dog]}}}`,
	}.loadOperation(t, nil)
	const expected = `// POST /t
// Add a pet
declare const api: {t(args: {
 kind: "cat" | "dog"
 // Page size. @default 20 @maximum 50
 limit?: integer
 pin?: string | null
}): Promise<{
 id: integer
 kind: "cat" | "dog"
}[]>}
type integer = number
`
	if diff := cmp.Diff(expected, requireSignature(t, o, "")); diff != "" {
		t.Error(diff)
	}
}

func TestSignatureTypes(t *testing.T) {
	for schema, expected := range map[string]string{
		`{}`:             "x?: unknown\n",
		`{type: object}`: "x?: Record<string, unknown>\n",
		`{additionalProperties: {type: boolean}}`:                                  "x?: Record<string, boolean>\n",
		`{type: array, items: {type: [string, number]}}`:                           "x?: (string | number)[]\n",
		`{type: array, items: {type: string, format: uuid}}`:                       "x?: /* @format uuid */ string[]\n",
		`{enum: [9007199254740993, null]}`:                                         "x?: 9007199254740993 | null\n",
		`{oneOf: [{const: a, description: First}, {type: boolean}]}`:               `x?: /* First */ "a" | boolean`,
		`{properties: {a-b: {type: string}}, additionalProperties: {enum: [1]}}`:   "{\n  \"a-b\"?: string\n } & Record<string, 1>\n",
		`{properties: {a: {}, b: {}}, anyOf: [{required: [a]}, {required: [b]}]}`:  "} & ({\n  a: unknown\n } | {\n  b: unknown\n })\n",
		`{type: string, format: date, examples: ["2020-01-31"], deprecated: true}`: `// @deprecated @format date @example "2020-01-31"`,
		`{type: string, uniqueItems: true, minLength: 1}`:                          "// @minLength 1\n",
		`{type: array, items: {type: string, default: ""}}`:                        "x?: string[]\n",
		`{$ref: Tree}`:   "children?: unknown /* same as x */[]\n",
		`{$ref: Nested}`: "x?: unknown[][]",
		`{$ref: Value}`:  "x?: string | (unknown /* same as x */)[]\n",
	} {
		t.Run(schema, func(t *testing.T) {
			o := testSpec{body: "{properties: {x: " + schema + "}}", schemas: `Tree: {properties: {children: {items: {$ref: Tree}}}},
				Nested: {items: {$ref: Nested}}, Value: {oneOf: [{type: string}, {type: array, items: {$ref: Value}}]}`}.loadOperation(t, nil)
			assertContains(t, requireSignature(t, o, ""), expected)
		})
	}
}

func TestSignatureKeepsSpecTextInComments(t *testing.T) {
	const text = `"a */ b\nINJECTED\u2028INJECTED\rINJECTED"`
	o := testSpec{
		operation: "description: " + text,
		body:      `{properties: {x: {description: ` + text + `, type: string, format: ` + text + `}, y: {items: {type: string, format: ` + text + `}}}}`,
	}.loadOperation(t, nil)
	signature := requireSignature(t, o, "")
	code := regexp.MustCompile(`//[^\n\r\x{2028}]*|/\*.*?\*/`).ReplaceAllString(signature, "")
	if !strings.Contains(signature, "INJECTED") || strings.Contains(code, "INJECTED") {
		t.Errorf("expected the text only in comments:\n%s", signature)
	}
}

func TestSignatureOmitsFixedArguments(t *testing.T) {
	for _, body := range []string{`{$ref: Row}`, `{type: array, items: {$ref: Row}}`} {
		o := testSpec{body: body, schemas: `Row: {properties: {tenant: {type: string}, title: {type: string}}}`}.
			loadOperation(t, &openapi.Options{Set: map[string]string{"tenant": "a"}})
		if signature := requireSignature(t, o, ""); strings.Contains(signature, "tenant") || !strings.Contains(signature, "title") {
			t.Errorf("expected title without tenant:\n%s", signature)
		}
	}
}

func TestSignatureNamesDefaultContentType(t *testing.T) {
	o := testSpec{route: "PATCH /t", content: `application/merge-patch+json: {schema: {type: object}},
		application/strategic-merge-patch+json: {schema: {type: object}}`}.loadOperation(t, nil)
	assertContains(t, requireSignature(t, o, ""), "Default: application/strategic-merge-patch+json.")
}

func TestSignatureShowsRequiredValuesFirst(t *testing.T) {
	o := testSpec{
		body: "{required: [a], properties: {" + repeatNumbered(500, "optional#: {type: string}") +
			", a: {required: [b], properties: {b: {items: {required: [deepest], properties: {deepest: {type: boolean}}}}}}}}",
	}.loadOperation(t, nil)
	assertContains(t, requireSignature(t, o, ""), "deepest: boolean")
}

func TestSignatureOffsetsReachEveryEntry(t *testing.T) {
	const count = 900
	o := testSpec{
		body:      "{properties: {zone: {enum: [" + repeatNumbered(count, "entry#") + "]}}}",
		operation: formatResponses("{items: {properties: {" + repeatNumbered(count, "entry#: {type: string}") + "}}}"),
	}.loadOperation(t, nil)
	entryPattern, continuationPattern := regexp.MustCompile(`entry\d+`), regexp.MustCompile(`such as "(.*:\])"`)
	for _, path := range []string{"zone", "response"} {
		var entries []string
		for range count {
			signature := requireSignature(t, o, path)
			entries = append(entries, entryPattern.FindAllString(signature, -1)...)
			match := continuationPattern.FindStringSubmatch(signature)
			if match == nil {
				break
			}
			path = match[1]
		}
		if strings.Join(entries, ", ") != repeatNumbered(count, "entry#") {
			t.Errorf("%s: %d entries, expected each of %d once", path, len(entries), count)
		}
	}
}

func TestSignaturePaths(t *testing.T) {
	o := testSpec{
		body: `{properties: {response: {type: boolean}, spec: {properties: {a: {}, a.b: {enum: [dotted]},
			rows: {items: {oneOf: [{properties: {id: {enum: [first]}}}, {properties: {id: {enum: [second]}}}]}}}}}}`,
		operation: formatResponses(`{items: {properties: {login: {type: string}}}}`),
	}.loadOperation(t, nil)
	for path, expected := range map[string]string{
		"spec.a.b": `"dotted"`, "args.spec.a.b": `"dotted"`, "args.response": "boolean",
		"spec.rows.id": `"first" | "second"`, "spec.rows[].id": `"first" | "second"`,
		"response.login": "string", "response.items": "{\n login?: string\n}",
	} {
		assertContains(t, requireSignature(t, o, path), "type Part = "+expected+"\n")
	}
	_, err := o.FormatSignature("spec.row.id", signatureBudget)
	if unknown, ok := errors.AsType[*openapi.UnknownPathError](err); !ok || unknown.Parent != "spec" || unknown.Name != "row" ||
		!slices.Equal(unknown.Candidates, []string{"a", "a.b", "rows"}) {
		t.Errorf("the error is %#v", err)
	}
	if _, err := o.FormatSignature("spec[3:]", signatureBudget); err == nil {
		t.Error("expected an error for an offset past the last property")
	}
}

func TestToolDescriptionNamesResponseShape(t *testing.T) {
	for schema, expected := range map[string]string{
		`{}`:              "",
		`{type: integer}`: "Returns integer\n",
		`{items: {properties: {id: {}, secret: {writeOnly: true}}}}`:   "Returns {id}[]\n",
		`{properties: {count: {}, items: {type: array}}}`:              "Returns {count, items[]}\n",
		"{properties: {" + repeatNumbered(99, "property#0: {}") + "}}": "Returns {" + repeatNumbered(10, "property#0") + ", …}\n",
	} {
		o := testSpec{operation: "summary: List, " + formatResponses(schema)}.loadOperation(t, nil)
		if actual := o.ToolDescription(); actual != "List\n\n"+expected+"GET /t" {
			t.Errorf("%.60s: actual %q", schema, actual)
		}
	}
	o := testSpec{operation: "description: " + strings.Repeat("a", 3000) + ", " + formatResponses("{type: integer}")}.loadOperation(t, nil)
	if actual := o.ToolDescription(); len(actual) >= 2000 || !strings.HasSuffix(actual, "Returns integer\nGET /t") {
		t.Errorf("a long description has %d bytes and ends with %q", len(actual), actual[len(actual)-30:])
	}
}
