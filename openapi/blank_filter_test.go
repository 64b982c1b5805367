package openapi_test

import "testing"

func TestBlankQueryFilter(t *testing.T) {
	const rejected = `rejected: argument "p" is or contains a null or empty value`
	buildSpec := func(route, fields string) testSpec {
		return testSpec{route: route, parameters: "{name: p, in: query, " + fields + "}", schemas: `Optional: {enum: [a, ""]}`}
	}
	buildDeletion := func(fields string) testSpec { return buildSpec("DELETE /t", fields) }
	deletion := buildDeletion("schema: {}")
	objectDeletion := buildDeletion("required: true, style: deepObject, schema: {properties: {a: {$ref: Optional}, b: {type: string}}}")
	wholeQuery := testSpec{
		version: "3.2.0", route: "DELETE /t",
		parameters: "{name: p, in: querystring, content: {application/x-www-form-urlencoded: {schema: {type: object}}}}",
	}
	runCallCases(t, []callCase{
		{"empty string", deletion, nil, `{"p":""}`, rejected},
		{"whitespace", deletion, nil, `{"p":" \t"}`, rejected},
		{"only item", deletion, nil, `{"p":[""]}`, rejected},
		{"last item", deletion, nil, `{"p":["a",""]}`, rejected},
		{"unexploded items", buildDeletion("explode: false, schema: {}"), nil, `{"p":["",""]}`, rejected},
		{"property", deletion, nil, `{"p":{"a":""}}`, rejected},
		{"nested property", buildDeletion("style: deepObject, schema: {}"), nil, `{"p":{"a":{"in":[""]}}}`, rejected},
		{"property of a required object", objectDeletion, nil, `{"p":{"b":""}}`, rejected},
		{"field of the whole query", wholeQuery, nil, `{"p":{"a":""}}`, rejected},
		{"plain text content", buildDeletion("content: {text/plain: {}}"), nil, `{"p":""}`, rejected},
		{"undeclared argument", deletion, nil, `{"other":""}`, `rejected: argument "other" is or contains`},
		{"destructive POST", buildSpec("POST /t/purge", "schema: {}"), nil, `{"p":""}`, rejected},
		{"other default", buildDeletion("schema: {default: a}"), nil, `{"p":""}`, rejected},
		{"null default", buildDeletion("schema: {default: null}"), nil, `{"p":""}`, rejected},
		{"allowEmptyValue false", buildDeletion("allowEmptyValue: false, schema: {}"), nil, `{"p":""}`, rejected},

		{"allowEmptyValue", buildDeletion("allowEmptyValue: true, schema: {}"), nil, `{"p":""}`, "/t?p="},
		{"enum", buildDeletion("schema: {$ref: Optional}"), nil, `{"p":""}`, "/t?p="},
		{"const in a union", buildDeletion(`schema: {anyOf: [{type: integer}, {const: ""}]}`), nil, `{"p":""}`, "/t?p="},
		{"default", buildDeletion(`schema: {type: string, default: ""}`), nil, `{"p":""}`, "/t?p="},
		{"whitespace default", buildDeletion(`schema: {type: string, default: " "}`), nil, `{"p":" "}`, "/t?p=%20"},
		{"enum of an item", buildDeletion("schema: {type: array, items: {$ref: Optional}}"), nil, `{"p":[""]}`, "/t?p="},
		{"enum of a property", objectDeletion, nil, `{"p":{"a":""}}`, "/t?p%5Ba%5D="},
		{"required string", buildDeletion("required: true, schema: {}"), nil, `{"p":""}`, "/t?p="},
		{"JSON content", buildDeletion("content: {application/json: {}}"), nil, `{"p":""}`, "/t?p=%22%22"},
		{"update", buildSpec("PATCH /t", "schema: {}"), nil, `{"p":""}`, "/t?p="},
		{"action", buildSpec("POST /t", "schema: {}"), nil, `{"p":""}`, "/t?p="},
		{"read", buildSpec("GET /t", "schema: {}"), nil, `{"p":""}`, "/t?p="},
	})
}

func TestSwaggerAllowEmptyValue(t *testing.T) {
	const spec = `{swagger: "2.0", info: {title: T, version: "1"}, paths: {/t: {delete: {responses: {"200": {description: ok}},
  parameters: [{name: p, in: query, type: string, allowEmptyValue: true}]}}}}`
	if actual := formatRequest(t, loadAPI(t, spec, nil).Operations[0], `{"p":""}`, nil); actual != "/t?p=" {
		t.Errorf("got %s, expected /t?p=", actual)
	}
}
