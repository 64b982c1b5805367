//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// connectSession opens a session with the official Go SDK and asserts that it negotiates protocolVersion. opts may be
// nil.
func connectSession(t *testing.T, transport mcp.Transport, protocolVersion string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	// The session keeps this context, so only the handshake may time out.
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(cancel)
	defer time.AfterFunc(testTimeout, cancel).Stop()
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, opts)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	if actual := session.InitializeResult().ProtocolVersion; actual != protocolVersion {
		t.Fatalf("negotiated protocol version %s, expected %s", actual, protocolVersion)
	}
	return session
}

// connectStdio starts a [newCommand] as an MCP server.
func connectStdio(t *testing.T, cmd *exec.Cmd, protocolVersion string) *mcp.ClientSession {
	t.Helper()
	captureStderr(t, cmd)
	return connectSession(t, &mcp.CommandTransport{Command: cmd}, protocolVersion, nil)
}

// connectHTTP connects to a streamable HTTP endpoint. client may be nil.
func connectHTTP(t *testing.T, endpoint, protocolVersion string, client *http.Client) *mcp.ClientSession {
	t.Helper()
	return connectSession(t, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, protocolVersion, nil)
}

// listToolNames lists a server's tools, sorted.
func listToolNames(t *testing.T, session *mcp.ClientSession) []string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			t.Fatalf("listing tools: %v", err)
		}
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

// callTool sends the JSON in arguments unchanged. It returns the result's text blocks, joined by newlines, and whether
// the result is a tool error. A protocol error fails the test.
func callTool(t *testing.T, session *mcp.ClientSession, tool, arguments string) (text string, isError bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatalf("calling %s: %v", tool, err)
	}
	var blocks []string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			blocks = append(blocks, block.Text)
		}
	}
	return strings.Join(blocks, "\n"), result.IsError
}

// requireToolSuccess is [callTool] for a call that must succeed.
func requireToolSuccess(t *testing.T, session *mcp.ClientSession, tool, arguments string) string {
	t.Helper()
	text, isError := callTool(t, session, tool, arguments)
	if isError {
		t.Fatalf("%s(%s) failed: %s", tool, arguments, text)
	}
	return text
}

// formatDispatchArguments returns the arguments of call_read_operation or call_write_operation.
func formatDispatchArguments(operation, arguments string) string {
	return `{"name":"` + operation + `","arguments":` + arguments + `}`
}

// connectGateway starts a gateway on stdio with the given flags.
func connectGateway(t *testing.T, flags ...string) *mcp.ClientSession {
	t.Helper()
	return connectStdio(t, newGatewayCommand(t, flags...), initializeProtocolVersion)
}
