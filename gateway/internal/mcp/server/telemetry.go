package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// recordedMethods are the methods that are label values. The client chooses the method, so any other is "_OTHER".
var recordedMethods = []string{
	jsonrpc.MethodCallTool, jsonrpc.MethodListTools, jsonrpc.MethodInitialize, jsonrpc.MethodInitialized,
	jsonrpc.MethodDiscover, jsonrpc.MethodPing, jsonrpc.MethodListen,
}

// handleRecordedMessage is handleMessage, and records request if metrics or traces are enabled.
func (s *Server) handleRecordedMessage(ctx context.Context, request *Request) mcp.JSONRPCMessage {
	if !s.recorder.RecordsRequests() {
		return s.handleMessage(ctx, request)
	}
	described, startTime := describeRequest(request), time.Now()
	response := s.handleMessage(telemetry.WithRequest(ctx, described), request)
	var outcome telemetry.RequestOutcome
	switch response := response.(type) {
	case mcp.JSONRPCError:
		outcome.ErrorCode = response.Error.Code
	case mcp.JSONRPCResponse:
		if result, ok := response.Result.(*mcp.CallToolResult); ok {
			outcome.Tool, outcome.IsToolError = request.Name, result.IsError
		}
	}
	s.recorder.RecordRequest(ctx, described, outcome, time.Since(startTime))
	return response
}

func describeRequest(request *Request) telemetry.Request {
	described := telemetry.Request{Method: "_OTHER", ID: strings.TrimPrefix(jsonrpc.NormalizeID(request.ID), `"`), IsHTTP: request.Header != nil}
	if slices.Contains(recordedMethods, request.Method) {
		described.Method = request.Method
	}
	version := cmp.Or(request.GetModernVersion(), request.getHandshakeClient().ProtocolVersion)
	if mcp.IsValidProtocolVersion(version) {
		described.ProtocolVersion = version
	}
	return described
}
