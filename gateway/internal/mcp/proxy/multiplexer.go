package proxy

import (
	"context"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// notificationBufferSize is the number of notifications queued for a slow caller before further ones are dropped.
const notificationBufferSize = 256

// maxStreams limits the notification streams of all callers.
const maxStreams = 4096

// multiplexer shares one upstream connection among many callers.
//
// Each request is forwarded with a new id, which is also its progress token and subscription id. Server messages are routed
// only by that id. Those without one are dropped, except list changes.
type multiplexer struct {
	upstream   *client.Client
	tools      *toolCache
	recorder   callRecorder
	handshaker *client.Handshaker
	frontend   *server.HTTPFrontend
	tasks      taskOwners
	// forcedProfile is [Options.Client].
	forcedProfile string
}

func newMultiplexer(upstream *client.Client, tools *toolCache, opts Options) *multiplexer {
	mux := &multiplexer{
		upstream: upstream, tools: tools, recorder: callRecorder{opts.Recorder, opts.AuditLog},
		handshaker: client.NewHandshaker(upstream, opts.Version), forcedProfile: opts.Client,
	}
	mux.frontend = server.NewHTTPFrontend(mux, server.HTTPOptions{MaxStreams: maxStreams, MaxOtherRequests: jsonrpc.MaxCalls, Done: upstream.Done()})
	upstream.SetReceiver(mux.handleServerMessage)
	return mux
}

// callerRequest is a request with its parsed params and authenticated caller. Of its headers, only Mcp-Param ones are forwarded.
type callerRequest struct {
	*server.Request
	params   rawjson.Object
	caller   caller.Caller
	isModern bool
}

// HandleRequest implements [server.Handler].
func (mux *multiplexer) HandleRequest(ctx context.Context, dst []byte, request *server.Request) (response []byte, errorCode int) {
	jsonrpc.RemoveLineBreaks(request.Raw)
	r := &callerRequest{Request: request, params: rawjson.ParseObject(rawjson.LookupPath(request.Raw, "params")), isModern: request.GetModernVersion() != ""}
	if identity := caller.FromContext(ctx); identity != nil {
		r.caller = *identity
	}
	resolved := mux.resolveRequest(ctx, r)
	if !resolved.IsResponse() {
		return dst, 0
	}
	return jsonrpc.AppendResponse(dst, resolved, request.ID), resolved.GetErrorCode()
}

// resolveRequest returns the response to r without its id, or the zero Message if the caller cancelled.
func (mux *multiplexer) resolveRequest(ctx context.Context, r *callerRequest) jsonrpc.Message {
	if rejection, isRejected := mux.validateRequest(r); isRejected {
		return rejection
	}
	info, err := mux.handshaker.GetServerInfo(ctx)
	if err != nil {
		return newFailureResponse(ctx, err)
	}
	if response, ok := respondLocally(info, r); ok {
		return response
	}
	if r.Method == jsonrpc.MethodListen {
		return mux.serveSubscription(ctx, info, r)
	}
	native := info.SupportsProtocol(r.isModern)
	params := r.params
	if !native {
		params = mux.translateParams(r)
	}
	response := mux.dispatchRequest(ctx, r, params)
	switch {
	case !r.isModern && needsInput(response):
		// A server that supports both protocols may also do this, if it treats the shared connection as a modern client's.
		return jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, "the server returned input_required, which requires a client with protocol version "+mcp.LATEST_PROTOCOL_VERSION)
	case r.isModern && !native && response.Result != nil:
		return jsonrpc.NewResultMessage(upgradeResult(r.Method, rawjson.ParseObject(response.Result)))
	default:
		return response
	}
}

func (mux *multiplexer) dispatchRequest(ctx context.Context, r *callerRequest, params rawjson.Object) jsonrpc.Message {
	switch r.Method {
	case jsonrpc.MethodCallTool:
		return mux.callTool(ctx, r, params)
	case jsonrpc.MethodListTools:
		generation := mux.tools.getGeneration()
		response := mux.forwardRequest(ctx, r, params, nil)
		mux.tools.cacheToolPage(response.Result, generation)
		if r.caller.ReadOnly && response.Result != nil {
			response = filterReadOnlyTools(response)
		}
		return relaxToolList(response, profile.SelectProfile(mux.forcedProfile, r.GetClientName()))
	default:
		return mux.forwardRequest(ctx, r, params, nil)
	}
}

