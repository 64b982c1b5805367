package render

import (
	"context"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.RunChild()
	_ = flag.Set("rapid.seed", "1") // the command line still overrides it
	m.Run()
}

// decodeAndRender runs the steps that follow a backend request.
func decodeAndRender(ctx context.Context, call Call, raw *backend.Response, opts Options) Result {
	decoded := response.Decode(call.Operation, raw, nil, opts.getMaxBytes())
	call.NextPage = pagination.FindNextPage(call.Operation, call.Arguments, decoded, func() []byte {
		schema, _ := call.Operation.PlainSchema()
		return schema
	})
	call.GetOutputSchema = func() *OutputSchema { return CompileOutputSchema(call.Operation) }
	return Render(ctx, call, decoded, opts)
}

func getTextBlocks(t testing.TB, result Result) []string {
	t.Helper()
	var all []string
	for _, block := range result.Blocks {
		if block.Kind != response.Text || len(block.Data) == 0 || !utf8.Valid(block.Data) {
			t.Fatalf("a block is not text: %+v", block)
		}
		all = append(all, string(block.Data))
	}
	return all
}

func buildRows(n int) string {
	array := make([]string, n)
	for i := range array {
		array[i] = fmt.Sprintf(`{"id":%d,"name":"row %[1]d"}`, i)
	}
	return "[" + strings.Join(array, ",") + "]"
}

