package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const searchTools = "search_operations describe_operation call_read_operation call_write_operation"

// buildSpecOfSize returns a spec with that many operations, named get_0 and so on.
func buildSpecOfSize(operations int) []byte {
	paths := make([]string, operations)
	for i := range paths {
		paths[i] = fmt.Sprintf(`"/things%d":{"get":{"operationId":"get_%d"}}`, i, i)
	}
	return []byte(`{"openapi":"3.1.0","info":{"title":"T","version":"1"},"paths":{` + strings.Join(paths, ",") + `}}`)
}

func TestAutoSearchesAbove100000Bytes(t *testing.T) {
	for descriptionBytes, isSearchExpected := range map[int]bool{750: false, 850: true} {
		description := `"description":"` + strings.Repeat("a", descriptionBytes) + `","operationId"`
		api := gateway.API{SpecData: []byte(strings.ReplaceAll(string(buildSpecOfSize(100)), `"operationId"`, description))}
		listed, _ := openShopGateway(t, api, &gateway.Options{Tools: gateway.ToolsAll})
		list, err := json.Marshal(listed.Tools(t.Context()))
		if err != nil || len(list) > 100_000 != isSearchExpected {
			t.Fatalf("the full list has %d bytes: %v", len(list), err)
		}
		automatic, _ := openShopGateway(t, api, nil)
		if isSearch := strings.HasPrefix(listToolNames(t.Context(), automatic), "search_operations"); isSearch != isSearchExpected {
			t.Errorf("search mode is %t for a list of %d bytes", isSearch, len(list))
		}
	}
}

func TestAutoSearchesAbove120Operations(t *testing.T) {
	listed, _ := openShopGateway(t, gateway.API{SpecData: buildSpecOfSize(120)}, nil)
	if actual := len(listed.Tools(t.Context())); actual != 120 {
		t.Errorf("%d tools", actual)
	}
	if _, err := listed.Call(t.Context(), "call_write_operation", []byte(`{"name":"get_1"}`)); err == nil {
		t.Error("a search-mode tool ran outside search mode")
	}
	searched, backend := openShopGateway(t, gateway.API{SpecData: buildSpecOfSize(121)}, nil)
	if actual := listToolNames(t.Context(), searched); actual != searchTools {
		t.Errorf("tools: %s", actual)
	}
	mustCall(t.Context(), t, searched, "get_7", `{}`)
	if actual := backend.takeRequests(); actual != "GET /things7" {
		t.Errorf("by its own name: %q", actual)
	}
}