func (mux *multiplexer) callTool(ctx context.Context, r *callerRequest, params rawjson.Object) jsonrpc.Message {
	request := jsonrpc.Message{Name: r.Name, Arguments: r.Arguments, Meta: params.GetValue("_meta")}
	c := mux.tools.repairCall(ctx, request)
	if rejection, isRejected := validateCall(r, c); isRejected {
		mux.recorder.recordRejectedCall(ctx, r.GetClientName, request, c, rejection)
		return rejection
	}
	if c.changed {
		params = params.WithProperty("arguments", c.arguments)
	}
	end, err := mux.recorder.startCall(ctx, r.GetClientName, request, c)
	if err != nil {
		return jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, err.Error())
	}
	response := mux.forwardRequest(ctx, r, params, buildParameterHeaders(r, c))
	end(response)
	mux.tasks.recordOwner(r.caller.ID, response.Result)
	return addRepairNotes(response, c.repairs)
}

// forwardRequest sends r with a new id and progress token, and restores the caller's in its notifications.
func (mux *multiplexer) forwardRequest(ctx context.Context, r *callerRequest, params rawjson.Object, parameters http.Header) jsonrpc.Message {
	if ctx.Err() != nil {
		return jsonrpc.Message{}
	}
	token := rawjson.LookupPath(r.Meta, "progressToken")
	var notifications chan jsonrpc.Message
	if token != nil || r.Method == jsonrpc.MethodListen || rawjson.LookupPath(r.Meta, mcp.MetaKeyLogLevel) != nil {
		notifications = make(chan jsonrpc.Message, notificationBufferSize)
	}
	e := mux.upstream.NewExchange(notifications)
	if token != nil {
		params = params.EditProperty("_meta", func(meta rawjson.Object) rawjson.Object { return meta.WithProperty("progressToken", e.ID) })
	}
	response, err := mux.upstream.RunExchange(ctx, e, client.Outbound{Message: jsonrpc.NewMessage(e.ID, r.Method, params), ParameterHeaders: parameters}, func(m jsonrpc.Message) {
		r.SendNotification(rawjson.ParseObject(m.Raw).EditProperty("params", func(params rawjson.Object) rawjson.Object { return restoreIDs(params, r.ID, token) }).EncodeJSON())
	})
	if err != nil {
		return newFailureResponse(ctx, err)
	}
	return response
}

func restoreIDs(params rawjson.Object, id, token []byte) rawjson.Object {
	if token != nil && params.GetValue("progressToken") != nil {
		params = params.WithProperty("progressToken", token)
	}
	if rawjson.LookupPath(params.GetValue("_meta"), mcp.MetaKeySubscriptionID) != nil {
		params = params.EditProperty("_meta", func(meta rawjson.Object) rawjson.Object { return meta.WithProperty(mcp.MetaKeySubscriptionID, id) })
	}
	return params
}

func newFailureResponse(ctx context.Context, err error) jsonrpc.Message {
	if ctx.Err() != nil {
		return jsonrpc.Message{}
	}
	return jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, err.Error())
}

// handleServerMessage blocks only while unwritten results fill the memory budget.
func (mux *multiplexer) handleServerMessage(in client.Inbound) {
	mux.tools.invalidateOnChange(in.Message)
	switch {
	case mux.upstream.DeliverResponse(in.Message), in.Method == "":
	case in.IsRequest():
		go mux.upstream.SendMessage(client.Outbound{Message: jsonrpc.WithID(respondToServer(in.Method), in.ID)})
	default:
		mux.routeNotification(in)
	}
}

// respondToServer responds in place of a caller, since a request from a shared server does not identify one.
func respondToServer(method string) jsonrpc.Message {
	if method == jsonrpc.MethodPing {
		return jsonrpc.NewResultMessage(nil)
	}
	return jsonrpc.NewErrorMessage(mcp.METHOD_NOT_FOUND, method+" is not available: many clients share this connection")
}

func (mux *multiplexer) routeNotification(in client.Inbound) {
	subscription := rawjson.LookupPath(in.Meta, mcp.MetaKeySubscriptionID)
	owner := in.OriginID
	switch {
	case in.Method == jsonrpc.MethodProgress:
		owner = rawjson.LookupPath(in.Raw, "params", "progressToken")
	case in.Method == jsonrpc.MethodCancelled:
		// A server closes a subscription with this notification.
		mux.upstream.AbortExchange(in.RequestID, "the server cancelled the request")
		return
	case subscription != nil:
		owner = subscription
	case strings.HasSuffix(in.Method, "/list_changed"):
		mux.frontend.BroadcastChange(in.Method)
		return
	}
	mux.upstream.DeliverNotification(owner, in.Message)
}
