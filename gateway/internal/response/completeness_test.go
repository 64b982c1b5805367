package response

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
)

func markStreamed(response *backend.Response) *backend.Response {
	response.Streamed = true
	return response
}

func markTruncated(response *backend.Response, openEnded, aborted bool) *backend.Response {
	response.Truncated, response.OpenEnded, response.Aborted = true, openEnded, aborted
	return markStreamed(response)
}

func TestEveryProperPrefixOfStreamedJSONIsAnError(t *testing.T) {
	operation := responsetest.LoadOperation(t, "GET /t", "")
	for _, document := range []string{
		`{"a":{"b":[1,{"c":"}]\"é"},[true,null]],"d":-1.5e3},"e":{}}`, `{"}":"}","\\":{ },"f}":1}`, `["]", [ ],[[]], "\\",1,[2] ]`, `"a\"b"`,
	} {
		for size := 1; size <= len(document); size++ {
			decoded := Decode(operation, markStreamed(responsetest.NewBackendResponse(200, document[:size])), nil, testMaxBytes)
			if decoded.IsError != (size < len(document)) {
				t.Errorf("IsError = %v for %s", decoded.IsError, document[:size])
			}
		}
	}
}

func TestIncompleteResponsesAreErrors(t *testing.T) {
	const (
		onlyJSON    = `responses: {"200": {description: ok, content: {application/json: {}}}}`
		jsonAndHTML = `responses: {"200": {description: ok, content: {application/json: {}, text/html: {}}}}`
		anyType     = `responses: {"200": {description: ok, content: {"*/*": {}}}}`
		page        = "\n<!DOCTYPE html><html>UI</html>"
		html        = "Content-Type: text/html"
		ndjson      = "Content-Type: application/x-ndjson"
		events      = "Content-Type: text/event-stream"
	)
	for _, test := range []struct {
		name, method, responses string
		response                *backend.Response
		expectedError           string // "" for a success
	}{
		{"last byte", "GET", "", responsetest.NewBackendResponse(200, `[{"id":1},{"id":2}`), "JSON is truncated"},
		{"last byte after a write", "POST", "", responsetest.NewBackendResponse(201, `{"id":`), "may have happened"},
		{"error page inside JSON", "GET", "", responsetest.NewBackendResponse(200, `[{"id":1},<b>Fatal error</b>`), "JSON is truncated"},
		{"JSON sequence", "GET", "", markStreamed(responsetest.NewBackendResponse(200, "{}\n[]\n{}\n")), ""},
		{"truncated JSON sequence", "GET", "", markStreamed(responsetest.NewBackendResponse(200, `{} {"a":{}`)), "JSON is truncated"},
		{"truncated NDJSON", "GET", "", responsetest.NewBackendResponse(200, "{}\n{\"a\":", ndjson), "JSON is truncated"},
		{"NaN", "GET", "", markStreamed(responsetest.NewBackendResponse(200, `{"a":NaN}`)), ""},
		{"mislabelled text", "GET", "", responsetest.NewBackendResponse(200, `[INFO] started`), ""},
		{"byte range", "GET", "", responsetest.NewBackendResponse(206, `{"a":`), ""},
		{"HTML", "GET", onlyJSON, responsetest.NewBackendResponse(200, page, html), "--base-url"},
		{"HTML labelled as JSON", "POST", onlyJSON, responsetest.NewBackendResponse(200, page), "may have happened"},
		{"JSON labelled as HTML", "GET", onlyJSON, responsetest.NewBackendResponse(200, `{}`, html), ""},
		{"declared HTML", "GET", jsonAndHTML, responsetest.NewBackendResponse(200, page, html), ""},
		{"any media type", "GET", anyType, responsetest.NewBackendResponse(200, page, html), ""},
		{"no declared media type", "GET", "", responsetest.NewBackendResponse(200, page, html), ""},
		{"HTML body of a 303", "POST", onlyJSON, responsetest.NewBackendResponse(303, page, html), ""},
		{"JSON at the deadline", "GET", "", markTruncated(responsetest.NewBackendResponse(200, `[{},`), false, false), "incomplete"},
		{"CSV at the deadline", "GET", "", markTruncated(responsetest.NewBackendResponse(200, "1,2\n", "Content-Type: text/csv"), false, false), "incomplete"},
		{"JSON watch at the deadline", "GET", "", markTruncated(responsetest.NewBackendResponse(200, "{}\n{\"a"), false, false), ""},
		{"aborted stream", "GET", "", markTruncated(responsetest.NewBackendResponse(200, "{}\n", ndjson), true, true), "incomplete"},
		{"write at the deadline", "POST", "", markTruncated(responsetest.NewBackendResponse(200, "data: 1\n\n", events), true, false), "write may be incomplete"},
	} {
		decoded := Decode(responsetest.LoadOperation(t, test.method+" /t", test.responses), test.response, nil, testMaxBytes)
		if notes := strings.Join(decoded.Notes, "\n"); decoded.IsError != (test.expectedError != "") || !strings.Contains(notes, test.expectedError) {
			t.Errorf("%s: IsError = %v, notes = %q, expected error %q", test.name, decoded.IsError, notes, test.expectedError)
		}
	}
}