func TestTextResults(t *testing.T) {
	truncated := responsetest.NewBackendResponse(200, "data: 1\n\ndata: 2\n\n", "Content-Type: text/event-stream")
	empty := responsetest.NewBackendResponse(200, "", "Content-Type: text/event-stream")
	truncated.Truncated, empty.Truncated = true, true
	truncated.OpenEnded, empty.OpenEnded = true, true
	tests := []struct {
		name, route string
		response    *backend.Response
		isError     bool
		expected    []string
	}{
		{"exact JSON", "GET /t", responsetest.NewBackendResponse(200, `{ "n": 9007199254740993, "x": 1.10 }`, "Date: today"), false, []string{`{ "n": 9007199254740993, "x": 1.10 }`}},
		{"empty 200", "GET /t", responsetest.NewBackendResponse(200, ""), false, []string{"HTTP 200 OK, with no body."}},
		{"204", "DELETE /t", responsetest.NewBackendResponse(204, ""), false, []string{"HTTP 204 No Content, with no body."}},
		{"201", "POST /t", responsetest.NewBackendResponse(201, `{}`, "Location: /t/1"), false, []string{`{}`, "HTTP 201 Created\nLocation: /t/1"}},
		{"304", "GET /t", responsetest.NewBackendResponse(304, ""), false, []string{"HTTP 304 Not Modified, with no body."}},
		{"404", "GET /t", responsetest.NewBackendResponse(404, `{"detail":"gone"}`), true, []string{`{"detail":"gone"}`, "HTTP 404 Not Found"}},
		{"502 page", "GET /t", responsetest.NewBackendResponse(502, "<p>down", "Content-Type: text/html", "Retry-After: 1"), true,
			[]string{"<p>down", "HTTP 502 Bad Gateway\nRetry-After: 1"}},
		{"error text labelled as binary", "GET /t", responsetest.NewBackendResponse(500, "oops", "Content-Type: application/octet-stream"), true,
			[]string{"oops", "HTTP 500 Internal Server Error"}},
		{"text that begins like an image", "GET /t", responsetest.NewBackendResponse(200, "BMW,1", "Content-Type: application/csv"), false, []string{"BMW,1"}},
		{"unknown status", "GET /t", responsetest.NewBackendResponse(599, ""), true, []string{"HTTP 599, with no body."}},
		{"429", "GET /t", responsetest.NewBackendResponse(429, "", "Retry-After: 60", "X-RateLimit-Reset: 99"), true,
			[]string{"HTTP 429 Too Many Requests, with no body.\nRetry-After: 60\nX-Ratelimit-Reset: 99"}},
		{"303 after a write", "POST /t", responsetest.NewBackendResponse(303, "", "Location: /t/7"), false,
			[]string{"HTTP 303 See Other: the write was accepted, and its outcome is at Location.\nLocation: /t/7"}},
		{"303 after a read", "GET /t", responsetest.NewBackendResponse(303, "", "Location: http://b.test/"), true,
			[]string{"HTTP 303 See Other: the redirect was not followed.\nLocation: http://b.test/"}},
		{"301 after a write", "POST /t", responsetest.NewBackendResponse(301, "", "Location: /t/"), true,
			[]string{"HTTP 301 Moved Permanently: the redirect was not followed.\nLocation: /t/"}},
		{"counts", "GET /t", responsetest.NewBackendResponse(200, `[]`, "X-Total-Count: 41", "X-RateLimit-Total: 5", "Set-Cookie: a=b", `ETag: W/"1"`), false, []string{`[]`, "X-Total-Count: 41"}},
		{"HEAD", "HEAD /t", responsetest.NewBackendResponse(200, "", "Content-Length: 12"), false,
			[]string{"HTTP 200 OK, with no body.\nContent-Length: 12\nContent-Type: application/json"}},
		{"header that is not UTF-8", "GET /t", responsetest.NewBackendResponse(200, `1`, "Location: /\xe9"), false, []string{`1`, "Location: /\uFFFD"}},
		{"Latin-1", "GET /t", responsetest.NewBackendResponse(200, "caf\xe9", "Content-Type: text/csv; charset=ISO-8859-1"), false, []string{"café"}},
		{"Shift JIS", "GET /t", responsetest.NewBackendResponse(200, "\"\x93\xfa\"", "Content-Type: application/json;charset=shift_jis"), false, []string{`"日"`}},
		{"UTF-16 by its BOM", "GET /t", responsetest.NewBackendResponse(200, "\xfe\xff\x00h\x00i", "Content-Type: text/plain"), false, []string{"hi"}},
		{"UTF-8 BOM", "GET /t", responsetest.NewBackendResponse(200, "\uFEFF{}"), false, []string{"{}"}},
		{"only a BOM", "GET /t", responsetest.NewBackendResponse(200, "\uFEFF"), false, []string{"HTTP 200 OK, with no body."}},
		{"bad bytes", "GET /t", responsetest.NewBackendResponse(200, "é\xff", "Content-Type: text/plain"), false,
			[]string{"é\uFFFD", "Bytes that are not valid in the body's charset are shown as \uFFFD."}},
		{"unknown charset", "GET /t", responsetest.NewBackendResponse(200, "é", "Content-Type: text/plain; charset=x"), false,
			[]string{"é", `The charset "x" is unknown, so the body was read as UTF-8.`}},
		{"HTML labelled as PNG", "GET /t", responsetest.NewBackendResponse(200, "<html>sign in", "Content-Type: image/png"), false, []string{"<html>sign in"}},
		{"Warning", "POST /t", responsetest.NewBackendResponse(200, `{}`, `Warning: 299 - "unknown field"`), false, []string{`{}`, `Warning: 299 - "unknown field"`}},
		{"SVG", "GET /t", responsetest.NewBackendResponse(200, "<svg/>", "Content-Type: image/svg+xml"), false, []string{"<svg/>"}},
		{"text of a private type", "GET /t", responsetest.NewBackendResponse(200, "a: 1", "Content-Type: application/vnd.acme"), false, []string{"a: 1"}},
		{"no type", "GET /t", responsetest.NewBackendResponse(200, "{}", "Content-Type: "), false, []string{"{}"}},
		{"empty stream", "GET /t", empty, false, []string{
			"HTTP 200 OK, with no body.\nThe response is a stream that was truncated; this is the part that was received."}},
		{"stream", "GET /t", truncated, false, []string{"data: 1\n\ndata: 2\n\n",
			"The response is a stream that was truncated; this is the part that was received."}},
	}
	for _, test := range tests {
		actual := decodeAndRender(t.Context(), Call{Operation: responsetest.LoadOperation(t, test.route, "")}, test.response, Options{})
		if diff := cmp.Diff(test.expected, getTextBlocks(t, actual)); diff != "" || actual.IsError != test.isError {
			t.Errorf("%s: IsError is %v; blocks (-expected +actual):\n%s", test.name, actual.IsError, diff)
		}
	}
}

