package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	mcpserver "github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	mcpclient "github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const (
	initializeResult = `{"protocolVersion":"2025-06-18","serverInfo":{"name":"old","version":"1"},"instructions":"Add.",` +
		`"capabilities":{"tools":{"listChanged":true},"resources":{"subscribe":true},"tasks":{"list":{},"cancel":{}}}}`
	discoverResult = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"new","version":"2"}}}`
)

// testEndpoint serves a proxy over HTTP. A caller's token is its name, and "reader" is read-only.
type testEndpoint struct {
	t   *testing.T
	url string
}

func serveHTTP(t *testing.T, p *Proxy) testEndpoint {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.Header.Get("Authorization")
		r = r.WithContext(caller.NewContext(r.Context(), &caller.Caller{ID: "caller " + name, ReadOnly: name == "reader"}))
		if r.URL.Path == "/sse" || r.URL.Path == "/message" {
			p.ServeLegacySSE(w, r)
		} else {
			p.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return testEndpoint{t, s.URL}
}

// testResponse receives the HTTP status and then each message.
type testResponse struct {
	testPeer
	disconnect func()
}

// postMessage sends line as the caller name, with its protocol version's headers and then the name-value pairs in headers.
func (f testEndpoint) postMessage(name, line string, headers ...string) *testResponse {
	ctx, disconnect := context.WithCancel(f.t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.url, strings.NewReader(line))
	request.Header.Set("Content-Type", "application/json")
	if m := jsonrpc.ParseOrOpaque([]byte(line)); m.GetModernVersion() != "" {
		request.Header.Set("Mcp-Protocol-Version", m.GetModernVersion())
		request.Header.Set("Mcp-Method", m.Method)
		request.Header.Set("Mcp-Name", m.Name)
	}
	request.Header.Set("Authorization", name)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	r := &testResponse{testPeer{t: f.t, received: make(chan string, 16)}, disconnect}
	go func() {
		reader, err := http.DefaultClient.Do(request)
		if err != nil {
			return
		}
		defer reader.Body.Close()
		r.received <- fmt.Sprint(reader.StatusCode)
		if reader.Header.Get("Content-Type") != "text/event-stream" {
			body, _ := io.ReadAll(reader.Body)
			r.received <- string(body)
			return
		}
		for lines := bufio.NewScanner(reader.Body); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				r.received <- data
			}
		}
		r.received <- "end"
	}()
	return r
}

func (r *testResponse) expectResponse(status string, parts ...string) {
	r.t.Helper()
	r.expectLines(status)
	assertContains(r.t, r.readMessage().Raw, parts...)
}

func rejectMethod(server *testPeer, method string) {
	server.sendLine(string(jsonrpc.WithID(jsonrpc.NewErrorMessage(-32601, "unknown"), server.expectMethod(method).ID).Raw))
}

// startSharedLegacyServer returns a multiplexing proxy of a legacy server, with its tools cached.
func startSharedLegacyServer(t *testing.T) (*Proxy, testEndpoint, *testPeer) {
	p, server := newMockedProxy(t)
	f := serveHTTP(t, p)
	listed := f.postMessage("", listLine)
	assertContains(t, server.respondTo(jsonrpc.MethodInitialize, initializeResult).Raw, `"capabilities":{}`)
	server.expectMethod(jsonrpc.MethodInitialized)
	server.respondWithTools(addTool, `{"name":"look","annotations":{"readOnlyHint":true},"inputSchema":{}}`)
	listed.expectResponse("200", `"id":"list"`, addTool)
	return p, f, server
}

func TestCallersWithEqualIDsAreIsolated(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	line := "{\"id\":1,\n\"method\":\"tools/call\",\"params\":{\"name\":\"add\",\"arguments\":{\"n\":\"%d\"},\"_meta\":{\"progressToken\":\"p\"}}}"
	ann := f.postMessage("ann", fmt.Sprintf(line, 1))
	forAnn := server.readMessage()
	bob := f.postMessage("bob", fmt.Sprintf(line, 2))
	forBob := server.readMessage()
	assertContains(t, forBob.Raw, `{"n":2}`)

	progress := `{"method":"notifications/progress","params":{"progressToken":%s,"message":%q}}`
	server.sendLine(`{"method":"notifications/message","params":{"data":"whose?"}}`)
	server.sendLine(fmt.Sprintf(progress, `"p"`, "nobody's"))
	server.sendLine(fmt.Sprintf(progress, rawjson.LookupPath(forBob.Meta, "progressToken"), "bob's"))
	server.sendLine(formatResult(forBob.ID, `"two"`))
	server.sendLine(formatResult(forAnn.ID, `"one"`))
	bob.expectLines("200", fmt.Sprintf(progress, `"p"`, "bob's"), `{"jsonrpc":"2.0","id":1,"result":"two"}`, "end")
	ann.expectLines("200", `{"jsonrpc":"2.0","id":1,"result":"one"}`)
}

func TestOnlyDisconnectCancelsStatelessCall(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	kept := f.postMessage("ann", formatCall(1, "add", `{}`))
	forKept := server.readMessage()
	dropped := f.postMessage("ann", formatCall(2, "add", `{}`))
	forDropped := server.readMessage()

	f.postMessage("ann", formatCancellation(1)).expectLines("202")
	f.postMessage("bob", formatCancellation(string(forKept.ID))).expectLines("202")
	f.postMessage("bob", formatResult(forKept.ID, `"forged"`)).expectLines("202")
	dropped.disconnect()
	server.expectLines(formatCancellation(string(forDropped.ID)))
	server.sendLine(formatResult(forKept.ID, `"real"`))
	kept.expectResponse("200", "real")
}

// openSSE returns an endpoint that posts to a new SSE session of the caller name.
func (f testEndpoint) openSSE(name string) testEndpoint {
	request, _ := http.NewRequestWithContext(f.t.Context(), http.MethodGet, f.url+"/sse", nil)
	request.Header.Set("Authorization", name)
	stream, err := http.DefaultClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { stream.Body.Close() })
	var path string
	if _, err := fmt.Fscanf(stream.Body, "event: endpoint\ndata: %s\n", &path); err != nil {
		f.t.Fatal(err)
	}
	return testEndpoint{f.t, f.url + path}
}

func TestSSESessionCancelsOnlyItsOwnCalls(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	first, second := f.openSSE("ann"), f.openSSE("ann")
	first.postMessage("ann", formatCall(1, "add", `{}`)).expectLines("202")
	server.readMessage()
	second.postMessage("ann", formatCall(1, "add", `{}`)).expectLines("202")
	forSecond := server.readMessage()

	first.postMessage("bob", formatCancellation(1)).expectLines("404")
	second.postMessage("ann", formatCancellation(1)).expectLines("202")
	server.expectLines(formatCancellation(string(forSecond.ID)))
}

func TestTasksBelongToTheirCaller(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	started := f.postMessage("ann", formatCall(1, "add", `{}`))
	server.respondTo(jsonrpc.MethodCallTool, `{"task":{"taskId":"t1"}}`)
	started.expectResponse("200", "t1")

	const fetch = `{"id":2,"method":"tasks/result","params":{"taskId":"t1"}}`
	f.postMessage("bob", fetch).expectResponse("200", "no such task")
	f.postMessage("bob", `{"id":3,"method":"tasks/list"}`).expectResponse("200", "-32601")
	fetched := f.postMessage("ann", fetch)
	server.respondTo("tasks/result", `"done"`)
	fetched.expectResponse("200", "done")
}

func TestReadOnlyCallerIsLimitedToReadOnlyTools(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	f.postMessage("reader", formatCall(1, "add", `{}`)).expectResponse("200", `"isError":true`, "may only read")
	f.postMessage("reader", `{"id":1,"method":"custom/erase"}`).expectResponse("200", "may only read")
	for _, names := range []string{`"name":"add","name":"look"`, `"name":"look","Name":"add"`, `"name":"add"},"params":{"name":"look"`} {
		f.postMessage("reader", `{"id":1,"method":"tools/call","params":{`+names+`}}`).expectResponse("200", "duplicate property")
	}
	looked := f.postMessage("reader", formatCall(1, "look", `{}`))
	server.respondTo(jsonrpc.MethodCallTool, `"seen"`)
	looked.expectResponse("200", "seen")
	listed := f.postMessage("reader", listLine)
	server.respondWithTools(addTool, `{"name":"look","annotations":{"readOnlyHint":true}}`)
	listed.expectResponse("200", `"tools":[{"name":"look"`)
}

func TestMultiplexerRespondsToServerRequests(t *testing.T) {
	_, _, server := startSharedLegacyServer(t)
	server.sendLine(`{"id":1,"method":"ping"}`)
	server.expectLines(`{"jsonrpc":"2.0","id":1,"result":{}}`)
	server.sendLine(`{"id":2,"method":"elicitation/create"}`)
	assertContains(t, server.readMessage().Raw, `"id":2`, "-32601")
}

func TestInputRequiredIsAnErrorForLegacyCaller(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	called := f.postMessage("", formatCall(1, "add", `{}`))
	server.respondTo(jsonrpc.MethodCallTool, `{"resultType":"input_required"}`)
	called.expectResponse("200", `"error"`, "requires a client with protocol version 2026-07-28")
}

func TestModernCallerOfALegacyServer(t *testing.T) {
	p, f, server := startSharedLegacyServer(t)
	f.postMessage("", initializeLine).expectResponse("200", `"protocolVersion":"2025-06-18"`, `"resources":{},"tasks":{"cancel":{}}`, "Add.")

	discovered := f.postMessage("", formatModernRequest(1, jsonrpc.MethodDiscover, ""))
	rejectMethod(server, jsonrpc.MethodDiscover)
	discovered.expectResponse("200", `"supportedVersions":["2026-07-28"`, `serverInfo":{"name":"old"`, `"resultType":"complete"`, `"ttlMs":0`)

	called := f.postMessage("", formatModernRequest(2, jsonrpc.MethodCallTool, `"name":"add","arguments":{"n":"1"},`))
	assertContains(t, server.respondTo(jsonrpc.MethodCallTool, `{"content":[]}`).Raw, `"params":{"name":"add","arguments":{"n":1}}`)
	called.expectResponse("200", `{"content":[],"resultType":"complete"}`)

	listening := f.postMessage("", formatModernRequest(3, jsonrpc.MethodListen, `"notifications":{"toolsListChanged":true,"promptsListChanged":true},`))
	listening.expectResponse("200", "acknowledged", `"notifications":{"toolsListChanged":true}`)
	server.sendLine(`{"method":"notifications/prompts/list_changed"}`)
	server.sendLine(changedLine)
	assertContains(t, listening.expectMethod(jsonrpc.MethodToolsChanged).Meta, `subscriptionId":3`)
	p.CloseStreams()
	assertContains(t, listening.readMessage().Result, `subscriptionId":3`)
}

func TestCallersOfAModernOnlyServer(t *testing.T) {
	p, server := newMockedProxy(t)
	f := serveHTTP(t, p)
	initialized := f.postMessage("", initializeLine)
	rejectMethod(server, jsonrpc.MethodInitialize)
	server.respondTo(jsonrpc.MethodDiscover, discoverResult)
	initialized.expectResponse("200", `"protocolVersion":"2025-11-25"`, `"serverInfo":{"name":"new"`)

	called := f.postMessage("", formatCall(1, "add", `{"n":"1"}`))
	assertContains(t, server.respondWithTools(addTool).Meta, modernMeta)
	assertContains(t, server.respondTo(jsonrpc.MethodCallTool, `{"resultType":"input_required"}`).Raw, modernMeta, `{"n":1}`)
	called.expectResponse("200", "requires a client with protocol version 2026-07-28")

	listening := f.postMessage("", formatModernRequest(7, jsonrpc.MethodListen, `"notifications":{"resourceSubscriptions":["a:b"],"taskIds":["t"]},`))
	listen := server.expectMethod(jsonrpc.MethodListen)
	assertContains(t, listen.Raw, `"notifications":{"resourceSubscriptions":["a:b"]}`)
	const updated = `{"method":"notifications/resources/updated","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":%s}}}`
	server.sendLine(fmt.Sprintf(updated, listen.ID))
	listening.expectLines("200", fmt.Sprintf(updated, "7"))
	listening.disconnect()
	server.expectLines(formatCancellation(string(listen.ID)))
}

func TestMultiplexerRejectsMalformedRequests(t *testing.T) {
	_, f, _ := startSharedLegacyServer(t)
	list := formatModernRequest(1, jsonrpc.MethodListTools, "")
	f.postMessage("", `{"id":1,`).expectResponse("400", "-32700")
	f.postMessage("", `[]`).expectResponse("400", "batches")
	f.postMessage("", `{"id":1}`).expectResponse("400", "no method")
	f.postMessage("", `{"id":null,"method":"ping"}`).expectResponse("400", "string or a number")
	f.postMessage("", listLine, "Content-Type", "text/plain").expectResponse("415")
	f.postMessage("", listLine, "Mcp-Protocol-Version", "2026-07-28").expectResponse("400", "-32602")
	f.postMessage("", list, "Mcp-Method", "ping").expectResponse("400", "-32020")
	f.postMessage("", list, "Mcp-Protocol-Version", "2025-11-25").expectResponse("400", "-32020")
	f.postMessage("", strings.Replace(list, "2026", "2099", 1)).expectResponse("400", "-32022", `"supported":["2026-07-28"`)
	f.postMessage("", formatModernRequest(1, jsonrpc.MethodInitialize, "")).expectResponse("404", "-32601")
}

func TestServerExitFailsCallsAndReadiness(t *testing.T) {
	p, f, server := startSharedLegacyServer(t)
	if err := p.CheckReady(); err != nil {
		t.Error(err)
	}
	called := f.postMessage("", formatCall(1, "add", `{}`))
	server.readMessage()
	p.Close()
	called.expectResponse("200", mcpclient.ErrServerStopped.Error())
	if p.CheckReady() == nil || p.ServeStdio(t.Context(), nil, nil) == nil {
		t.Error("a closed proxy is ready or serves stdio")
	}
}

func TestSharedRemoteGetsMirroredHeadersAndNoToken(t *testing.T) {
	s, _ := newToolServer()
	f := serveHTTP(t, dialHandler(t, mcpserver.NewStreamableHTTPServer(s, mcpserver.WithStateful(true))))
	line := formatModernRequest(1, jsonrpc.MethodCallTool, `"name":"echo","arguments":{"shard":"07"},`)
	f.postMessage("ann", line, "Mcp-Param-Shard", "07").expectResponse("200", "{'shard':7} shard=7 key=header-secret auth=.")
	f.postMessage("ann", line, "Mcp-Param-Shard", "8").expectResponse("400", "-32020")
	f.postMessage("ann", formatCall(1, "echo", `{"shard":"07"}`)).expectResponse("200", "{'shard':7} shard= key=header-secret auth=.")
}

func TestOfficialClientsShareOneServer(t *testing.T) {
	s, _ := newToolServer()
	f := serveHTTP(t, dialHandler(t, mcpserver.NewStreamableHTTPServer(s, mcpserver.WithStateful(true))))
	var callers sync.WaitGroup
	for i := range 9 {
		var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: f.url}
		version := []string{"2024-11-05", "2025-11-25", "2026-07-28"}[i%3]
		if version == "2024-11-05" {
			transport = &sdk.SSEClientTransport{Endpoint: f.url + "/sse"}
		}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		if _, err := session.ListTools(t.Context(), nil); err != nil || session.InitializeResult().ProtocolVersion != version {
			t.Fatalf("%s: negotiated %s, %v", version, session.InitializeResult().ProtocolVersion, err)
		}
		callers.Go(func() {
			for shard := i * 100; shard < i*100+20; shard++ {
				result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "echo", Arguments: map[string]string{"shard": fmt.Sprint(shard)}})
				if err != nil {
					t.Error(err)
					return
				}
				assertContains(t, []byte(result.Content[0].(*sdk.TextContent).Text), fmt.Sprintf("{'shard':%d}", shard))
			}
		})
	}
	callers.Wait()
}

// BenchmarkMultiplexer measures the multiplexer's overhead for a repaired call at several payload sizes.
func BenchmarkMultiplexer(b *testing.B) {
	for _, size := range []int{0, 12_000, 120_000} {
		b.Run(fmt.Sprint("bytes=", size), func(b *testing.B) {
			p := newProxy(&immediateTransport{mockTransport{finished: make(chan struct{})}}, nil, newTestOptions())
			defer p.Close()
			line := formatCall(1, "add", `{"n":"1","text":"`+strings.Repeat("x", size)+`"}`)
			b.ReportAllocs()
			for b.Loop() {
				w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(line))
				r.Header.Set("Content-Type", "application/json")
				if p.ServeHTTP(w, r); !strings.Contains(w.Body.String(), `"result"`) {
					b.Fatal(w.Body)
				}
			}
		})
	}
}

// immediateTransport responds to every request synchronously with the same result.
type immediateTransport struct{ mockTransport }

func (s *immediateTransport) SendMessage(m mcpclient.Outbound) {
	s.receive(mcpclient.Inbound{Message: jsonrpc.Message{ID: m.ID, Result: []byte(`{"tools":[` + addTool + `]}`)}})
}
