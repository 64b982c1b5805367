package jsonrpc

import (
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// MCP method names, as strings for comparison with [Message.Method].
const (
	MethodInitialize   = string(mcp.MethodInitialize)
	MethodDiscover     = string(mcp.MethodServerDiscover)
	MethodPing         = string(mcp.MethodPing)
	MethodListTools    = string(mcp.MethodToolsList)
	MethodCallTool     = string(mcp.MethodToolsCall)
	MethodListen       = string(mcp.MethodSubscriptionsListen)
	MethodInitialized  = "notifications/initialized"
	MethodCancelled    = "notifications/cancelled"
	MethodProgress     = "notifications/progress"
	MethodToolsChanged = mcp.MethodNotificationToolsListChanged
)

// IsUrgent reports whether a server may need m before it can respond to other requests.
func (m *Message) IsUrgent() bool {
	return m.Method == MethodCancelled || m.Method == MethodProgress || m.Method == MethodInitialized || m.HasResponses()
}

// IsTaskRequest reports whether m acts on the one task in params.taskId.
func (m *Message) IsTaskRequest() bool {
	return strings.HasPrefix(m.Method, "tasks/") && m.Method != string(mcp.MethodTasksList)
}

// GetModernVersion returns the protocol version in _meta, or "" for a legacy request: one from before 2026-07-28.
func (m *Message) GetModernVersion() string {
	version := rawjson.DecodeString(rawjson.LookupPath(m.Meta, mcp.MetaKeyProtocolVersion))
	if mcp.IsValidProtocolVersion(version) && !mcp.IsModernProtocol(version) {
		return ""
	}
	return version
}

// GetRoutingName returns the value of the Mcp-Name header for m, and whether m requires that header.
func (m *Message) GetRoutingName() (string, bool) {
	switch {
	case m.Method == string(mcp.MethodResourcesRead):
		return rawjson.DecodeString(rawjson.LookupPath(m.Raw, "params", "uri")), true
	case m.IsTaskRequest():
		id := rawjson.LookupPath(m.Raw, "params", "taskId")
		return rawjson.DecodeString(id), id != nil
	default:
		return m.Name, mcp.MethodRequiresNameHeader(mcp.MCPMethod(m.Method))
	}
}
