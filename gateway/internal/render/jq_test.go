package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
)

func TestJQExpression(t *testing.T) {
	tests := []struct {
		name, route, filter string
		response            *backend.Response
		isError             bool
		expected            []string
	}{
		{"past the size limit", "GET /t", ".[-1].name", responsetest.NewBackendResponse(200, buildRows(5000)), false, []string{`"row 4999"`}},
		{"several outputs", "GET /t", ".[].id", responsetest.NewBackendResponse(200, buildRows(3)), false, []string{`[0,1,2]`, "The _jq filter produced 3 outputs, shown as one array."}},
		{"no output", "GET /t", "empty", responsetest.NewBackendResponse(200, `1`), false, []string{`[]`, "The _jq filter produced no output."}},
		{"text is a string", "GET /t", `split("\n")[1]`, responsetest.NewBackendResponse(200, "a\n\xe9\n", "Content-Type: text/plain; charset=latin1"), false, []string{`"é"`}},
		{"mislabelled text is a string", "GET /t", "length", responsetest.NewBackendResponse(200, `abc`), false, []string{`3`}},
		{"an error is not filtered", "GET /t", ".items", responsetest.NewBackendResponse(403, `{"why":1}`), true, []string{`{"why":1}`, "HTTP 403 Forbidden"}},
		{"failure after a read", "GET /t", ".[0]", responsetest.NewBackendResponse(200, `{"items": [1]}`), true, []string{
			`_jq failed: expected an array but got: object ({"items":[1]}).`, `The filter's input, truncated if long: {"items":[1]}`}},
		{"failure after a write", "POST /t", `error("no")`, responsetest.NewBackendResponse(200, `{"id":7}`), false, []string{`{"id":7}`,
			"The write succeeded (HTTP 200 OK), so do not repeat it. The body is shown unfiltered, because _jq failed: error: no."}},
	}
	for _, test := range tests {
		actual := decodeAndRender(t.Context(), Call{Operation: responsetest.LoadOperation(t, test.route, ""), JQExpression: test.filter}, test.response, Options{JQ: sandbox.NewJQRunner()})
		if diff := cmp.Diff(test.expected, getTextBlocks(t, actual)); diff != "" || actual.IsError != test.isError {
			t.Errorf("%s: IsError is %v; blocks (-expected +actual):\n%s", test.name, actual.IsError, diff)
		}
	}
}

func TestLocalResponseIsFilteredAndTruncated(t *testing.T) {
	opts := Options{JQ: sandbox.NewJQRunner(), MaxBytes: 12}
	for _, test := range []struct{ text, filter, expected string }{
		{"two hits", "", "two hits"},
		{"two hits", "length", "8"},
		{`{"a":1,"b":2}`, "keys[]", `["a","b"]`},
		{`{"a":1}`, "[range(100)]", "[0,1,2,3,4]"},
	} {
		if actual := Render(t.Context(), Call{JQExpression: test.filter}, response.NewLocal([]byte(test.text)), opts); getTextBlocks(t, actual)[0] != test.expected || actual.IsError {
			t.Errorf("%s | %s: got %q", test.text, test.filter, getTextBlocks(t, actual))
		}
	}
}

func TestJQExpressionOnTruncatedStreamIsAnError(t *testing.T) {
	stream := responsetest.NewBackendResponse(200, "{}\n", "Content-Type: application/x-ndjson")
	stream.Streamed, stream.Truncated, stream.OpenEnded = true, true, true
	call := Call{Operation: responsetest.LoadOperation(t, "GET /t", ""), JQExpression: "length"}
	result := decodeAndRender(t.Context(), call, stream, Options{JQ: sandbox.NewJQRunner()})
	if text := getTextBlocks(t, result)[0]; !result.IsError || !strings.Contains(text, "_jq needs the whole response") {
		t.Errorf("IsError = %v, text = %q", result.IsError, text)
	}
}
