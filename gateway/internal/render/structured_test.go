package render

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
)

const typedResponse = `responses: {"200": {description: ok, content: {application/json: {schema:
 {type: object, required: [id], properties: {id: {type: integer}, result: {type: array}}}}}}}`

func TestStructuredContent(t *testing.T) {
	tests := []struct {
		name, fields, filter string
		response             *backend.Response
		expected             string
	}{
		{"object", typedResponse, "", responsetest.NewBackendResponse(200, "{\n\"id\": 9007199254740993}\n"), `{"id":9007199254740993}`},
		{"missing field", typedResponse, "", responsetest.NewBackendResponse(200, `{"other":1}`), `{"other":1}`},
		{"wrong type", typedResponse, "", responsetest.NewBackendResponse(200, `{"id":"7"}`), `{"_result":{"id":"7"}}`},
		{"filter changes a type", typedResponse, "{id: [.id]}", responsetest.NewBackendResponse(200, `{"id":7}`), `{"_result":{"id":[7]}}`},
		{"text instead of JSON", typedResponse, "", responsetest.NewBackendResponse(200, "hi", "Content-Type: text/plain"), `{"_result":"hi"}`},
		{"no body", typedResponse, "", responsetest.NewBackendResponse(204, ""), `{}`},
		{"error", typedResponse, "", responsetest.NewBackendResponse(404, `{}`), ``},
		{"object without a schema", "", "", responsetest.NewBackendResponse(200, `{"a":1}`), `{"a":1}`},
		{"array without a schema", "", "", responsetest.NewBackendResponse(200, `[1]`), `{"result":[1]}`},
		{"text without a schema", "", "", responsetest.NewBackendResponse(200, "hi", "Content-Type: text/plain"), ``},
		{"image without a schema", "", "", responsetest.NewBackendResponse(200, "x", "Content-Type: image/png"), ``},
	}
	for _, test := range tests {
		call := Call{Operation: responsetest.LoadOperation(t, "GET /t", test.fields), JQExpression: test.filter}
		if actual := decodeAndRender(t.Context(), call, test.response, Options{Structured: true, JQ: sandbox.NewJQRunner()}).Structured; string(actual) != test.expected {
			t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
		}
	}
}

func TestStructuredContentReportsTruncation(t *testing.T) {
	call, large := Call{Operation: responsetest.LoadOperation(t, "GET /t", typedResponse)}, responsetest.NewBackendResponse(200, `{"result":`+buildRows(100)+`}`)
	actual := decodeAndRender(t.Context(), call, large, Options{Structured: true, MaxBytes: 100}).Structured
	if string(rawjson.LookupPath(actual, "result")) != buildRows(3) || !strings.Contains(rawjson.DecodeString(rawjson.LookupPath(actual, "_notes")), "3 of 100 items") {
		t.Errorf("got %s", actual)
	}
	if actual := decodeAndRender(t.Context(), call, large, Options{}).Structured; actual != nil {
		t.Errorf("without the option: %s", actual)
	}
}
