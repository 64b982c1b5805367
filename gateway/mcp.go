package gateway

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"unsafe"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// MaxMessageBytes is the size limit of one message from a client.
const MaxMessageBytes = jsonrpc.MaxMessageBytes

// ServeStdio serves one client on a pair of streams. It returns when in is at EOF and every running call
// has completed, or when ctx is done, which cancels them.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer g.scheduleDownloadCleanup().Stop()
	return g.server.ServeStdio(g.withDownloads(ctx), in, out)
}

// ServeHTTP serves stateless streamable HTTP without authentication. [NewService] adds authentication and origin checks.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.server.ServeHTTP(w, r) }

// SSEHandler serves the legacy HTTP+SSE transport at /sse and /message, without authentication.
func (g *Gateway) SSEHandler() http.Handler { return g.server.SSEHandler() }

// Drain closes the HTTP streams that wait for notifications, so that a graceful shutdown can finish.
func (g *Gateway) Drain() { g.server.CloseStreams() }

// mcpTools adapts a Gateway to the MCP server.
type mcpTools struct{ gateway *Gateway }

func (m mcpTools) ListTools(ctx context.Context, client server.ClientInfo) []mcp.Tool {
	tools := m.gateway.listTools(ctx, convertClient(client))
	listed := make([]mcp.Tool, len(tools))
	for i, definition := range tools {
		listed[i] = definition.convertToMCP()
	}
	return listed
}

func (t Tool) convertToMCP() mcp.Tool {
	return mcp.Tool{
		Name: t.Name, Description: t.Description, RawInputSchema: t.InputSchema, RawOutputSchema: t.OutputSchema,
		Annotations: mcp.ToolAnnotation{ReadOnlyHint: new(t.ReadOnly), DestructiveHint: new(!t.ReadOnly && !t.Additive), IdempotentHint: new(t.Idempotent)},
	}
}

// MarshalJSON returns the tool in the format of tools/list.
func (t Tool) MarshalJSON() ([]byte, error) {
	return server.AppendTool(nil, new(t.convertToMCP())), nil
}

func (mcpTools) CanRequestInput() bool { return false }

func (m mcpTools) CallTool(ctx context.Context, request *server.CallRequest) (*mcp.CallToolResult, error) {
	result, err := m.gateway.handleRequest(ctx, tool.Request{
		Name: request.Name, Arguments: request.Arguments, TraceParent: telemetry.ExtractTraceParent(request.Meta),
		Client: convertClient(request.Client),
	})
	if err != nil {
		return nil, err
	}
	return m.gateway.adaptResult(result, convertClient(request.Client)).convertToMCP(), nil
}

func convertClient(info server.ClientInfo) tool.Client {
	return tool.Client{Name: info.Name, ProtocolVersion: info.ProtocolVersion}
}

func (r Result) convertToMCP() *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: r.IsError, RawStructuredContent: r.Structured, Content: make([]mcp.Content, len(r.Blocks))}
	for i, block := range r.Blocks {
		result.Content[i] = convertBlock(block)
	}
	if len(r.Repairs) > 0 {
		result.Meta = &mcp.Meta{AdditionalFields: repair.BuildMeta(r.Repairs)}
	}
	return result
}

// MarshalJSON returns the result in the format of tools/call.
func (r Result) MarshalJSON() ([]byte, error) { return r.convertToMCP().MarshalJSON() }

func convertBlock(block Block) mcp.Content {
	if block.Kind == response.Text {
		// A rendered block is immutable, so a large body need not be copied.
		return mcp.NewTextContent(unsafe.String(unsafe.SliceData(block.Data), len(block.Data)))
	}
	data := base64.StdEncoding.EncodeToString(block.Data)
	switch block.Kind {
	case response.Image:
		return mcp.NewImageContent(data, block.MIMEType)
	case response.Audio:
		return mcp.NewAudioContent(data, block.MIMEType)
	default:
		return mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: block.URI, MIMEType: block.MIMEType, Blob: data})
	}
}
