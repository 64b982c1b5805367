package server

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// Tools provides the tools of a Server. Its methods are called concurrently.
type Tools interface {
	// GetIntroduction is called for each handshake. It must not block for long.
	GetIntroduction(ctx context.Context) Introduction
	// ListTools returns every tool, with raw schemas that are valid JSON on one line.
	ListTools(ctx context.Context, client ClientInfo) []mcp.Tool
	// CanRequestInput reports whether CallTool may return an input_required result to a client that can elicit a form.
	CanRequestInput() bool
	// CallTool runs a tool. The server may modify the result. An error means that request.Name is unknown.
	CallTool(ctx context.Context, request *CallRequest) (*mcp.CallToolResult, error)
}

// Introduction is what a handshake says about the tools: a title for the user, and instructions for the model.
type Introduction struct{ Title, Instructions string }

// Server serves Tools on any number of concurrent connections. The HTTP limits on calls and memory include stdio.
type Server struct {
	*HTTPFrontend
	tools    Tools
	protocol *server.MCPServer
	logger   *slog.Logger
	recorder *telemetry.Recorder
	// lastChangeTime is nil until the tool list changes.
	lastChangeTime atomic.Pointer[time.Time]
}

// New returns a Server with name and version as its serverInfo.
func New(name, version string, tools Tools, logger *slog.Logger, recorder *telemetry.Recorder) *Server {
	s := &Server{tools: tools, logger: logger, recorder: recorder}
	s.HTTPFrontend = NewHTTPFrontend(s, HTTPOptions{})
	hooks := &server.Hooks{}
	hooks.AddAfterInitialize(func(ctx context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
		info := request.Params.ClientInfo
		server.ClientSessionFromContext(ctx).(*session).client.Store(&ClientInfo{
			Name: info.Name, Version: info.Version, ProtocolVersion: result.ProtocolVersion, Capabilities: &request.Params.Capabilities,
		})
		introduction := tools.GetIntroduction(ctx)
		result.ServerInfo.Title, result.Instructions = introduction.Title, introduction.Instructions
	})
	hooks.AddAfterDiscover(func(ctx context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		introduction := tools.GetIntroduction(ctx)
		result.EnsureResultMeta().SetServerInfo(mcp.Implementation{Name: name, Version: version, Title: introduction.Title})
		result.Instructions = introduction.Instructions
	})
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		result.Tools = tools.ListTools(ctx, resolveClient(ctx))
	})
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		request.Params.Name = dispatcherToolName
	})
	s.protocol = server.NewMCPServer(name, version, server.WithHooks(hooks), server.WithToolCapabilities(true))
	s.protocol.AddTool(mcp.NewTool(dispatcherToolName), s.dispatchCall)
	return s
}

// SSEHandler returns [HTTPFrontend.ServeSSE] as a handler.
func (s *Server) SSEHandler() http.Handler { return http.HandlerFunc(s.ServeSSE) }

// NotifyToolsChanged sends notifications/tools/list_changed to every listening client.
func (s *Server) NotifyToolsChanged() {
	s.lastChangeTime.Store(new(time.Now()))
	s.protocol.SendNotificationToAllClients(jsonrpc.MethodToolsChanged, nil) // subscriptions and stdio
	s.BroadcastChange(jsonrpc.MethodToolsChanged)                            // legacy HTTP streams
}

// HandleRequest implements [Handler].
func (s *Server) HandleRequest(ctx context.Context, dst []byte, request *Request) (response []byte, errorCode int) {
	if session := request.session; session != nil && request.IsRequest() {
		id := jsonrpc.NormalizeID(request.ID)
		if _, isRunning := session.runningIDs.LoadOrStore(id, nil); isRunning {
			// With the id, a client would take this error for the response to the first request.
			rejection := jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, "a running request already has this id")
			return jsonrpc.AppendResponse(dst, rejection, nil), mcp.INVALID_REQUEST
		}
		defer session.runningIDs.Delete(id)
	}
	if progress := startProgress(ctx, request); progress != nil {
		defer progress.stopProgress()
	}
	return appendResponse(dst, request.ID, s.handleRecordedMessage(ctx, request))
}

// handleMessage runs a plain call directly, and passes any other request to mcp-go.
func (s *Server) handleMessage(ctx context.Context, request *Request) mcp.JSONRPCMessage {
	if request.IsPlainCall() {
		if client := request.getHandshakeClient(); !client.CanElicitForm() || !s.tools.CanRequestInput() {
			return s.handlePlainCall(ctx, request, client)
		}
	}
	return s.handleWithProtocol(ctx, request)
}

func (s *Server) handleWithProtocol(ctx context.Context, request *Request) mcp.JSONRPCMessage {
	session := request.session
	if request.Method == jsonrpc.MethodListen {
		var stop func()
		session, stop = s.startSubscription(request)
		defer stop()
	} else if session == nil {
		session = newSession()
		session.client.Store(new(request.getHandshakeClient()))
	}
	return s.protocol.HandleMessage(extractArguments(s.protocol.WithContext(ctx, session), request))
}
