package gateway_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestWrapURLRejectsInvalidSettingsWithoutLeakingThem(t *testing.T) {
	for _, tt := range []struct {
		url      string
		header   http.Header
		expected string
	}{
		{"localhost:8080/secret", nil, "http(s)://HOST/PATH"},
		{"ftp://localhost/secret", nil, "http(s)://HOST/PATH"},
		{"http://localhost/%secret", nil, "http(s)://HOST/PATH"},
		{"http://localhost/", http.Header{"X-Key": {"secret\r\nX-Other: 1"}}, `"X-Key"`},
	} {
		_, err := gateway.WrapURL(tt.url, tt.header, nil)
		if actual := fmt.Sprint(err); !strings.Contains(actual, tt.expected) || strings.Contains(actual, "secret") {
			t.Errorf("%s: actual %s", tt.url, actual)
		}
	}
}

func ExampleWrapURL() {
	s := server.NewMCPServer("shop", "1.0.0", server.WithInputSchemaValidation())
	s.AddTool(mcp.NewTool("double", mcp.WithInteger("n")), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(fmt.Sprint(2 * r.GetInt("n", 0))), nil
	})
	upstream := httptest.NewServer(server.NewStreamableHTTPServer(s, server.WithStateLess(true)))
	defer upstream.Close()

	proxy, err := gateway.WrapURL(upstream.URL, nil, nil)
	if err != nil {
		log.Panic(err)
	}
	defer proxy.Close()
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"double","arguments":{"n":"21"}}}`
	if err := proxy.ServeStdio(context.Background(), strings.NewReader(call), os.Stdout); err != nil {
		log.Panic(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"42"}]}}
}
