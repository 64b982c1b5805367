package server

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

// appendResponse encodes mcp-go's response to the request with id. It encodes the two result types that can be large itself,
// since mcp-go's marshalers copy and validate their bytes three times.
func appendResponse(dst, id []byte, response mcp.JSONRPCMessage) (_ []byte, errorCode int) {
	switch response := response.(type) {
	case nil:
		return dst, 0
	case mcp.JSONRPCError:
		errorCode = response.Error.Code
	case mcp.JSONRPCResponse:
		switch result := response.Result.(type) {
		case *mcp.CallToolResult:
			return append(appendCallResult(appendResultPrefix(dst, id), result), '}'), 0
		case mcp.ListToolsResult:
			return append(appendToolList(appendResultPrefix(dst, id), result), '}'), 0
		}
	}
	encoded, err := json.Marshal(response)
	if err != nil {
		return jsonrpc.AppendResponse(dst, jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, err.Error()), id), mcp.INTERNAL_ERROR
	}
	return append(dst, encoded...), errorCode
}

func appendResultPrefix(dst, id []byte) []byte {
	dst = append(dst, `{"jsonrpc":"2.0","id":`...)
	dst = append(dst, id...)
	return append(dst, `,"result":`...)
}

func appendCallResult(dst []byte, result *mcp.CallToolResult) []byte {
	dst = append(dst, `{"content":[`...)
	for i, content := range result.Content {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendContent(dst, content)
	}
	dst = append(dst, ']')
	if result.RawStructuredContent != nil {
		dst = appendValue(dst, `,"structuredContent":`, result.RawStructuredContent)
	}
	if result.IsError {
		dst = append(dst, `,"isError":true`...)
	}
	if result.ResultType != "" {
		dst = appendString(dst, `,"resultType":`, string(result.ResultType))
	}
	if len(result.InputRequests) > 0 {
		dst = appendValue(dst, `,"inputRequests":`, result.InputRequests)
	}
	if result.RequestState != "" {
		dst = appendString(dst, `,"requestState":`, result.RequestState)
	}
	if result.Meta != nil {
		dst = appendValue(dst, `,"_meta":`, result.Meta.AdditionalFields)
	}
	return append(dst, '}')
}

// appendContent copies a block's data once, so that encoding needs little more memory than the result has reserved.
func appendContent(dst []byte, content mcp.Content) []byte {
	switch block := content.(type) {
	case mcp.TextContent:
		return append(appendString(dst, `{"type":"text","text":`, block.Text), '}')
	case mcp.ImageContent:
		return appendBase64(appendString(dst, `{"type":"image","mimeType":`, block.MIMEType), `,"data":"`, block.Data, `"}`)
	case mcp.AudioContent:
		return appendBase64(appendString(dst, `{"type":"audio","mimeType":`, block.MIMEType), `,"data":"`, block.Data, `"}`)
	case mcp.EmbeddedResource:
		if blob, ok := block.Resource.(mcp.BlobResourceContents); ok {
			dst = appendString(dst, `{"type":"resource","resource":{"uri":`, blob.URI)
			return appendBase64(appendString(dst, `,"mimeType":`, blob.MIMEType), `,"blob":"`, blob.Blob, `"}}`)
		}
	}
	return appendValue(dst, "", content)
}

// appendBase64 appends data, which needs no JSON escapes, and leaves capacity for the notes that follow it.
func appendBase64(dst []byte, prefix, data, suffix string) []byte {
	const notesCapacity = 4 << 10
	dst = slices.Grow(dst, len(data)+notesCapacity)
	return append(append(append(dst, prefix...), data...), suffix...)
}

func appendToolList(dst []byte, result mcp.ListToolsResult) []byte {
	const overheadBytes = 256
	size := overheadBytes
	for i := range result.Tools {
		tool := &result.Tools[i]
		size += overheadBytes + len(tool.Description) + len(tool.RawInputSchema) + len(tool.RawOutputSchema)
	}
	dst = append(slices.Grow(dst, size), `{"tools":[`...)
	for i := range result.Tools {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendTool(dst, &result.Tools[i])
	}
	dst = append(dst, ']')
	// The properties that mcp-go adds for the protocol version, such as cache hints, follow the array.
	if rest := appendValue(nil, "", result.PaginatedResult); len(rest) > len("{}") {
		return append(append(dst, ','), rest[1:]...)
	}
	return append(dst, '}')
}

// AppendTool encodes a tool with raw schemas as an entry of tools/list.
func AppendTool(dst []byte, tool *mcp.Tool) []byte {
	dst = appendString(dst, `{"name":`, tool.Name)
	dst = appendString(dst, `,"description":`, tool.Description)
	dst = append(append(dst, `,"inputSchema":`...), tool.RawInputSchema...)
	if tool.RawOutputSchema != nil {
		dst = append(append(dst, `,"outputSchema":`...), tool.RawOutputSchema...)
	}
	return append(appendValue(dst, `,"annotations":`, tool.Annotations), '}')
}

func appendString(dst []byte, prefix, text string) []byte {
	return appendQuoted(append(dst, prefix...), text)
}

// appendValue appends prefix and value, or nothing if value cannot be encoded.
func appendValue(dst []byte, prefix string, value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		return dst
	}
	return append(append(dst, prefix...), encoded...)
}

// responseBuffer is a pooled buffer for one encoded response.
type responseBuffer struct{ bytes []byte }

var bufferPool = sync.Pool{New: func() any { return new(responseBuffer) }}

func getBuffer() *responseBuffer { return bufferPool.Get().(*responseBuffer) }

func (b *responseBuffer) returnToPool() {
	const maxPooledBytes = 256 << 10
	if cap(b.bytes) <= maxPooledBytes {
		b.bytes = b.bytes[:0]
		bufferPool.Put(b)
	}
}
