package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

// postMessage sends a message with headers given as pairs of name and value.
func postMessage(ctx context.Context, handler http.Handler, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

// newLibraryTransport serves s through mcp-go's streamable HTTP transport, as a reference implementation.
func newLibraryTransport(s *Server) http.Handler {
	transport := mcpserver.NewStreamableHTTPServer(s.protocol, mcpserver.WithStateLess(true))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		ctx, envelope := extractArguments(r.Context(), &Request{Message: jsonrpc.ParseOrOpaque(body), Header: r.Header})
		r.Body = io.NopCloser(bytes.NewReader(envelope))
		transport.ServeHTTP(w, r.WithContext(ctx))
	})
}

func TestResponsesMatchLibraryTransport(t *testing.T) {
	s, _ := newTestServer()
	modernCall := func(name, meta string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":{"n":9007199254740993},` + meta + `}}`
	}
	modern := func(method, name string) []string {
		return []string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", method, "Mcp-Name", name}
	}
	for _, tc := range []struct {
		name, body string
		headers    []string
		status     int
	}{
		{"legacy call", formatCall(1, "echo", `{"n":1.10}`), []string{"Mcp-Protocol-Version", "2025-06-18"}, 200},
		{"legacy unknown tool", formatCall(1, "nothing", `{}`), nil, 200},
		{"unknown version", formatCall(1, "echo", `{}`), []string{"Mcp-Protocol-Version", "2020-01-01"}, 400},
		{"modern call", modernCall("echo", modernMeta), modern("tools/call", "echo"), 200},
		{"modern unknown tool", modernCall("nothing", modernMeta), modern("tools/call", "nothing"), 400},
		{"modern panic", modernCall("panic", modernMeta), modern("tools/call", "panic"), 200},
		{"name differs", modernCall("echo", modernMeta), modern("tools/call", "wait"), 400},
		{"version only in the body", modernCall("echo", modernMeta), nil, 400},
		{"version only in the header", formatCall(1, "echo", `{}`), modern("tools/call", "echo"), 400},
		{"no capabilities", modernCall("echo", `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`), modern("tools/call", "echo"), 400},
		{"null id", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, nil, 400},
		{"notification", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil, 202},
		{"legacy unknown method", `{"jsonrpc":"2.0","id":1,"method":"unknown"}`, nil, 200},
		{"modern unknown method", `{"jsonrpc":"2.0","id":1,"method":"unknown","params":{` + modernMeta + `}}`, modern("unknown", ""), 404},
		{"modern discover", `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + modernMeta + `}}`, modern("server/discover", ""), 200},
		{"modern resumption", modernCall("echo", modernMeta), append(modern("tools/call", "echo"), "Last-Event-ID", "1"), 400},
		{"modern list", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`, modern("tools/list", ""), 200},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var responses [2]struct {
				Result any
				Error  struct{ Code int }
			}
			for i, handler := range []http.Handler{newLibraryTransport(s), s} {
				w := postMessage(t.Context(), handler, "/mcp", tc.body, tc.headers...)
				if w.Code != tc.status {
					t.Errorf("%T: status %d, expected %d: %s", handler, w.Code, tc.status, w.Body)
				}
				if json.Unmarshal(w.Body.Bytes(), &responses[i]) != nil && w.Code == http.StatusBadRequest {
					responses[i].Error.Code = mcp.UNSUPPORTED_PROTOCOL_VERSION // mcp-go rejects it in plain text
				}
			}
			if diff := cmp.Diff(responses[0], responses[1]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHTTPEnforcesLimitsAndIgnoresCancellations(t *testing.T) {
	s, tools := newTestServer()
	var calls sync.WaitGroup
	for range jsonrpc.MaxCalls {
		calls.Go(func() {
			if w := postMessage(t.Context(), s, "/mcp", formatCall(1, "wait", `1`)); !strings.Contains(w.Body.String(), `"result"`) {
				t.Error(w.Body)
			}
		})
	}
	tools.waitForBlockedCalls(t, jsonrpc.MaxCalls)
	postMessage(t.Context(), s, "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	if w := postMessage(t.Context(), s, "/mcp", formatCall(2, "echo", `1`)); w.Code != http.StatusServiceUnavailable || !strings.Contains(w.Body.String(), "256") {
		t.Errorf("one call too many: %d %s", w.Code, w.Body)
	}
	tools.waitForBlockedCalls(t, jsonrpc.MaxCalls)
	close(tools.release)
	calls.Wait()

	large := formatCall(3, "echo", `"`+strings.Repeat("x", jsonrpc.MaxMessageBytes)+`"`)
	for _, body := range []io.Reader{strings.NewReader(large), io.MultiReader(strings.NewReader(large))} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/mcp", body)
		r.Header.Set("Content-Type", "application/json")
		s.ServeHTTP(w, r)
		if w.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("a message above the limit: %d", w.Code)
		}
	}
	if w := postMessage(t.Context(), s, "/mcp", formatCall(4, "echo", `"`+strings.Repeat("x", 1<<20)+`"`)); w.Body.Len() < 1<<20 {
		t.Errorf("after the rejections: %d %s", w.Code, w.Body)
	}
}

