package server

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// HTTPOptions configures an [HTTPFrontend]. A zero limit means unlimited.
type HTTPOptions struct {
	// MaxStreams limits notification streams: GET requests, SSE sessions and subscriptions.
	MaxStreams int64
	// MaxOtherRequests limits requests that are neither streams nor tool calls. Calls are limited to jsonrpc.MaxCalls.
	MaxOtherRequests int64
	// Done, when closed, makes ListenForChanges return. It may be nil.
	Done <-chan struct{}
}

// HTTPFrontend serves a Handler over stateless streamable HTTP and HTTP+SSE. It checks neither credentials nor origins.
type HTTPFrontend struct {
	handler Handler
	options HTTPOptions

	callSlots, streamSlots, otherSlots *semaphore.Weighted
	batchSlots, batchMemory            *semaphore.Weighted
	messageBudget                      *membudget.Budget
	stallTimeout                       stallTimeout

	draining    context.Context
	startDrain  context.CancelFunc
	listeners   sync.Map // set of chan jsonrpc.Message
	sseSessions sync.Map // session id to *sseSession
}

// NewHTTPFrontend returns an HTTPFrontend for handler.
func NewHTTPFrontend(handler Handler, options HTTPOptions) *HTTPFrontend {
	f := &HTTPFrontend{
		handler: handler, options: options, messageBudget: jsonrpc.NewMessageBudget(),
		callSlots:  semaphore.NewWeighted(jsonrpc.MaxCalls),
		batchSlots: semaphore.NewWeighted(maxBatches), batchMemory: semaphore.NewWeighted(batchResponseBytes),
		streamSlots: semaphore.NewWeighted(cmp.Or(options.MaxStreams, math.MaxInt64)),
		otherSlots:  semaphore.NewWeighted(cmp.Or(options.MaxOtherRequests, math.MaxInt64)),
	}
	f.draining, f.startDrain = context.WithCancel(context.Background())
	return f
}

// CloseStreams closes current and future notification streams. Calls continue.
func (f *HTTPFrontend) CloseStreams() { f.startDrain() }

// ServeHTTP serves stateless streamable HTTP.
func (f *HTTPFrontend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	writer := &responseWriter{response: w, stallTimeout: &f.stallTimeout}
	defer writer.closeStream()
	isLegacy := !mcp.IsModernProtocol(r.Header.Get(protocolVersionHeader))
	switch {
	case r.Method == http.MethodPost:
		f.servePost(writer, r)
	case r.Method == http.MethodGet && isLegacy:
		f.streamChanges(r.Context(), writer, writer.openStream)
	case r.Method == http.MethodHead:
		w.WriteHeader(http.StatusOK)
	default: // also DELETE: a session id is not stored, so it cannot be terminated
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this endpoint is stateless; send messages with POST", http.StatusMethodNotAllowed)
	}
}

func (f *HTTPFrontend) servePost(writer *responseWriter, r *http.Request) {
	request := f.admitRequest(writer.response, r, nil)
	if request == nil {
		return
	}
	defer request.releaseLimits()
	if request.acceptsNotifications() {
		// An intermediary closes a connection that stays idle during a long call.
		defer time.AfterFunc(heartbeatInterval, writer.writeHeartbeat).Stop()
	}
	if request.batch != nil {
		f.serveBatch(r.Context(), request, writer)
		return
	}
	version := request.GetModernVersion()
	if rejection := validateHeaders(request, version); rejection.Error != nil {
		writeRejection(writer.response, http.StatusBadRequest, rejection, request.ID)
		return
	}
	f.serveRequest(r.Context(), request, writer, func(response []byte, errorCode int) {
		if len(response) == 0 {
			writer.openStream() // an event stream may close without a response; a JSON body may not be empty
			return
		}
		writer.writeResponse(getHTTPStatus(version, errorCode), response)
	})
}

func (f *HTTPFrontend) serveBatch(ctx context.Context, request *Request, writer *responseWriter) {
	request.output = writer
	f.startBatch(ctx, request).writeResponses(func(array []byte) {
		if array == nil {
			writer.writeResponse(http.StatusAccepted, nil)
			return
		}
		writer.setDeadline(time.Now().Add(streamWriteTimeout)) // a stalled client would keep the memory for batches
		writer.writeResponse(http.StatusOK, array)
	})
}

// serveRequest runs the handler and passes the response to write. The slot is released
// before the write, so a client at the limit can send its next call on receipt; the result's memory is released after it.
func (f *HTTPFrontend) serveRequest(ctx context.Context, request *Request, writer *responseWriter, write func(response []byte, errorCode int)) {
	request.output = writer
	handlerCtx, lease := membudget.WithLease(ctx, writer.disconnectIfStalled)
	defer lease.Release()
	if request.Method == jsonrpc.MethodListen {
		var cancel context.CancelFunc
		handlerCtx, cancel = withCancelOn(handlerCtx, f.draining)
		defer cancel()
	}
	buffer := getBuffer()
	defer buffer.returnToPool()
	var errorCode int
	buffer.bytes, errorCode = f.handler.HandleRequest(handlerCtx, buffer.bytes, request)
	request.releaseLimits()
	write(buffer.bytes, errorCode)
}

// streamChanges calls onReady, then writes list changes until ctx is cancelled or a drain starts.
func (f *HTTPFrontend) streamChanges(ctx context.Context, writer *responseWriter, onReady func()) {
	if !f.streamSlots.TryAcquire(1) {
		writeLimitRejection(writer.response, f.options.MaxStreams, "streams", nil)
		return
	}
	defer f.streamSlots.Release(1)
	ctx, cancel := withCancelOn(ctx, f.draining)
	defer cancel()
	f.ListenForChanges(ctx, onReady, func(change jsonrpc.Message) { writer.writeMessage(change.Raw) })
}

// ListenForChanges registers a listener, calls onReady, and passes each broadcast to send until ctx is cancelled.
func (f *HTTPFrontend) ListenForChanges(ctx context.Context, onReady func(), send func(jsonrpc.Message)) {
	changes := make(chan jsonrpc.Message, notificationBufferSize)
	f.listeners.Store(changes, nil)
	defer f.listeners.Delete(changes)
	onReady()
	for {
		select {
		case change := <-changes:
			send(change)
		case <-ctx.Done():
			return
		case <-f.options.Done:
			return
		}
	}
}

// BroadcastChange sends a notification with method and empty params to every listener.
func (f *HTTPFrontend) BroadcastChange(method string) {
	change := jsonrpc.NewMessage(nil, method, nil)
	for listener := range f.listeners.Range {
		channel.TrySend(listener.(chan jsonrpc.Message), change)
	}
}

// getHTTPStatus maps a JSON-RPC error code to a status. For a legacy request, whose modernVersion is "", it is always 200.
func getHTTPStatus(modernVersion string, errorCode int) int {
	if modernVersion == "" {
		return http.StatusOK
	}
	switch errorCode {
	case mcp.METHOD_NOT_FOUND:
		return http.StatusNotFound
	case mcp.HEADER_MISMATCH, mcp.MISSING_REQUIRED_CLIENT_CAPABILITY, mcp.UNSUPPORTED_PROTOCOL_VERSION,
		mcp.INVALID_REQUEST, mcp.INVALID_PARAMS, mcp.PARSE_ERROR:
		return http.StatusBadRequest
	default:
		return http.StatusOK
	}
}
