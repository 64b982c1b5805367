package gateway_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestStreamsAboveTheResultLimitAreReadToTheirEnd(t *testing.T) {
	const spec = `{"openapi":"3.1.0","info":{"title":"T","version":"1"},
		"paths":{"/events":{"get":{"operationId":"list_events"},"post":{"operationId":"start_import"}}}}`
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: started\n\n"+strings.Repeat("data: row\n\n", 20_000)+"data: committed\n\n")
	}))
	defer backend.Close()
	countRows := func(_ context.Context, _ string, input []byte) ([]byte, error) {
		return []byte(strconv.Itoa(strings.Count(string(input), "row"))), nil
	}
	server, err := gateway.New(t.Context(), []gateway.API{{SpecData: []byte(spec), BaseURL: backend.URL}}, &gateway.Options{JQ: countRows})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for _, test := range []struct{ tool, arguments, expectedPrefix, expectedSuffix string }{
		{"list_events", `{"_jq":"split(\"row\") | length - 1"}`, "20000", "20000"},
		{"start_import", `{}`, "data: started\n", "data: committed\n\n"},
	} {
		result, err := server.Call(t.Context(), test.tool, []byte(test.arguments))
		if err != nil || result.IsError {
			t.Fatalf("%s: error %v, result %.200s", test.tool, err, result.Text())
		}
		if body := string(result.Blocks[0].Data); !strings.HasPrefix(body, test.expectedPrefix) || !strings.HasSuffix(body, test.expectedSuffix) {
			t.Errorf("%s: body %.80q, expected %q ... %q", test.tool, body, test.expectedPrefix, test.expectedSuffix)
		}
	}
}