// openStream returns a function that reads the data of the next event, and "" at the stream's end.
func openStream(t *testing.T, server *httptest.Server, path string) func() string {
	t.Helper()
	response, err := server.Client().Get(server.URL + path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return data
			}
		}
		return ""
	}
}

func TestDrainClosesNotificationStream(t *testing.T) {
	s, _ := newTestServer()
	server := httptest.NewServer(s)
	defer server.Close()
	next := openStream(t, server, "/mcp")
	s.NotifyToolsChanged()
	if data := next(); !strings.Contains(data, "tools/list_changed") {
		t.Errorf("actual %q", data)
	}
	s.CloseStreams()
	if data := next(); data != "" {
		t.Errorf("actual %q", data)
	}
}

func TestSSESessionChecksOwnerAndFinishesCallsOnDrain(t *testing.T) {
	s, tools := newTestServer()
	server := httptest.NewServer(s.SSEHandler())
	defer server.Close()
	next := openStream(t, server, "/sse")
	endpoint := next()

	otherCaller := caller.NewContext(t.Context(), &caller.Caller{ID: "other"})
	if w := postMessage(otherCaller, s.SSEHandler(), endpoint, formatCall(1, "echo", `1`)); w.Code != http.StatusNotFound {
		t.Errorf("another caller's post: %d", w.Code)
	}
	postMessage(t.Context(), s.SSEHandler(), endpoint, formatCall(2, "wait", `9007199254740993`))
	tools.waitForBlockedCalls(t, 1)
	s.CloseStreams()
	close(tools.release)
	if data := next(); !strings.Contains(data, `"text":"9007199254740993"`) {
		t.Errorf("actual %q", data)
	}
	if data := next(); data != "" {
		t.Errorf("actual %q", data)
	}
}

func TestSubscriptionStreamsChangesUntilDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newTestServer()
		go func() {
			synctest.Wait()
			s.NotifyToolsChanged()
			s.CloseStreams()
		}()
		listen := `{"jsonrpc":"2.0","id":"s","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + modernMeta + `}}`
		w := postMessage(t.Context(), s, "/mcp", listen, "Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "subscriptions/listen")
		events := strings.Split(strings.TrimSpace(w.Body.String()), "\n\n")
		for i, expected := range []string{"subscriptions/acknowledged", "tools/list_changed", `"id":"s","result"`} {
			if len(events) != 3 || !strings.Contains(events[i], expected) || !strings.Contains(events[i], `subscriptionId":"s"`) {
				t.Fatalf("event %d lacks %s: %s", i, expected, w.Body)
			}
		}
	})
}

func TestStreamAboveMaxStreamsIsRejected(t *testing.T) {
	listener := httptest.NewServer(NewHTTPFrontend(nil, HTTPOptions{MaxStreams: 1}))
	t.Cleanup(listener.Close)
	openStream(t, listener, "/mcp")
	w := httptest.NewRecorder()
	listener.Config.Handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/mcp", nil))
	if w.Code != http.StatusServiceUnavailable || !strings.Contains(w.Body.String(), "limit of 1 streams") {
		t.Errorf("status %d: %s", w.Code, w.Body)
	}
}
