package server

import (
	"context"
	"encoding/json"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

// CallRequest is one tools/call request.
type CallRequest struct {
	Name string
	// Arguments is params.arguments as received. It is nil if absent, and may be invalid JSON.
	Arguments []byte
	// Meta is params._meta as received, or nil.
	Meta   []byte
	Client ClientInfo
	// InputResponses and RequestState are set when the client retries after an input_required result.
	// Both are untrusted input.
	InputResponses mcp.InputResponses
	RequestState   string
}

// ClientInfo is what a client declared in the request's _meta or, before protocol version 2026-07-28, in its
// session's initialize request. On stateless HTTP, an older client has no Capabilities.
// The values are not authenticated.
type ClientInfo struct {
	Name            string
	Version         string
	ProtocolVersion string
	// Capabilities is nil if unknown. It is shared between calls and must not be modified.
	Capabilities *mcp.ClientCapabilities
}

// dispatcherToolName is the only tool registered with mcp-go. Every call is routed to it, so a catalog of any
// size needs no registration and can be replaced atomically.
const dispatcherToolName = "dispatcher"

type callRequestKey struct{}

func newCallRequest(request *Request) *CallRequest {
	return &CallRequest{Name: request.Name, Arguments: request.Arguments, Meta: request.Meta}
}

// extractArguments returns the message without its arguments, for mcp-go, and a context that carries them to dispatchCall.
func extractArguments(ctx context.Context, request *Request) (context.Context, []byte) {
	if request.Method != jsonrpc.MethodCallTool {
		return ctx, request.Raw
	}
	return context.WithValue(ctx, callRequestKey{}, newCallRequest(request)), request.WithArguments([]byte("null"))
}

// dispatchCall is the handler of mcp-go's only tool.
func (s *Server) dispatchCall(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := ctx.Value(callRequestKey{}).(*CallRequest)
	call.Client, call.InputResponses, call.RequestState = resolveClient(ctx), request.Params.InputResponses, request.Params.RequestState
	result, failure := s.callTool(ctx, call)
	if failure != nil {
		return nil, server.NewHandlerError(failure)
	}
	return result, nil
}

// handlePlainCall responds as mcp-go would. It has nothing to add to such a call, and decoding the envelope again would
// take a third of the CPU time of a small one.
func (s *Server) handlePlainCall(ctx context.Context, request *Request, client ClientInfo) mcp.JSONRPCMessage {
	call := newCallRequest(request)
	call.Client = client
	result, failure := s.callTool(ctx, call)
	if failure != nil {
		return mcp.NewJSONRPCError(mcp.NewRequestId(json.RawMessage(request.ID)), failure.code, failure.message, nil)
	}
	return mcp.JSONRPCResponse{Result: result} // appendResponse writes the id
}

func (s *Server) callTool(ctx context.Context, call *CallRequest) (result *mcp.CallToolResult, failure *callError) {
	defer func() {
		if cause := recover(); cause != nil {
			s.logger.Error("a tool call panicked", "cause", cause, "stack", string(debug.Stack()))
			result, failure = nil, &callError{mcp.INTERNAL_ERROR, "internal error; the request may have been sent"}
		}
	}()
	result, err := s.tools.CallTool(ctx, call)
	if err != nil {
		return nil, &callError{mcp.INVALID_PARAMS, err.Error()} // the code that MCP specifies for an unknown tool
	}
	return result, nil
}

// callError is a call that ends in a JSON-RPC error instead of a tool result.
type callError struct {
	code    int
	message string
}

func (e *callError) Error() string { return e.message }

func (e *callError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.NewJSONRPCErrorDetails(e.code, e.message, nil)}
}
