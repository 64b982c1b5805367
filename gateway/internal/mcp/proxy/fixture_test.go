package proxy

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	mcpclient "github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	testTimeout = 20 * time.Second

	addTool           = `{"name":"add","inputSchema":{"type":"object","properties":{"n":{"type":"integer"}}}}`
	addToolWithString = `{"name":"add","inputSchema":{"type":"object","properties":{"n":{"type":"string"}}}}`
	modernMeta        = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
)

func newTestOptions() Options {
	logger := slog.New(slog.DiscardHandler)
	return Options{Logger: logger, Recorder: telemetry.New(logger, nil, nil), Version: "1"}
}

func formatCall(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func formatModernRequest(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":{%s"_meta":{%s}}}`, id, method, params, modernMeta)
}

func formatCancellation(id any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%v}}`, id)
}

func formatResult(id []byte, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

// testPeer is one side of a connection, which a test drives line by line.
type testPeer struct {
	t        testing.TB
	sendLine func(line string)
	received chan string
}

func (p *testPeer) readMessage() jsonrpc.Message {
	p.t.Helper()
	select {
	case line := <-p.received:
		return jsonrpc.ParseOrOpaque([]byte(line))
	case <-time.After(testTimeout):
		p.t.Fatal("no message arrived")
		return jsonrpc.Message{}
	}
}

func (p *testPeer) expectLines(lines ...string) {
	p.t.Helper()
	for _, expected := range lines {
		if actual := string(p.readMessage().Raw); actual != expected {
			p.t.Fatalf("actual  %.300s\nwant %.300s", actual, expected)
		}
	}
}

func (p *testPeer) expectMethod(method string) jsonrpc.Message {
	p.t.Helper()
	m := p.readMessage()
	if m.Method != method {
		p.t.Fatalf("actual %.300s, expected %s", m.Raw, method)
	}
	return m
}

// respondTo expects a request with method and responds with result.
func (p *testPeer) respondTo(method, result string) jsonrpc.Message {
	p.t.Helper()
	m := p.expectMethod(method)
	p.sendLine(formatResult(m.ID, result))
	return m
}

func (p *testPeer) respondWithTools(tools ...string) jsonrpc.Message {
	p.t.Helper()
	return p.respondTo(jsonrpc.MethodListTools, `{"tools":[`+strings.Join(tools, ",")+`]}`)
}

// mockTransport is an upstream server that the test drives.
type mockTransport struct {
	testPeer
	receive  func(mcpclient.Inbound)
	finished chan struct{}
	once     sync.Once
}

func newMockedProxy(t testing.TB) (*Proxy, *testPeer) {
	s := &mockTransport{testPeer: testPeer{t: t, received: make(chan string, 4096)}, finished: make(chan struct{})}
	s.sendLine = func(line string) { s.receive(mcpclient.Inbound{Message: jsonrpc.ParseOrOpaque([]byte(line))}) }
	p := newProxy(s, nil, newTestOptions())
	t.Cleanup(func() { p.Close() })
	return p, &s.testPeer
}

func (s *mockTransport) SetReceiver(receive func(mcpclient.Inbound)) { s.receive = receive }
func (s *mockTransport) SendMessage(m mcpclient.Outbound)            { s.received <- string(m.Raw) }
func (s *mockTransport) IsSaturated() bool                           { return false }
func (s *mockTransport) CloseInput()                                 {}
func (s *mockTransport) StopServer(time.Duration)                    { s.once.Do(func() { close(s.finished) }) }
func (s *mockTransport) Done() <-chan struct{}                       { return s.finished }
func (s *mockTransport) Err() error                                  { return nil }

// stdioClient is the client side of a stdioRelay.
type stdioClient struct {
	testPeer
	disconnect func()
	// waitForExit waits for ServeStdio and returns its error.
	waitForExit func() error
}

func serveStdio(t testing.TB, p *Proxy) *stdioClient {
	in, toProxy := io.Pipe()
	fromProxy, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- p.ServeStdio(t.Context(), in, out)
		out.Close()
	}()
	c := &stdioClient{
		testPeer:    testPeer{t: t, received: make(chan string, 4096), sendLine: func(line string) { _, _ = io.WriteString(toProxy, line+"\n") }},
		disconnect:  func() { toProxy.Close() },
		waitForExit: sync.OnceValue(func() error { return <-done }),
	}
	go func() {
		for lines := bufio.NewReader(fromProxy); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			c.received <- strings.TrimSuffix(line, "\n")
		}
	}()
	// The relay is running once it has read a line. It ignores a blank one.
	c.sendLine("")
	t.Cleanup(func() {
		c.disconnect()
		_ = c.waitForExit()
	})
	return c
}

func startRelay(t testing.TB) (client *stdioClient, server *testPeer) {
	p, server := newMockedProxy(t)
	return serveStdio(t, p), server
}

func assertContains(t testing.TB, actual []byte, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(actual), part) {
			t.Errorf("%.500s\nlacks %s", actual, part)
		}
	}
}
