package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
)

// maxCachedSchemas bounds the cache of a server that keeps adding tools with new names.
const maxCachedSchemas = 16384

// schemaCache finds and compiles the input schemas of another program's tools.
// mcp-go announces no change of a tool, so each call compares the definition with the one that was compiled.
type schemaCache struct {
	mu     sync.Mutex
	byName map[string]*cachedSchema
}

type cachedSchema struct {
	raw        json.RawMessage
	structured mcp.ToolInputSchema
	hints      repair.Hints
	getSchema  repair.Schema
}

// findSchema returns nil for an unknown tool and for a schema that does not compile.
func (t *schemaCache) findSchema(ctx context.Context, s *server.MCPServer, request *mcp.CallToolRequest) *coerce.Schema {
	tool, ok := findCalledTool(ctx, s, request)
	if !ok {
		return nil
	}
	hints := repair.Hints{ReadOnly: isHintSet(tool.Annotations.ReadOnlyHint), Destructive: isHintSet(tool.Annotations.DestructiveHint)}
	t.mu.Lock()
	cached := t.byName[tool.Name]
	// Both comparisons return immediately for identical memory.
	if cached == nil || cached.hints != hints ||
		!bytes.Equal(cached.raw, tool.RawInputSchema) || !reflect.DeepEqual(cached.structured, tool.InputSchema) {
		if t.byName == nil || len(t.byName) >= maxCachedSchemas {
			t.byName = map[string]*cachedSchema{}
		}
		cached = &cachedSchema{raw: tool.RawInputSchema, structured: tool.InputSchema, hints: hints}
		cached.getSchema = repair.NewToolSchema(tool.Name, encodeInputSchema(tool), hints)
		t.byName[tool.Name] = cached
	}
	t.mu.Unlock()
	schema, _ := cached.getSchema()
	return schema
}

func isHintSet(hint *bool) bool { return hint != nil && *hint }

func encodeInputSchema(tool mcp.Tool) []byte {
	if tool.RawInputSchema != nil {
		return tool.RawInputSchema
	}
	encoded, _ := json.Marshal(tool.InputSchema) // after an error, the empty schema fails to compile
	return encoded
}

// findCalledTool searches in the order of mcp-go: the session's tools, the server's, and then its task tools.
func findCalledTool(ctx context.Context, s *server.MCPServer, request *mcp.CallToolRequest) (mcp.Tool, bool) {
	name := request.Params.Name
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithTools); ok {
		if entry, ok := session.GetSessionTools()[name]; ok {
			return entry.Tool, true
		}
	}
	if entry := s.GetTool(name); entry != nil {
		return entry.Tool, true
	}
	if request.Params.Task == nil {
		return mcp.Tool{}, false
	}
	return findListedTool(ctx, s, name)
}

// findListedTool pages through tools/list, the only API in which mcp-go exposes a tool added with AddTaskTool.
func findListedTool(ctx context.Context, s *server.MCPServer, name string) (mcp.Tool, bool) {
	var params mcp.PaginatedParams
	for {
		message, _ := json.Marshal(mcp.JSONRPCRequest{ // plain strings
			JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId("gateway-" + rand.Text()),
			Request: mcp.Request{Method: string(mcp.MethodToolsList)}, Params: params,
		})
		response, _ := s.HandleMessage(ctx, message).(mcp.JSONRPCResponse)
		page, _ := response.Result.(mcp.ListToolsResult)
		if i := slices.IndexFunc(page.Tools, func(tool mcp.Tool) bool { return tool.Name == name }); i >= 0 {
			return page.Tools[i], true
		}
		if page.NextCursor == "" || page.NextCursor == params.Cursor {
			return mcp.Tool{}, false
		}
		params.Cursor = page.NextCursor
	}
}
