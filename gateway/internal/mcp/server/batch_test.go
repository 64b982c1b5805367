package server

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/time/rate"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func formatInitialize(version, capabilities string) string {
	return `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + version + `","capabilities":` + capabilities +
		`,"clientInfo":{"name":"test","version":"1"}}}`
}

func formatBatch(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

func TestStdioBatch(t *testing.T) {
	s, tools := newTestServer()
	c := connectStdio(t, s)
	c.sendLines(formatInitialize(batchProtocolVersion, `{}`))
	c.expectLine(`"title":"Shop"`)

	c.sendLines(formatBatch(formatCall(1, "wait", `{}`), formatCall(2, "wait", `{}`), formatCall(3, "echo", `{"n":9007199254740993}`)))
	tools.waitForBlockedCalls(t, 2)
	c.sendLines(formatBatch(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`))
	tools.waitForBlockedCalls(t, 1)
	close(tools.release)
	c.expectLine(`[{"jsonrpc":"2.0","id":2,`, `},{"jsonrpc":"2.0","id":3,`, "9007199254740993", "}]\n")

	c.sendLines(formatInitialize("2025-06-18", `{}`))
	c.expectLine(`"result"`)
	c.sendLines(formatBatch(formatCall(4, "echo", `{}`)))
	c.expectLine(`"code":-32600`, batchProtocolVersion)
}

func TestBatchRequestsCountTowardTheRateLimit(t *testing.T) {
	s, _ := newTestServer()
	ctx := caller.NewContext(t.Context(), &caller.Caller{RateLimiter: rate.NewLimiter(0, 1)})
	body := postMessage(ctx, s, "/", formatBatch(formatCall(1, "echo", `{}`), formatCall(2, "echo", `{}`), formatCall(3, "echo", `{}`))).Body.String()
	if strings.Count(body, `"result"`) != 2 || strings.Count(body, "rate limit") != 1 {
		t.Errorf("expected two results and one rejection: %s", body)
	}
}

func TestHTTPBatch(t *testing.T) {
	s, _ := newTestServer()
	call := formatCall(1, "echo", `{}`)
	for _, tc := range []struct {
		name, version, body string
		status              int
		expected            string
	}{
		{"no version header", "", formatBatch(call, `{"jsonrpc":"2.0","id":2,"method":"ping"}`), 200, `},{"jsonrpc":"2.0","id":2,"result":{}}]`},
		{"invalid element", batchProtocolVersion, formatBatch(`7`, call), 200, `no method"}},{"jsonrpc":"2.0","id":1,"result"`},
		{"nested batch", "", formatBatch(formatBatch(call)), 200, "no method"},
		{"initialize", "", formatBatch(formatInitialize(batchProtocolVersion, `{}`)), 200, "cannot be part of a batch"},
		{"modern element", "", formatBatch(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`), 200, "-32600"},
		{"only notifications", "", formatBatch(`{"jsonrpc":"2.0","method":"notifications/initialized"}`), 202, ""},
		{"later version", "2025-06-18", formatBatch(call), 400, batchProtocolVersion},
		{"empty", "", `[]`, 400, "1 to 100"},
		{"too long", "", formatBatch(strings.Repeat(call+",", maxBatchMessages) + call), 400, "1 to 100"},
		{"trailing data", "", formatBatch(call) + "x", 400, "-32700"},
	} {
		response := postMessage(t.Context(), s, "/", tc.body, protocolVersionHeader, tc.version)
		if response.Code != tc.status || !strings.Contains(response.Body.String(), tc.expected) {
			t.Errorf("%s: actual %d %s, expected %d with %s", tc.name, response.Code, response.Body, tc.status, tc.expected)
		}
	}
	if !s.batchMemory.TryAcquire(batchResponseBytes) || !s.batchSlots.TryAcquire(maxBatches) {
		t.Fatal("completed batches still have memory or slots")
	}
	s.batchSlots.Release(maxBatches)
	if response := postMessage(t.Context(), s, "/", formatBatch(call)); response.Code != http.StatusOK || !strings.Contains(response.Body.String(), "the request ran") {
		t.Errorf("without memory: %d %s", response.Code, response.Body)
	}
}
