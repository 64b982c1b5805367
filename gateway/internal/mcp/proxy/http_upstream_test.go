package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const (
	initializeLine  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`
	initializedLine = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	shardSchema     = `{"type":"object","properties":{"shard":{"type":"integer","x-mcp-header":"Shard"},"live":{"type":"boolean","x-mcp-header":"Live"}}}`
)

func dialHandler(t *testing.T, handler http.Handler) *Proxy {
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	endpoint, _ := url.Parse(upstream.URL + "/mcp?key=url-secret")
	p := DialURL(endpoint, http.Header{"X-Key": {"header-secret"}}, newTestOptions())
	t.Cleanup(func() { p.Close() })
	return p
}

// newToolServer returns an mcp-go server. "echo" returns its arguments and headers, "ask" elicits, and "wait" sends its start
// and cancellation to events.
func newToolServer() (s *mcpserver.MCPServer, events chan string) {
	s = mcpserver.NewMCPServer("upstream", "1", mcpserver.WithToolCapabilities(true), mcpserver.WithElicitation(), mcpserver.WithInputSchemaValidation())
	events = make(chan string, 2)
	s.AddTool(mcp.NewToolWithRawSchema("echo", "", []byte(shardSchema)), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		seen := fmt.Sprintf("%s shard=%s key=%s auth=%s.", r.Params.RawArguments, r.Header.Get("Mcp-Param-Shard"), r.Header.Get("X-Key"), r.Header.Get("Authorization"))
		return mcp.NewToolResultText(strings.ReplaceAll(seen, `"`, "'")), nil
	})
	s.AddTool(mcp.NewTool("ask"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := s.RequestElicitation(ctx, mcp.ElicitationRequest{Params: mcp.ElicitationParams{Message: "Sure?", RequestedSchema: map[string]any{"type": "object"}}})
		if err != nil {
			return nil, err
		}
		return mcp.NewToolResultText("the user said " + string(answer.Action)), nil
	})
	s.AddTool(mcp.NewTool("wait"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		events <- "started"
		<-ctx.Done()
		events <- "cancelled"
		return nil, ctx.Err()
	})
	return s, events
}

func performHandshake(client *stdioClient) {
	client.sendLine(initializeLine)
	client.sendLine(initializedLine)
	assertContains(client.t, client.readMessage().Result, "2025-11-25")
}

func TestRemoteSession(t *testing.T) {
	s, _ := newToolServer()
	transport := mcpserver.NewStreamableHTTPServer(s, mcpserver.WithStateful(true))
	var mu sync.Mutex
	var seen []string
	client := serveStdio(t, dialHandler(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		seen = append(seen, fmt.Sprintf("%s %t %s", r.Method, r.Header.Get("Mcp-Session-Id") != "", r.Header.Get("Mcp-Protocol-Version")))
		mu.Unlock()
		transport.ServeHTTP(w, r)
	})))
	performHandshake(client)
	client.sendLine(formatCall(1, "echo", `{"shard":"7"}`))
	assertContains(t, client.readMessage().Result, "{'shard':7} shard= key=header-secret")

	client.sendLine(formatCall(2, "ask", `{}`))
	client.respondTo("elicitation/create", `{"action":"decline"}`)
	assertContains(t, client.readMessage().Result, "the user said decline")

	s.DeleteTools("ask")
	client.expectMethod(jsonrpc.MethodToolsChanged)
	client.disconnect()
	if err := client.waitForExit(); err != nil {
		t.Error(err)
	}
	mu.Lock()
	defer mu.Unlock()
	slices.Sort(seen)
	if actual := strings.Join(slices.Compact(seen), ", "); actual != "DELETE true 2025-11-25, GET true 2025-11-25, POST false , POST true 2025-11-25" {
		t.Error(actual)
	}
}

func TestRemoteHeadersFollowTheRepair(t *testing.T) {
	s, _ := newToolServer()
	client := serveStdio(t, dialHandler(t, mcpserver.NewStreamableHTTPServer(s)))
	client.sendLine(formatModernRequest(1, jsonrpc.MethodCallTool, `"name":"echo","arguments":{"shard":" 07","live":"yes"},`))
	assertContains(t, client.readMessage().Raw, "{'shard':7,'live':true} shard=7")
	client.sendLine(formatModernRequest(2, jsonrpc.MethodCallTool, `"name":"echo","arguments":{"shard":null},`))
	assertContains(t, client.readMessage().Raw, "{} shard= ")
	client.sendLine(formatModernRequest(3, jsonrpc.MethodCallTool, `"name":"größe\n",`))
	assertContains(t, client.readMessage().Raw, `"id":3`, "not found")

	client.sendLine(formatModernRequest(4, jsonrpc.MethodListen, `"notifications":{"toolsListChanged":true},`))
	client.expectMethod("notifications/subscriptions/acknowledged")
	s.DeleteTools("ask")
	assertContains(t, client.expectMethod(jsonrpc.MethodToolsChanged).Meta, `subscriptionId":4`)
}

