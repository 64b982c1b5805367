package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// summarizeAuditLog returns one string for each record.
func summarizeAuditLog(t *testing.T, path string) (summaries []string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	for line := range strings.Lines(string(content)) {
		var r gateway.AuditRecord
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Error(err)
		}
		var summary strings.Builder
		fmt.Fprint(&summary, r.Tool, " ", r.Operation, " ", r.Outcome, " ", r.Status, " ", r.Request)
		for _, repair := range r.Repairs {
			fmt.Fprintf(&summary, " %s:%s>%s", repair.Path, string(repair.Before), string(repair.After))
		}
		summaries = append(summaries, strings.Join(strings.Fields(summary.String()), " "))
	}
	return summaries
}

// blockAuditLog makes each later append to path fail, also for root.
func blockAuditLog(t *testing.T, path string) {
	t.Helper()
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestAuditLogRecordsEveryCall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	g, _ := openShopGateway(t, gateway.API{}, &gateway.Options{AuditLog: path, Tools: gateway.ToolsSearch})
	mustCall(t.Context(), t, g, "list_lamps", `{"top_k":"3"}`)
	mustCall(t.Context(), t, g, "call_write_operation", `{"name":"delete_lamp","arguments":"{\"id\":\"4\"}"}`)
	mustCall(t.Context(), t, g, "delete_lamp", `{"id":"all"}`)
	_, _ = g.Call(t.Context(), "drop_table", nil)
	_, _ = g.DryRun(t.Context(), "delete_lamp", []byte(`{"id":5}`))
	const repairs = ` DELETE /lamps/4 arguments:"{\"id\":\"4\"}">{"id":"4"} id:"4">4`
	expected := []string{
		`list_lamps list_lamps ok 200 GET /lamps?top_k=3 top_k:"3">3`,
		"call_write_operation delete_lamp started 0" + repairs,
		"call_write_operation delete_lamp ok 200" + repairs,
		"delete_lamp delete_lamp refused 0",
		"drop_table refused 0",
		"delete_lamp delete_lamp dry_run 0 DELETE /lamps/5",
	}
	if diff := cmp.Diff(expected, summarizeAuditLog(t, path)); diff != "" {
		t.Error(diff)
	}
}

func assertNotLogged(t *testing.T, path, secret string) {
	t.Helper()
	if content, err := os.ReadFile(path); err != nil || strings.Contains(string(content), secret) || !strings.Contains(string(content), "REDACTED") {
		t.Errorf("expected REDACTED instead of %q: %s, %v", secret, content, err)
	}
}

func TestAuditLogMasksPasswordFormat(t *testing.T) {
	const spec = `
openapi: 3.1.0
info: {title: Doors, version: "1"}
paths:
  /doors/{code}:
    post:
      operationId: unlock
      parameters:
        - {name: code, in: path, required: true, schema: {type: string, format: password}}
        - {name: otp, in: query, schema: {anyOf: [{type: string, format: password}, {type: "null"}]}}
      requestBody: {content: {application/json: {schema: {properties: {owner: {$ref: "#/components/schemas/Owner"}}}}}}
components:
  schemas:
    Pin: {type: string, format: password}
    Owner:
      properties:
        spin: {type: string}
        pin: {$ref: "#/components/schemas/Pin"}
        backup_pins: {type: array, items: {$ref: "#/components/schemas/Pin"}}
        deputy: {$ref: "#/components/schemas/Owner"}
`
	const arguments = `{"code":"a7777777","otp":7777777,"owner":{"spin":"visible","pin":"b7777777","deputy":{"backupPins":["c7777777"]}}}`
	for _, tt := range []struct{ toolName, arguments string }{
		{"unlock", arguments},
		{"unlock", strings.TrimSuffix(arguments, "}}}") + ",,"},
		{"call_write_operation", `{"name":"POST /doors/{code}","arguments":` + arguments + `}`},
		{"call_write_operation", fmt.Sprintf("%q", `{"name":"unlock","arguments":`+arguments+`}`)},
		{"call_read_operation", fmt.Sprintf(`{"name":"unlock","arguments":%q}`, arguments)},
		{"run_read_script", `{"code":"await api.unlock({code: 'a7777777', owner: {spin: 'visible'}})"}`},
		{"run_write_script", `{"code":"await api['POST /doors/{code}']({code: 'a7777777', owner: {spin: 'visible'}})"}`},
		{"run_write_script", `{"code":"await api.unlock({code: 'a7777777', owner: {spin: 'visible'}})"}`},
	} {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		g := openGateway(t, &gateway.Options{AuditLog: path, Tools: gateway.ToolsSearch, Scripts: gateway.ScriptsOn},
			gateway.API{SpecData: []byte(spec), BaseURL: startServer(t, func(http.ResponseWriter, *http.Request) {})})
		mustCall(t.Context(), t, g, tt.toolName, tt.arguments)
		assertNotLogged(t, path, "7777777")
		content, _ := os.ReadFile(path)
		assertContains(t, string(content), "visible")
	}
}

