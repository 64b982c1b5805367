package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

func buildProperties(n int, value string) string {
	array := make([]string, n)
	for i := range array {
		array[i] = fmt.Sprintf(`"k-%d":%s`, i, value)
	}
	return strings.Join(array, ",")
}

func TestTruncation(t *testing.T) {
	long := `"` + strings.Repeat("é", 500) + `"`
	tests := []struct{ name, body, expected, truncations, continuation string }{
		{"array", buildRows(100), buildRows(5), "the result shows 5 of 100 items", ".[5:10]"},
		{"array in wrappers", `{"data":{"rows":` + buildRows(100) + `},"total":1.0}`, `{"data":{"rows":` + buildRows(4) + `},"total":1.0}`,
			".data.rows shows 4 of 100 items", ".data.rows[4:8]"},
		{"two arrays", `{"a b":` + buildRows(50) + `,"c":` + buildRows(60) + `}`, `{"a b":` + buildRows(2) + `,"c":` + buildRows(2) + `}`,
			`.c shows 2 of 60 items; ."a b" shows 2 of 50 items`, ".c[2:4]"},
		{"array after a header", `[{"page":1},` + buildRows(100) + `]`, `[{"page":1},` + buildRows(4) + `]`, ".[1] shows 4 of 100 items", ".[1][4:8]"},
		{"map", `{` + buildProperties(100, `1234567890123`) + `}`, `{` + buildProperties(6, `1234567890123`) + `}`,
			"the result shows 6 of 100 properties", `."k-6" (or . | keys)`},
		{"long string", `{"text":` + long + `,"id":7}`, `{"text":"` + strings.Repeat("é", 53) + `…","id":7}`,
			".text shows 53 of 500 characters", ".text[53:106]"},
		{"text", strings.Repeat("one line\n", 100), strings.Repeat("one line\n", 14), "the result shows 126 of 900 characters", ".[126:252]"},
		{"text without lines", "x" + strings.Repeat("é", 100), "x" + strings.Repeat("é", 64), "the result shows 65 of 101 characters", ".[65:101]"},
	}
	call := Call{Operation: responsetest.LoadOperation(t, "GET /t", "")}
	for _, test := range tests {
		actual := getTextBlocks(t, decodeAndRender(t.Context(), call, responsetest.NewBackendResponse(200, test.body), Options{MaxBytes: 130, JQ: sandbox.NewJQRunner()}))
		expected := []string{test.expected, fmt.Sprintf("Truncated from %d to %d bytes: %s.\n", len(test.body), len(test.expected), test.truncations) +
			"To see more, call again with a _jq filter, which runs on the whole response. It can select fields or items, or continue with: " + test.continuation}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", test.name, diff)
		}
	}
}

