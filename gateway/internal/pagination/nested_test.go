package pagination

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
)

func TestNextPageInNestedObject(t *testing.T) {
	const (
		paging = `{properties: {offset: {type: integer}, limit: {type: integer}}}`
		page   = `{"items":[1,2],"total":5}`
	)
	tests := []struct{ name, readOnly, properties, arguments, body, expected string }{
		{"offset", "true", `paging: ` + paging, `{"paging":{"limit":2,"offset":2}}`, page, `{"paging":{"limit":2,"offset":4}}`},
		{"absent object", "true", `page: ` + paging, `{}`, page, `{"page":{"offset":2}}`},
		{"null object", "true", `paging: ` + paging, `{"paging":null}`, page, `{"paging":{"offset":2}}`},
		{"last page", "true", `paging: ` + paging, `{"paging":{"offset":3}}`, page, ""},
		{
			"two levels", "true", `query: {properties: {text: {type: string}, paging: ` + paging + `}}`,
			`{"query":{"text":"a"}}`, page, `{"query":{"text":"a","paging":{"offset":2}}}`,
		},
		{
			"cursor", "true", `pagination: {properties: {cursor: {type: string}}}`,
			`{}`, `{"items":[1],"next_cursor":"b"}`, `{"pagination":{"cursor":"b"}}`,
		},
		{"top-level offset", "true", `offset: {type: integer}, facet: ` + paging, `{}`, page, `{"offset":2}`},
		{"two candidates", "true", `users: ` + paging + `, groups: ` + paging, `{}`, page, ""},
		{"range filter", "true", `price: {properties: {from: {type: integer}, to: {type: integer}}}`, `{}`, page, ""},
		{"write", "false", `paging: ` + paging, `{}`, page, ""},
	}
	for _, test := range tests {
		operation := responsetest.LoadOperation(t, "POST /t",
			"x-mcp: {readOnly: "+test.readOnly+"}, requestBody: {content: {application/json: {schema: {properties: {"+test.properties+"}}}}}")
		if actual := findNextArguments(operation, test.arguments, test.body, ""); actual != test.expected {
			t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
		}
	}
}