func TestRemoteCancellation(t *testing.T) {
	for protocol, line := range map[string]string{"legacy": formatCall(1, "wait", `{}`), "modern": formatModernRequest(1, jsonrpc.MethodCallTool, `"name":"wait",`)} {
		t.Run(protocol, func(t *testing.T) {
			s, events := newToolServer()
			client := serveStdio(t, dialHandler(t, mcpserver.NewStreamableHTTPServer(s, mcpserver.WithStateful(true))))
			if protocol == "legacy" {
				performHandshake(client)
			}
			client.sendLine(line)
			client.sendLine(formatCancellation(1))
			(&testPeer{t: t, received: events}).expectLines("started", "cancelled")
		})
	}
}

func TestRemoteSessionIsRenewed(t *testing.T) {
	var transport atomic.Pointer[mcpserver.StreamableHTTPServer]
	restart := func() {
		s, _ := newToolServer()
		transport.Store(mcpserver.NewStreamableHTTPServer(s, mcpserver.WithStateful(true), mcpserver.WithDisableStreaming(true)))
	}
	restart()
	client := serveStdio(t, dialHandler(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { transport.Load().ServeHTTP(w, r) })))
	performHandshake(client)
	restart()
	client.sendLine(formatCall(1, "echo", `{"shard":"7"}`))
	client.expectMethod(jsonrpc.MethodToolsChanged)
	assertContains(t, client.readMessage().Result, "{'shard':7}")
}

func TestRemoteResponses(t *testing.T) {
	const pong = `{"jsonrpc":"2.0","id":1,"result":{}}`
	for _, tt := range []struct {
		name, contentType string
		status            int
		body, expected    string
	}{
		{"indented JSON", "application/json", 200, "{\"id\": 1,\r\n \"result\": 1.0}\n", `{"id": 1,   "result": 1.0}`},
		{"events", "text/event-stream; charset=utf-8", 200, ": hi\r\n\r\nevent: other\ndata: x\n\ndata:\n\ndata:{\"id\":1,\r\ndata: \"result\":2}\r\n\r\n", `{"id":1, "result":2}`},
		{"resumed stream", "text/event-stream", 200, "id: e1\nretry: 1\ndata:\n\nid: e2\ndata: {\"cut", pong},
		{"stream without a response", "text/event-stream", 200, ": bye\n\n", "may have taken effect"},
		{"error without an id", "application/json", 400, `{"error":{"code":-32000,"message":"no session"},"id":null}`, `"id":1,"error":{"code":-32000,"message":"no session"}`},
		{"denied", "application/json", 401, `{"error":"bad key header-secret"}`, "401 Unauthorized; give wrap the server's credentials with --header"},
		{"web page", "text/html", 200, "<html>", "is this its MCP endpoint?"},
		{"cross-origin redirect", "text/plain", 307, "", "give the final URL"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			otherOrigin := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect left the origin") }))
			defer otherOrigin.Close()
			client := serveStdio(t, dialHandler(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", tt.contentType)
				switch {
				case r.URL.Path == "/mcp":
					http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
				case r.Header.Get("Last-Event-ID") == "e1":
					fmt.Fprintf(w, "data: %s\n\n", pong)
				default:
					w.Header().Set("Location", otherOrigin.URL)
					w.WriteHeader(tt.status)
					fmt.Fprint(w, tt.body)
				}
			})))
			client.sendLine(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
			actual := client.readMessage()
			if assertContains(t, actual.Raw, tt.expected); string(actual.ID) != "1" || strings.Contains(string(actual.Raw), "secret") {
				t.Errorf("actual %s", actual.Raw)
			}
		})
	}
}

func TestRemoteErrorOmitsURLSecret(t *testing.T) {
	client := serveStdio(t, dialHandler(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })))
	client.sendLine(initializeLine)
	actual := client.readMessage()
	if assertContains(t, actual.Error, "the MCP server at 127.0.0.1"); strings.Contains(string(actual.Raw), "secret") {
		t.Errorf("actual %s", actual.Raw)
	}
}

func TestRemoteQueuesAboveLimitAndForwardsCancellation(t *testing.T) {
	arrived := &testPeer{t: t, received: make(chan string, 2*jsonrpc.MaxCalls)}
	p := dialHandler(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived.received <- string(body)
		<-r.Context().Done()
	}))
	client := serveStdio(t, p)
	for id := range jsonrpc.MaxCalls + 1 {
		client.sendLine(formatModernRequest(id, "prompts/list", ""))
	}
	for range jsonrpc.MaxCalls {
		arrived.readMessage()
	}
	if !p.upstream.IsSaturated() || len(arrived.received) > 0 {
		t.Error("a request above the limit was sent")
	}
	client.sendLine(formatCancellation(0))
	arrived.expectLines(formatModernRequest(jsonrpc.MaxCalls, "prompts/list", ""))
}

// newStalledWriter reads one byte, calls onStall, and then blocks all writes.
func newStalledWriter(t *testing.T, onStall func()) io.Writer {
	out, in := io.Pipe()
	t.Cleanup(func() { out.Close() })
	go func() {
		_, _ = out.Read(make([]byte, 1))
		onStall()
	}()
	return in
}

func TestRemoteStopsWithStalledClient(t *testing.T) {
	t.Parallel()
	p := dialHandler(t, http.NotFoundHandler())
	ctx, stop := context.WithCancel(t.Context())
	in, client := io.Pipe()
	defer client.Close()
	if err := p.ServeStdio(ctx, io.MultiReader(strings.NewReader(initializeLine+"\n"), in), newStalledWriter(t, stop)); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v", err)
	}
}
