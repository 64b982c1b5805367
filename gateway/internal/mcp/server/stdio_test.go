package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"go.uber.org/goleak"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// testTools has the tools echo, which returns its arguments verbatim; wait, which blocks until release is closed or it is
// cancelled; client, which returns the ClientInfo; confirm, which elicits; and panic.
type testTools struct {
	release      chan struct{}
	blockedCount atomic.Int64
}

func (*testTools) CanRequestInput() bool { return true }

func (*testTools) GetIntroduction(context.Context) Introduction {
	return Introduction{Title: "Shop", Instructions: "Be brief."}
}

func (*testTools) ListTools(context.Context, ClientInfo) []mcp.Tool {
	return []mcp.Tool{{
		Name: "echo", Description: "Echoes.", Annotations: mcp.ToolAnnotation{ReadOnlyHint: new(true)},
		RawInputSchema: []byte(`{"type":"object","properties":{"n":{"maximum":9007199254740993}}}`),
	}}
}

func (tools *testTools) CallTool(ctx context.Context, request *CallRequest) (*mcp.CallToolResult, error) {
	switch request.Name {
	case "client":
		client := request.Client
		canElicit := client.Capabilities != nil && client.Capabilities.Elicitation != nil
		return mcp.NewToolResultText(fmt.Sprintf("%s/%s/%s/%t", client.Name, client.Version, client.ProtocolVersion, canElicit)), nil
	case "confirm":
		if response := server.ElicitationResponse(request.InputResponses, "q"); response != nil {
			return mcp.NewToolResultText(request.RequestState + "/" + string(response.Action)), nil
		}
		return server.NewInputRequestBuilder("state-1").Elicit("q", mcp.ElicitationParams{Message: "Delete?", RequestedSchema: map[string]any{"type": "object"}}).ToolResult(), nil
	case "echo":
	case "wait":
		tools.blockedCount.Add(1)
		defer tools.blockedCount.Add(-1)
		select {
		case <-tools.release:
		case <-ctx.Done():
		}
	case "panic":
		panic("oops")
	default:
		return nil, fmt.Errorf("unknown tool %q", request.Name)
	}
	return mcp.NewToolResultText(string(request.Arguments)), nil
}

func (tools *testTools) waitForBlockedCalls(t *testing.T, count int64) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); tools.blockedCount.Load() != count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d calls are running, expected %d", tools.blockedCount.Load(), count)
		}
	}
}

func newTestServer() (*Server, *testTools) {
	tools := &testTools{release: make(chan struct{})}
	return New("gateway", "1", tools, slog.New(slog.DiscardHandler), telemetry.New(nil, nil, nil)), tools
}

func formatCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

type stdioClient struct {
	t     *testing.T
	in    *io.PipeWriter
	lines *bufio.Reader
}

func connectStdio(t *testing.T, s *Server) *stdioClient {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- s.ServeStdio(context.Background(), serverIn, serverOut)
		serverOut.Close()
	}()
	t.Cleanup(func() {
		in.Close()
		if rest, _ := io.ReadAll(out); len(rest) > 0 {
			t.Errorf("unexpected output: %s", rest)
		}
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return &stdioClient{t, in, bufio.NewReader(out)}
}

func (c *stdioClient) sendLines(lines ...string) {
	if _, err := io.WriteString(c.in, strings.Join(lines, "\n")+"\n"); err != nil {
		c.t.Error(err)
	}
}

func (c *stdioClient) expectLine(fragments ...string) {
	c.t.Helper()
	line, err := c.lines.ReadString('\n')
	for _, fragment := range fragments {
		if !strings.Contains(line, fragment) {
			c.t.Fatalf("actual %.300s (%v), expected %s in it", line, err, fragment)
		}
	}
}

func TestStdioTranscripts(t *testing.T) {
	s, _ := newTestServer()
	c := connectStdio(t, s)
	for _, tc := range []struct {
		send     string
		expected []string
	}{
		{
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`,
			[]string{`"protocolVersion":"2024-11-05"`, `"instructions":"Be brief."`, `"listChanged":true`},
		},
		{`{"jsonrpc":"2.0","id":2,"method":"server/discover","params":{` + modernMeta + `}}`, []string{`"2026-07-28"`, `"instructions":"Be brief."`}},
		{
			`{"jsonrpc":"2.0","id":"l","method":"tools/list"}`,
			[]string{`{"jsonrpc":"2.0","id":"l","result":{"tools":[{"name":"echo","description":"Echoes.","inputSchema":{"type":"object","properties":{"n":{"maximum":9007199254740993}}},"annotations":{"readOnlyHint":true}}]}}`},
		},
		{`{"jsonrpc":"2.0","id":3,"method":"tools/list","params":{` + modernMeta + `}}`, []string{`"name":"echo"`, `"resultType":"complete"`, `"ttlMs":0`, `"cacheScope":"private"`}},
		{
			formatCall(9007199254740993, "echo", `{"n":9007199254740993}`),
			[]string{`{"jsonrpc":"2.0","id":9007199254740993,"result":{"content":[{"type":"text","text":"{\"n\":9007199254740993}"}]}}`},
		},
		{formatCall(4, "echo", `"{\"n\":1}"`), []string{`"text":"\"{\\\"n\\\":1}\""`}},
		{`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"echo",` + modernMeta + `}}`, []string{`"resultType":"complete"`, `"io.modelcontextprotocol/serverInfo":{"name":"gateway"`}},
		{formatCall(6, dispatcherToolName, `{}`), []string{`"id":6`, `"code":-32602`, `unknown tool \"dispatcher\"`}},
		{formatCall(7, "panic", `{}`), []string{`"id":7`, `"code":-32603`}},
		{`{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"arguments":{"a":`, []string{`"id":8`, `"code":-32700`}},
		{`[` + formatCall(9, "echo", `{}`) + `]`, []string{`"id":null`, `"code":-32600`, "batches"}},
		{formatCall(10, "echo", strings.Repeat("[", 20000)+strings.Repeat("]", 20000)), []string{`"id":10`, "depth"}},
		{formatCall(11, "echo", `"`+strings.Repeat("x", jsonrpc.MaxMessageBytes)+`"`), []string{`"id":11`, "32 MB"}},
		{`{"jsonrpc":"2.0","id":12,"method":"prompts/list"}`, []string{`"code":-32601`}},
		{`{"jsonrpc":"2.0","id":13,"method":"ping"}`, []string{`"id":13,"result":{}`}},
	} {
		c.sendLines(tc.send)
		c.expectLine(tc.expected...)
	}
}

func TestCallsFinishAfterEOF(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, tools := newTestServer()
		c := connectStdio(t, s)
		c.sendLines(formatCall(1, "wait", `1`))
		c.in.Close()
		synctest.Wait()
		tools.waitForBlockedCalls(t, 1)
		close(tools.release)
		c.expectLine(`"id":1,"result"`)
	})
}

