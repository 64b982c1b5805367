package pagination

import (
	"cmp"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func findNextPage(operation *openapi.Operation, arguments string, raw *backend.Response) *NextPage {
	return FindNextPage(operation, []byte(arguments), response.Decode(operation, raw, nil, 40_000), func() []byte {
		schema, _ := operation.PlainSchema()
		return schema
	})
}

// findNextArguments returns "" if there is no next page.
func findNextArguments(operation *openapi.Operation, arguments, body, header string) string {
	if next := findNextPage(operation, arguments, responsetest.NewBackendResponse(200, body, header)); next != nil {
		return string(next.Arguments)
	}
	return ""
}

func TestNextPage(t *testing.T) {
	tests := []struct{ name, parameters, arguments, header, body, expected string }{
		{"Link", "page q", `{"q":"a b","page":1}`, `Link: </t?page=0>; rel="prev", </t?q=a+b&page=2>; rel="next"`, `[]`, `{"q":"a b","page":2}`},
		{"Link with an array", "page ids", `{}`, `Link: <https://x.test/t?ids=1&ids=2&page=2>; title="a"; REL=next`, `[]`, `{"ids":[1,2],"page":2}`},
		{"Link with a key", "page", `{}`, `Link: </t?page=2&key=hidden>; rel="last next"`, `[]`, `{"page":2}`},
		{"Link with a position of any name", "q", `{"q":"1"}`, `Link: </t?q=2>; rel="next"`, `[]`, `{"q":"2"}`},
		{"Link to no argument", "q", `{}`, `Link: </t?cursor=2&q=a>; rel="next"`, `[]`, ""},
		{"Link to the same page", "page", `{"page":2}`, `Link: </t?page=2>; rel="next"`, `[]`, ""},
		{"Link without next", "page", `{}`, `Link: </t?page=2>; rel="nextish"`, `[]`, ""},
		{"Link with a semicolon", "cursor", `{}`, `Link: </t?cursor=a;b>; rel="next"`, `[]`, `{"cursor":"a;b"}`},
		{"next_token", "token", `{}`, "", `{"next_token":"b"}`, `{"token":"b"}`},
		{"a token that is no position", "token", `{}`, "", `{"token":"b"}`, ""},
		{"bookmark", "bookmark", `{}`, "", `{"bookmark":"b"}`, `{"bookmark":"b"}`},
		{"next_cursor", "cursor q", `{"cursor":"a","q":"x"}`, "", `{"cursor":"z","meta":{"next_cursor":"b\"="}}`, `{"q":"x","cursor":"b\"="}`},
		{"nextPageToken", "pageToken", ``, "", `{"items":[],"nextPageToken":"b"}`, `{"pageToken":"b"}`},
		{"NextToken", "NextToken", `{}`, "", `{"NextToken":"b"}`, `{"NextToken":"b"}`},
		{"another cursor name", "start_cursor", `{}`, "", `{"next_cursor":"b","has_more":true}`, `{"start_cursor":"b"}`},
		{"endCursor", "after before", `{}`, "", `{"pageInfo":{"startCursor":"a","endCursor":"b"}}`, `{"after":"b"}`},
		{"same name", "continue", `{}`, "", `{"metadata":{"continue":"b"}}`, `{"continue":"b"}`},
		{"under next", "after", `{}`, "", `{"paging":{"next":{"after":"b"}}}`, `{"after":"b"}`},
		{"next_page", "page", `{}`, "", `{"page":1,"next_page":9007199254740993}`, `{"page":9007199254740993}`},
		{"URL", "page", `{}`, "", `{"next":"http://api.test/t?page=2"}`, `{"page":2}`},
		{"HAL", "page", `{}`, "", `{"_links":{"next":{"href":"/t?page=2"}}}`, `{"page":2}`},
		{"array of links", "page", `{}`, "", `{"links":[{"rel":"next","href":"/t?page=2"}]}`, `{"page":2}`},
		{"header", "page", `{}`, "X-Next-Page: 2", `[]`, `{"page":2}`},
		{"echo", "cursor", `{"cursor":"a"}`, "", `{"cursor":"a"}`, ""},
		{"null", "cursor", `{}`, "", `{"cursor":"z","next_cursor":null}`, ""},
		{"empty", "cursor", `{}`, "", `{"next_cursor":""}`, ""},
		{"no more", "cursor", `{}`, "", `{"next_cursor":"b","has_more":false}`, ""},
		{"the current page", "page", `{}`, "", `{"page":1,"next":true}`, ""},
		{"a field of an item", "cursor", `{}`, "", `{"items":[{"cursor":"b"}]}`, ""},
		{"a date filter", "created_after", `{}`, "", `{"next":"b"}`, ""},
	}
	schemas := map[string]string{"page": "{type: integer}", "ids": "{type: array, items: {type: integer}}"}
	for _, test := range tests {
		var parameters []string
		for name := range strings.FieldsSeq(test.parameters) {
			parameters = append(parameters, "{in: query, name: "+name+", schema: "+cmp.Or(schemas[name], "{type: string}")+"}")
		}
		operation := responsetest.LoadOperation(t, "GET /t", "parameters: ["+strings.Join(parameters, ",")+"]")
		if actual := findNextArguments(operation, test.arguments, test.body, test.header); actual != test.expected {
			t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
		}
	}
}

func TestNextPageInThePath(t *testing.T) {
	operation := responsetest.LoadOperation(t, "GET /t/{id}/p/{page}", "parameters: [{name: id, in: path}, {name: page, in: path, schema: {type: integer}}]")
	if actual := findNextArguments(operation, `{"id":"a","page":1}`, `[]`, `Link: </v1/t/a/p/2>; rel=next`); actual != `{"id":"a","page":2}` {
		t.Errorf("got %s", actual)
	}
}

func TestOnlyAPostWithACursorIsRepeated(t *testing.T) {
	const fields = `parameters: [{name: page, in: query}], requestBody: {content: {application/json: {schema: {type: object, properties: {cursor: {type: string}}}}}}`
	tests := []struct{ route, body, expected string }{
		{"POST /t", `{"next_cursor":"b"}`, `{"cursor":"b"}`},
		{"POST /t", `{"next_page":2}`, ""},
		{"PUT /t", `{"next_cursor":"b"}`, ""},
	}
	for _, test := range tests {
		if actual := findNextArguments(responsetest.LoadOperation(t, test.route, fields), "", test.body, ""); actual != test.expected {
			t.Errorf("%s with %s: got %s, expected %s", test.route, test.body, actual, test.expected)
		}
	}
}

func TestChangedArgumentsOmitUnchangedOnes(t *testing.T) {
	operation := responsetest.LoadOperation(t, "GET /t", "parameters: [{name: cursor, in: query}, {name: q, in: query}]")
	next := findNextPage(operation, `{"cursor":"a","q":"x"}`, responsetest.NewBackendResponse(200, `{"next_cursor":"b"}`))
	if next == nil || string(next.ChangedArguments) != `{"cursor":"b"}` {
		t.Errorf("next page = %v", next)
	}
}

func TestSchemaIsNotBuiltWithoutNextPage(t *testing.T) {
	operation := responsetest.LoadOperation(t, "GET /t", "parameters: [{name: cursor, in: query}]")
	for status, body := range map[int]string{200: `{"next_cursor":null}`, 500: `{"next_cursor":"b"}`} {
		page := response.Decode(operation, responsetest.NewBackendResponse(status, body), nil, 40_000)
		if next := FindNextPage(operation, nil, page, func() []byte { t.Error("getInputSchema was called"); return nil }); next != nil {
			t.Errorf("status %d: next page = %v, expected nil", status, next)
		}
	}
}