func TestBinaryResults(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	tests := []struct {
		contentType, body string
		expected          Block
	}{
		{"Image/PNG; q=1", png, Block{Kind: response.Image, MIMEType: "image/png"}},
		{"", png, Block{Kind: response.Image, MIMEType: "image/png"}},
		{"application/x-download", png, Block{Kind: response.Image, MIMEType: "image/png"}},
		{"image/jpeg", "\xff\xd8" + strings.Repeat("\xff", MaxMediaBytes-2), Block{Kind: response.Image, MIMEType: "image/jpeg"}},
		{"image/jpeg", png, Block{Kind: response.Image, MIMEType: "image/png"}},
		{"image/tiff", "II*\x00", Block{Kind: response.Resource, MIMEType: "image/tiff", URI: "http://api.test/t"}},
		{"", "BM\x00\x00", Block{Kind: response.Resource, MIMEType: "image/bmp", URI: "http://api.test/t"}},
		{"image/png", "\x00\x01", Block{Kind: response.Resource, MIMEType: "application/octet-stream", URI: "http://api.test/t"}},
		{"audio/mpeg", "ID3", Block{Kind: response.Audio, MIMEType: "audio/mpeg"}},
		{"application/pdf", "%PDF", Block{Kind: response.Resource, MIMEType: "application/pdf", URI: "http://api.test/t"}},
		{"application/x-thing", "\x00\x01", Block{Kind: response.Resource, MIMEType: "application/x-thing", URI: "http://api.test/t"}},
	}
	call := Call{Operation: responsetest.LoadOperation(t, "GET /t", "")}
	for _, test := range tests {
		r := responsetest.NewBackendResponse(200, test.body, "Content-Type: "+test.contentType)
		r.URL.RawQuery = "signature=secret"
		test.expected.Data = r.Body
		if actual := decodeAndRender(t.Context(), call, r, Options{}); len(actual.Blocks) != 1 || !reflect.DeepEqual(actual.Blocks[0], test.expected) {
			t.Errorf("%q: got %.40v", test.contentType, actual.Blocks)
		}
	}

	large := responsetest.NewBackendResponse(200, strings.Repeat("\x00", maxResourceBytes+1), "Content-Type: application/zip")
	if actual := getTextBlocks(t, decodeAndRender(t.Context(), call, large, Options{})); len(actual) != 1 || !strings.Contains(actual[0], "1048577 bytes of application/zip") {
		t.Errorf("oversized binary: %q", actual)
	}
	if actual := decodeAndRender(t.Context(), call, large, Options{WholeBinary: true}); len(actual.Blocks[0].Data) != len(large.Body) {
		t.Errorf("WholeBinary gave %.80v", actual.Blocks)
	}
	if actual := decodeAndRender(t.Context(), call, large, Options{MaxBytes: 2 << 20}); actual.Blocks[0].Kind != response.Resource {
		t.Errorf("a raised limit gave %.80v", actual.Blocks)
	}
}

func TestJSONWithinLimitIsNotCopied(t *testing.T) {
	call, r := Call{Operation: responsetest.LoadOperation(t, "GET /t", "parameters: [{name: page, in: query}]")}, responsetest.NewBackendResponse(200, buildRows(1000))
	var actual Result
	if allocations := testing.AllocsPerRun(10, func() { actual = decodeAndRender(t.Context(), call, r, Options{}) }); allocations > 7 {
		t.Errorf("%v allocations", allocations)
	}
	if &actual.Blocks[0].Data[0] != &r.Body[0] {
		t.Error("the body was copied")
	}
}

func BenchmarkRender(b *testing.B) {
	for _, bench := range []struct {
		name, parameter string
		rows            int
	}{{"32KB", "limit", 1150}, {"32KB with pages", "page", 1150}, {"32KB with a cursor", "cursor", 1150}, {"2MB", "limit", 66_000}, {"20MB", "limit", 620_000}} {
		call := Call{Operation: responsetest.LoadOperation(b, "GET /t", "parameters: [{in: query, name: "+bench.parameter+"}]")}
		r := responsetest.NewBackendResponse(200, `{"items":`+buildRows(bench.rows)+`}`, "Date: today", "Content-Length: 1")
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(r.Body)))
			for b.Loop() {
				decodeAndRender(b.Context(), call, r, Options{})
			}
		})
	}
}

func TestRenderDoesNotModifyResponse(t *testing.T) {
	call, body := Call{Operation: responsetest.LoadOperation(t, "GET /t", "")}, buildRows(100)
	decoded := response.Decode(call.Operation, responsetest.NewBackendResponse(201, body), nil, DefaultMaxBytes)
	if blocks := getTextBlocks(t, Render(t.Context(), call, decoded, Options{MaxBytes: 100})); !strings.Contains(blocks[1], "Truncated") {
		t.Fatalf("blocks = %q, expected a truncation note", blocks)
	}
	if diff := cmp.Diff([]string{body, "HTTP 201 Created"}, getTextBlocks(t, Render(t.Context(), call, decoded, Options{}))); diff != "" {
		t.Error(diff)
	}
}