func TestWhitespaceIsRemovedBeforeData(t *testing.T) {
	body := `[1.50,` + strings.Repeat(" ", 100) + `"\u00e9 "]`
	actual := getTextBlocks(t, decodeAndRender(t.Context(), Call{Operation: responsetest.LoadOperation(t, "GET /t", "")}, responsetest.NewBackendResponse(200, body), Options{MaxBytes: 50}))
	if diff := cmp.Diff([]string{`[1.50,"\u00e9 "]`}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestSmallPropertiesHavePriority(t *testing.T) {
	actual, _, _ := truncateJSON([]byte(`{`+buildProperties(50, buildRows(20))+`,"id":7}`), 2000)
	if string(rawjson.LookupPath(actual, "id")) != "7" || string(rawjson.LookupPath(actual, "k-0")) != buildRows(20) {
		t.Errorf("got %s", actual)
	}
}

func TestContinuationNote(t *testing.T) {
	run := sandbox.NewJQRunner()
	tests := []struct {
		name, route, filter, contentType string
		status                           int
		runner                           sandbox.JQRunner
		expected                         string
	}{
		{"write", "POST /t", "", "application/json", 200, run, "The write succeeded, so do not repeat it; a read operation can fetch the rest."},
		{"no runner", "GET /t", "", "application/json", 200, nil, "narrow the request with its arguments."},
		{"error", "GET /t", "", "application/json", 500, run, "shows 4 of 100 items."},
		{"filtered", "GET /t", ".", "application/json", 200, run, "changed to: FILTER | .[4:8]"},
		{"several outputs", "GET /t", ".[]", "application/json", 200, run, "changed to: [FILTER] | .[4:8]"},
		{"JSON labelled as text", "GET /t", "", "text/plain", 200, run, "fromjson | .[4:8]"},
	}
	for _, test := range tests {
		call := Call{Operation: responsetest.LoadOperation(t, test.route, ""), JQExpression: test.filter}
		actual := getTextBlocks(t, decodeAndRender(t.Context(), call, responsetest.NewBackendResponse(test.status, buildRows(100), "Content-Type: "+test.contentType), Options{MaxBytes: 100, JQ: test.runner}))
		if actual[0] != buildRows(4) || !strings.HasSuffix(actual[1], test.expected) {
			t.Errorf("%s: got %q", test.name, actual)
		}
	}
}

func TestSuggestedExpressionSelectsOmittedItems(t *testing.T) {
	call := Call{Operation: responsetest.LoadOperation(t, "GET /t", "")}
	opts := Options{MaxBytes: 100, JQ: sandbox.NewJQRunner()}
	body := responsetest.NewBackendResponse(200, `{"a \"b\"":[{"1":`+buildRows(100)+`}]}`)
	_, call.JQExpression, _ = strings.Cut(getTextBlocks(t, decodeAndRender(t.Context(), call, body, opts))[1], "continue with: ")
	if actual := getTextBlocks(t, decodeAndRender(t.Context(), call, body, opts))[0]; actual != `[{"id":3,"name":"row 3"},{"id":4,"name":"row 4"},{"id":5,"name":"row 5"}]` {
		t.Errorf("%s gave %s", call.JQExpression, actual)
	}
}

func TestTruncationDepthIsBounded(t *testing.T) {
	for _, form := range [][2]string{{"[", "]"}, {`{"a":`, "}"}} {
		actual, truncations, err := truncateJSON([]byte(strings.Repeat(form[0], 5000)+buildRows(100)+strings.Repeat(form[1], 5000)), 1000)
		if err != nil || !actual.IsValid() || len(truncations) != 1 || strings.Count(string(actual), form[0][:1]) != maxTruncationDepth+1 {
			t.Errorf("got %s, %v, %v", actual, truncations, err)
		}
	}
}

func generateJSON(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{rapid.Int().AsAny(), rapid.StringN(0, 200, -1).AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		child := generateJSON(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(child, 0, 15).AsAny(), rapid.MapOfN(rapid.String(), child, 0, 15).AsAny())
	}
	return rapid.OneOf(kinds...)
}

// isTruncationOf reports whether every value in part has the same path in whole.
func isTruncationOf(part, whole jsontext.Value) bool {
	if part.Kind() == '"' {
		return strings.HasPrefix(rawjson.FormatScalar(whole), strings.TrimSuffix(rawjson.DecodeString(part), truncate.Ellipsis))
	}
	if part.Kind() != whole.Kind() || (part.Kind() != '{' && part.Kind() != '[') {
		return string(part) == string(whole)
	}
	wholeItems := slices.Collect(rawjson.IterateItems(whole))
	for i, item := range slices.Collect(rawjson.IterateItems(part)) {
		if !isTruncationOf(item, wholeItems[i]) {
			return false
		}
	}
	for property := range rawjson.IterateProperties(part) {
		if !isTruncationOf(property.Value, rawjson.LookupPath(whole, rawjson.DecodeString(property.Name))) {
			return false
		}
	}
	return true
}

func TestTruncatedJSONPreservesPathsWithinLimit(t *testing.T) {
	values := generateJSON(3)
	rapid.Check(t, func(t *rapid.T) {
		whole, _ := json.Marshal(values.Draw(t, "value"))
		maxBytes := rapid.IntRange(2, 1500).Draw(t, "limit")
		part, truncations, err := truncateJSON(whole, maxBytes)
		if err != nil || len(part) > maxBytes || !part.IsValid() || !isTruncationOf(part, whole) || (len(truncations) > 0) != (len(whole) > maxBytes) {
			t.Fatalf("got %s with truncations %v, %v", part, truncations, err)
		}
	})
}

func FuzzTruncateJSON(f *testing.F) {
	f.Add(`{"a":`+buildRows(9)+`,"a":"\ud800\n\n\n"}`, uint16(90))
	f.Add(`123456789`, uint16(6))
	f.Fuzz(func(t *testing.T, whole string, maxBytes uint16) {
		part, _, err := truncateJSON([]byte(whole), int(maxBytes))
		if err == nil && (len(part) > max(int(maxBytes), 2) || !part.IsValid(rawjson.GetLenientOptions())) {
			t.Fatalf("got %s", part)
		}
	})
}

func TestWriteStreamKeepsHeadAndTail(t *testing.T) {
	stream := "started\n" + strings.Repeat("progress\n", 100) + "committed\n"
	for _, omittedBytes := range []int64{0, 5000} {
		response := responsetest.NewBackendResponse(200, stream, "Content-Type: text/event-stream")
		response.Streamed, response.OmittedBytes = true, omittedBytes
		result := decodeAndRender(t.Context(), Call{Operation: responsetest.LoadOperation(t, "POST /t", "")}, response, Options{MaxBytes: 50})
		blocks := getTextBlocks(t, result)
		if expected := "started\nprogress\n…\nprogress\ncommitted\n"; blocks[0] != expected || result.IsError {
			t.Errorf("body = %q, IsError = %v, expected %q", blocks[0], result.IsError, expected)
		}
		if expected := fmt.Sprint("Truncated from ", int64(len(stream))+omittedBytes); !strings.Contains(blocks[1], expected) {
			t.Errorf("notes = %q, expected %q", blocks[1], expected)
		}
	}
}
