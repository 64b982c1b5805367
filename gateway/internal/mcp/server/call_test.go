package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const (
	initializeWithElicitation = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"editor","version":"2"}}}`
	metaWithElicitation = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}},"io.modelcontextprotocol/clientInfo":{"name":"agent","version":"3"}}`
)

func TestCallRequestIdentifiesTheClient(t *testing.T) {
	s, _ := newTestServer()
	client := connectStdio(t, s)
	client.sendLines(formatCall(1, "client", `{}`))
	client.expectLine(`"///false"`)
	client.sendLines(initializeWithElicitation)
	client.expectLine(`"result"`)
	client.sendLines(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"client",` + metaWithElicitation + `}}`)
	client.expectLine(`"agent/3/2026-07-28/true"`)
	client.sendLines(formatCall(3, "client", `{}`))
	client.expectLine(`"editor/2/2025-06-18/true"`)

	for _, contentType := range []string{"application/json", "application/json; charset=utf-8"} {
		response := postMessage(t.Context(), s, "/mcp", formatCall(1, "client", `{}`), "Mcp-Protocol-Version", "2025-11-25", "Content-Type", contentType)
		if !strings.Contains(response.Body.String(), `"//2025-11-25/false"`) {
			t.Errorf("%s: %s", contentType, response.Body)
		}
	}

	listener := httptest.NewServer(s.SSEHandler())
	t.Cleanup(listener.Close)
	readEvent := openStream(t, listener, "/sse")
	endpoint := readEvent()
	postMessage(t.Context(), s.SSEHandler(), endpoint, initializeWithElicitation)
	readEvent()
	postMessage(t.Context(), s.SSEHandler(), endpoint, formatCall(2, "client", `{}`))
	if actual := readEvent(); !strings.Contains(actual, `"editor/2/2025-06-18/true"`) {
		t.Errorf("SSE: %s", actual)
	}
}

func TestInputRequiredRoundTrip(t *testing.T) {
	s, _ := newTestServer()
	client := connectStdio(t, s)
	client.sendLines(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"confirm",` + metaWithElicitation + `}}`)
	client.expectLine(`"resultType":"input_required"`, `"inputRequests":{"q":{"method":"elicitation/create"`, `"Delete?"`, `"requestState":"state-1"`)
	client.sendLines(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"confirm","requestState":"state-1",` +
		`"inputResponses":{"q":{"action":"decline"}},` + metaWithElicitation + `}}`)
	client.expectLine(`"resultType":"complete"`, `"state-1/decline"`)
}

var callEnvelopes = []struct {
	properties string
	isPlain    bool
}{
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo","arguments":{"a":1}}`, true},
	{`"params":{"_meta":{"progressToken":1,"x/y":[]},"name":"client"},"id":"a","jsonrpc":"2.0"`, true},
	{`"jsonrpc":"2.0","id":9007199254740993,"params":{"name":"unknown"}`, true},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"panic","arguments":null}`, true},
	{`"jsonrpc":"1.0","id":1,"params":{"name":"echo"}`, false},
	{`"jsonrpc":"2.0","id":null,"params":{"name":"echo"}`, false},
	{`"jsonrpc":"2.0","params":{"name":"echo"},"ID":1`, false},
	{`"jsonrpc":"2.0","id":1,"result":{},"params":{"name":"echo"}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":7}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo","name":"client"}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo"},"params":{"arguments":{}}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo","Arguments":{}}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo","requestState":"s"}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo","_meta":[]}`, false},
	{`"jsonrpc":"2.0","id":1,"params":{"name":"echo",` + modernMeta + `}`, false},
}

func parseCall(properties string) jsonrpc.Message {
	return jsonrpc.ParseOrOpaque([]byte(`{"method":"tools/call",` + properties + `}`))
}

func TestOnlyPlainCallsBypassProtocol(t *testing.T) {
	for _, envelope := range callEnvelopes {
		if message := parseCall(envelope.properties); message.IsPlainCall() != envelope.isPlain {
			t.Errorf("IsPlainCall() = %t for %s", !envelope.isPlain, message.Raw)
		}
	}
}

// FuzzPlainCall checks that a call gets the same response with and without mcp-go.
func FuzzPlainCall(f *testing.F) {
	for _, envelope := range callEnvelopes {
		f.Add(envelope.properties)
	}
	s, tools := newTestServer()
	close(tools.release)
	f.Fuzz(func(t *testing.T, properties string) {
		request := &Request{Message: parseCall(properties), Header: http.Header{}}
		if request.Name == "confirm" || json.Unmarshal(request.Raw, new(any)) != nil { // mcp-go rejects a number beyond float64
			return
		}
		var actual, expected any
		direct, _ := appendResponse(nil, request.ID, s.handleMessage(t.Context(), request))
		delegated, _ := appendResponse(nil, request.ID, s.handleWithProtocol(t.Context(), request))
		actualErr, expectedErr := json.Unmarshal(direct, &actual), json.Unmarshal(delegated, &expected)
		if !cmp.Equal(actual, expected) || (actualErr == nil) != (expectedErr == nil) {
			t.Errorf("response to %s is %s, expected %s", request.Raw, direct, delegated)
		}
	})
}

func TestRequestIDIsExclusiveUntilResponse(t *testing.T) {
	s, tools := newTestServer()
	client := connectStdio(t, s)
	client.sendLines(formatCall(1, "wait", `{"first":1}`))
	tools.waitForBlockedCalls(t, 1)
	for _, duplicate := range []string{formatCall(1, "echo", `{}`), `{"jsonrpc":"2.0","id":1,"method":"ping"}`} {
		client.sendLines(duplicate)
		client.expectLine(`"id":null`, "already has this id")
	}
	close(tools.release)
	client.expectLine(`"id":1`, "first")
	for range 100 {
		client.sendLines(formatCall(1, "echo", `{}`))
		client.expectLine(`"id":1,"result"`)
	}
}