func TestWriteIsSentOnlyAfterItsAuditRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	var writeCount atomic.Int32
	baseURL := startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodDelete {
			return
		}
		writeCount.Add(1)
		assertContains(t, strings.Join(summarizeAuditLog(t, path), ""), "started 0 DELETE /lamps/1")
	})
	g := openGateway(t, &gateway.Options{AuditLog: path}, gateway.API{Spec: shopSpec, BaseURL: baseURL})
	mustCall(t.Context(), t, g, "delete_lamp", `{"id":1}`)
	blockAuditLog(t, path)
	write, read := mustCall(t.Context(), t, g, "delete_lamp", `{"id":2}`), mustCall(t.Context(), t, g, "get_lamp", `{"id":2}`)
	if !write.Refused || read.IsError || writeCount.Load() != 1 {
		t.Errorf("%d writes were sent; the write returned %q and the read %q", writeCount.Load(), write.Text(), read.Text())
	}
}

func TestProxyWritesAuditLog(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"add","arguments":{"n":"1","pin":"hunter2"}}}`
	const handshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`
	for name, sendCall := range map[string]func(*gateway.Proxy) string{
		"stdio": func(proxy *gateway.Proxy) string {
			var output strings.Builder
			_ = proxy.ServeStdio(t.Context(), strings.NewReader(handshake+"\n"+call+"\n"), &output)
			return output.String()
		},
		"http": func(proxy *gateway.Proxy) string {
			postMessage := func(message, sessionID string) *httptest.ResponseRecorder {
				r, w := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(message)), httptest.NewRecorder()
				r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": {sessionID}}
				proxy.ServeHTTP(w, r)
				return w
			}
			return postMessage(call, postMessage(handshake, "").Header().Get("Mcp-Session-Id")).Body.String()
		},
	} {
		t.Run(name, func(t *testing.T) {
			var callCount atomic.Int32
			upstream := server.NewMCPServer("adder", "1")
			upstream.AddTool(mcp.NewTool("add", mcp.WithNumber("n"), mcp.WithString("pin", func(schema map[string]any) { schema["format"] = "password" })), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				callCount.Add(1)
				return mcp.NewToolResultText("added"), nil
			})
			endpoint, path := startServer(t, server.NewStreamableHTTPServer(upstream).ServeHTTP), filepath.Join(t.TempDir(), "audit.jsonl")
			openProxy := func() *gateway.Proxy {
				proxy, err := gateway.WrapURL(endpoint, nil, &gateway.ProxyOptions{AuditLog: path})
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = proxy.Close() })
				return proxy
			}
			assertContains(t, sendCall(openProxy()), "added")
			if diff := cmp.Diff([]string{`add started 0 n:"1">1`, `add ok 0 n:"1">1`}, summarizeAuditLog(t, path)); diff != "" {
				t.Error(diff)
			}
			assertNotLogged(t, path, "hunter2")
			if content, _ := os.ReadFile(path); strings.Count(string(content), `"client":"c"`) != 2 {
				t.Errorf("expected the client's name in both records:\n%s", content)
			}
			blocked := openProxy()
			blockAuditLog(t, path)
			if output := sendCall(blocked); !strings.Contains(output, "audit log cannot be written") || callCount.Load() != 1 {
				t.Errorf("the server received %d calls, and the client %s", callCount.Load(), output)
			}
		})
	}
}