func TestSearchModeTools(t *testing.T) {
	// The runner replaces gojq, which has its own tests, and echoes its input.
	jq := func(_ context.Context, expression string, input []byte) ([]byte, error) {
		return json.Marshal(expression + " on " + string(input[:2]))
	}
	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Tools: gateway.ToolsSearch, JQ: jq})
	for _, tc := range []struct {
		tool, arguments, sent, fragment string
		isRejected                      bool
	}{
		{tool: "search_operations", arguments: `"{\"query\":\"remove a lamp\",\"limit\":\"1\"}"`, fragment: "DELETE /lamps/{id}"},
		{tool: "search_operations", arguments: `{"q":"lamp"}`, fragment: "query", isRejected: true},
		{tool: "describe_operation", arguments: `{"name":"create_order"}`, fragment: "// Run with call_write_operation.\n"},
		{tool: "describe_operation", arguments: `{"name":"create_order","format":"json-schema"}`, fragment: `"callWith":"call_write_operation"`},
		{tool: "describe_operation", arguments: `{"name":"create_order","format":"json-schema","path":"a"}`, fragment: "path applies only", isRejected: true},
		{tool: "describe_operation", arguments: `{"name":"list_lamps","path":"top_k"}`, fragment: "type Part = /* @exclusiveMinimum 0 */ integer"},
		{tool: "describe_operation", arguments: `{"name":"list_lamps","path":"topk"}`, fragment: "did you mean top_k?", isRejected: true},
		{tool: "describe_operation", arguments: `{"name":"list_lamps","path":"zzzzzzzz"}`, fragment: "its properties include", isRejected: true},
		{tool: "describe_operation", arguments: `{"name":"create_order","_jq":".name"}`, fragment: ".name on {"},
		{tool: "describe_operation", arguments: `{"name":"createorder"}`, fragment: "did you mean create_order", isRejected: true},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","arguments":"{\"top_k\":\"5\"}"}`, sent: "GET /v1/lamps?top_k=5"},
		{tool: "call_read_operation", arguments: `{"name":"GET /lamps"}`, sent: "GET /v1/lamps"},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","_jq":".id"}`, sent: "GET /v1/lamps", fragment: ".id on {"},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","arguments":{"_jq":".id"}}`, sent: "GET /v1/lamps", fragment: ".id on {"},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","_jq":".["}`, fragment: "jq", isRejected: true},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","arguments":"{\"top_k\":"}`, fragment: "arguments", isRejected: true},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","top_k":5}`, fragment: `received 5. Send the operation's name in "name"`, isRejected: true},
		{tool: "call_write_operation", arguments: `{"name":"delete_lamp","id":1}`, fragment: `arguments inside "arguments"`, isRejected: true},
		{tool: "call_read_operation", arguments: `{"name":"list_lamps","_pages":101}`, fragment: "received 101. Send a smaller number.", isRejected: true},
		{tool: "call_read_operation", arguments: `{"name":"delete_lamp","arguments":{"id":1}}`, fragment: "call_write_operation", isRejected: true},
		{tool: "call_write_operation", arguments: `{"name":"delete_lamp","arguments":{"id":9007199254740993}}`, sent: "DELETE /v1/lamps/9007199254740993"},
	} {
		result := mustCall(t.Context(), t, g, tc.tool, tc.arguments)
		if sent := backend.takeRequests(); sent != tc.sent || result.Refused != tc.isRejected || !strings.Contains(result.Text(), tc.fragment) {
			t.Errorf("%s %s: sent %q, result %s", tc.tool, tc.arguments, sent, result.Text())
		}
	}
}

func TestDescribeIsListedWhenASchemaIsPruned(t *testing.T) {
	g, _ := openShopGateway(t, gateway.API{SpecData: []byte(`{"openapi":"3.1.0","info":{"title":"T","version":"1"},
		"paths":{"/trees":{"post":{"operationId":"plant","requestBody":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Tree"}}}}}}},
		"components":{"schemas":{"Tree":{"type":"object","properties":{"twigs":{"type":"array","items":{"$ref":"#/components/schemas/Tree"}}}}}}}`)}, nil)
	if actual := listToolNames(t.Context(), g); actual != "plant describe_operation" {
		t.Errorf("tools: %s", actual)
	}
	assertContains(t, mustCall(t.Context(), t, g, "describe_operation", `{"name":"plant"}`).Text(), "twigs?: unknown /* same as twigs */[]")
	assertContains(t, mustCall(t.Context(), t, g, "describe_operation", `{"name":"plant","format":"json-schema"}`).Text(), "$ref", "twigs")
}

func TestGitHubFitsInAFewKilobytes(t *testing.T) {
	directory := os.Getenv("SPECS_DIR")
	if directory == "" {
		t.Skip("SPECS_DIR is not set")
	}
	g, _ := openShopGateway(t, gateway.API{Spec: filepath.Join(directory, "@octokit/openapi/generated/api.github.com.json")}, &gateway.Options{JQ: gateway.ChildJQ()})
	list, err := json.Marshal(g.Tools(t.Context()))
	if err != nil || len(list) >= 4000 {
		t.Errorf("the list has %d bytes: %v", len(list), err)
	}
	if hits := mustCall(t.Context(), t, g, "search_operations", `{"query":"review a pull request"}`).Text(); len(hits) >= 2000 {
		t.Errorf("five hits have %d bytes", len(hits))
	}
}