func TestQueuedCallsCanBeCancelled(t *testing.T) {
	const burst = jsonrpc.MaxCalls + 50
	s, tools := newTestServer()
	c := connectStdio(t, s)
	for id := range burst {
		c.sendLines(formatCall(id, "wait", `1`))
	}
	tools.waitForBlockedCalls(t, jsonrpc.MaxCalls)
	for id := range 100 {
		c.sendLines(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	}
	c.sendLines(`{"jsonrpc":"2.0","id":"p","method":"ping"}`)
	c.expectLine(`"id":"p"`)
	tools.waitForBlockedCalls(t, burst-100)
	close(tools.release)
	for range burst - 100 {
		c.expectLine(`"result"`)
	}
}

func TestListChangeReachesLegacyAndModernClients(t *testing.T) {
	s, _ := newTestServer()
	legacy, modern, unsubscribed := connectStdio(t, s), connectStdio(t, s), connectStdio(t, s)
	legacy.sendLines(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`)
	legacy.expectLine(`"result"`)
	unsubscribed.sendLines(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`)
	unsubscribed.expectLine(`"result"`)
	modern.sendLines(`{"jsonrpc":"2.0","id":"s","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + modernMeta + `}}`)
	modern.expectLine("subscriptions/acknowledged", `subscriptionId":"s"`)

	s.NotifyToolsChanged()
	legacy.expectLine("notifications/tools/list_changed")
	modern.expectLine("notifications/tools/list_changed", `subscriptionId":"s"`)
	modern.in.Close()
	modern.expectLine(`"id":"s","result"`)
}

func TestListChangeBeforeTheSubscriptionIsReplayed(t *testing.T) {
	s, _ := newTestServer()
	c := connectStdio(t, s)
	s.NotifyToolsChanged()
	c.sendLines(`{"jsonrpc":"2.0","id":"s","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + modernMeta + `}}`)
	c.expectLine("subscriptions/acknowledged")
	c.expectLine("notifications/tools/list_changed", `subscriptionId":"s"`)
	c.in.Close()
	c.expectLine(`"id":"s","result"`)
}

func TestWriteErrorClosesConnection(t *testing.T) {
	s, _ := newTestServer()
	serverIn, in := io.Pipe()
	defer in.Close()
	out, serverOut := io.Pipe()
	out.Close()
	go (&stdioClient{t: t, in: in}).sendLines(formatCall(1, "wait", `1`), formatCall(2, "echo", `1`))
	if err := s.ServeStdio(t.Context(), serverIn, serverOut); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("actual %v", err)
	}
}

func TestStalledClientDoesNotBlockShutdown(t *testing.T) {
	s, _ := newTestServer()
	out, serverOut := io.Pipe()
	defer out.Close()
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		_, _ = out.Read(make([]byte, 1))
		stop()
	}()
	if err := s.ServeStdio(ctx, strings.NewReader(formatCall(1, "echo", `1`)), serverOut); err != nil {
		t.Error(err)
	}
}
