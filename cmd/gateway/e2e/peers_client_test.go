//go:build e2e && peers && linux

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

// benchmarkClient is an MCP client of one server process. It does not decode messages as the SDK does, because that
// time would be added to every server's latency and move each ratio toward 1.
type benchmarkClient struct {
	pid           int
	lastRequestID atomic.Int64
	// exchangeMessage sends a message and returns the response. requestID is 0 for a notification.
	exchangeMessage func(requestID int64, message string) ([]byte, error)
}

// startBenchmarkClient starts server, and completes the handshake. The process ends with the test.
func startBenchmarkClient(t *testing.T, server serverCommand, specPath, baseURL string) *benchmarkClient {
	t.Helper()
	address := allocateAddress(t)
	_, port, _ := strings.Cut(address, ":")
	placeholders := strings.NewReplacer("{spec}", specPath, "{base-url}", baseURL, "{port}", port)
	cmd := newCommand(t, server.args[0])
	for _, argument := range server.args[1:] {
		cmd.Args = append(cmd.Args, placeholders.Replace(argument))
	}
	// A Python server keeps its bytecode cache, as in normal use.
	cmd.Env = append(removeVariables(cmd.Env, "PYTHONDONTWRITEBYTECODE="), "NO_PROXY=127.0.0.1",
		"FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_SHOW_SERVER_BANNER=false", "FASTMCP_LOG_LEVEL=ERROR")
	cmd.Env = append(cmd.Env, server.environment...)
	cmd.Cancel = func() error { return cmd.Process.Kill() }

	client := &benchmarkClient{}
	if server.getTransport() == "HTTP" {
		startServer(t, cmd, address)
		exchange := newHTTPExchange("http://" + address + "/mcp")
		if server.getToken != nil {
			exchange.header.Set("Authorization", "Bearer "+server.getToken(t, "http://"+address))
		}
		client.exchangeMessage = exchange.exchangeMessage
	} else {
		client.exchangeMessage = startStdioExchange(t, cmd).exchangeMessage
	}
	client.pid = cmd.Process.Pid
	_, err := client.sendRequest("initialize",
		`{"protocolVersion":"`+initializeProtocolVersion+`","clientInfo":{"name":"benchmark","version":"1"},"capabilities":{}}`)
	if err == nil {
		_, err = client.exchangeMessage(0, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	server.requireSuccess(t, err)
	return client
}

// sendRequest returns the JSON-RPC response, which may be an error response.
func (c *benchmarkClient) sendRequest(method, params string) ([]byte, error) {
	requestID := c.lastRequestID.Add(1)
	return c.exchangeMessage(requestID, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, requestID, method, params))
}

type stdioExchange struct {
	stdin            io.Writer       // a pipe, which serializes concurrent writes
	connection       context.Context // cancelled when stdout closes
	responseChannels sync.Map        // int64 request ID to chan []byte
}

func startStdioExchange(t *testing.T, cmd *exec.Cmd) *stdioExchange {
	t.Helper()
	captureStderr(t, cmd)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // a killed server reports an error
	connection, closeConnection := context.WithCancelCause(t.Context())
	exchange := &stdioExchange{stdin: stdin, connection: connection}
	go func() { closeConnection(fmt.Errorf("reading stdout: %w", exchange.dispatchResponses(stdout))) }()
	return exchange
}

func (e *stdioExchange) dispatchResponses(stdout io.Reader) error {
	reader := bufio.NewReaderSize(stdout, 256<<10)
	for {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return err
		}
		if channel, ok := e.responseChannels.LoadAndDelete(gjson.GetBytes(line, "id").Int()); ok {
			channel.(chan []byte) <- line
		}
	}
}

func (e *stdioExchange) exchangeMessage(requestID int64, message string) ([]byte, error) {
	responses := make(chan []byte, 1)
	if requestID != 0 {
		e.responseChannels.Store(requestID, responses)
	}
	if _, err := fmt.Fprintln(e.stdin, message); err != nil || requestID == 0 {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(e.connection, testTimeout)
	defer cancel()
	select {
	case response := <-responses:
		return response, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

type httpExchange struct {
	endpoint string
	client   *http.Client
	header   http.Header // written only by the first exchange, which is the handshake
}

func newHTTPExchange(endpoint string) *httpExchange {
	return &httpExchange{
		endpoint: endpoint,
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrentCallers}, Timeout: testTimeout},
		header:   http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}},
	}
}

func (e *httpExchange) exchangeMessage(requestID int64, message string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, e.endpoint, strings.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header = e.header
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if sessionID := response.Header.Get("Mcp-Session-Id"); requestID == 1 && sessionID != "" {
		e.header.Set("Mcp-Session-Id", sessionID)
	}
	body, err := io.ReadAll(response.Body)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		_, body, _ = bytes.Cut(body, []byte("data: {"))
		body = append([]byte("{"), body...)
	}
	return body, err
}
