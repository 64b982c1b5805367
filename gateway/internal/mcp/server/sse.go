package server

import (
	"context"
	"crypto/rand"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

// maxSessionRequests limits the requests of one SSE session that are running or whose responses are unwritten.
const maxSessionRequests = 2 * jsonrpc.MaxCalls

// sseSession is a connection in the HTTP+SSE transport, where all responses are written to one event stream.
type sseSession struct {
	*session
	// ownerID identifies the caller that opened the stream. No other caller may post to it.
	ownerID      string
	ctx          context.Context // cancelled when the client disconnects
	writer       *responseWriter
	requestSlots *semaphore.Weighted
}

// ServeSSE serves the HTTP+SSE transport of protocol version 2024-11-05: the stream for GET, and messages for POST
// at /message.
func (f *HTTPFrontend) ServeSSE(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet:
		f.serveSSEStream(w, r)
	case http.MethodPost:
		f.serveSSEMessage(w, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "open the stream with GET and send messages with POST", http.StatusMethodNotAllowed)
	}
}

// serveSSEStream returns when the client has disconnected or a drain has started, and the session's requests are complete.
func (f *HTTPFrontend) serveSSEStream(w http.ResponseWriter, r *http.Request) {
	id := rand.Text()
	stream := &sseSession{
		session: newSession(), ownerID: caller.GetID(r.Context()), ctx: r.Context(),
		writer: &responseWriter{response: w, stallTimeout: &f.stallTimeout}, requestSlots: semaphore.NewWeighted(maxSessionRequests),
	}
	stream.output, stream.closing = stream.writer, f.draining
	defer stream.writer.closeStream()
	f.sseSessions.Store(id, stream)
	defer f.sseSessions.Delete(id)
	f.streamChanges(r.Context(), stream.writer, func() {
		stream.writer.writeEvent("event: endpoint\ndata: /message?sessionId=", []byte(id), "\n\n")
	})
	_ = stream.requestSlots.Acquire(r.Context(), maxSessionRequests) // fails only if the client has disconnected
}

func (f *HTTPFrontend) serveSSEMessage(w http.ResponseWriter, r *http.Request) {
	value, _ := f.sseSessions.Load(r.URL.Query().Get("sessionId"))
	stream, _ := value.(*sseSession)
	if stream == nil || stream.ownerID != caller.GetID(r.Context()) {
		http.Error(w, "no such session", http.StatusNotFound)
		return
	}
	request := f.admitRequest(w, r, stream.session)
	if request == nil {
		return
	}
	if !stream.requestSlots.TryAcquire(1) {
		request.releaseLimits()
		w.Header().Set("Retry-After", "1")
		http.Error(w, "the session is closing or has too many unread results; nothing was sent", http.StatusServiceUnavailable)
		return
	}
	// The request keeps the POST's context values, such as the caller's token, but has the stream's lifetime.
	ctx, cancel := withCancelOn(context.WithoutCancel(r.Context()), stream.ctx)
	finish := f.startSSERequest(ctx, stream, request)
	go func() {
		defer stream.requestSlots.Release(1)
		defer cancel()
		finish()
	}()
	w.WriteHeader(http.StatusAccepted)
}

// startSSERequest makes a request or batch cancellable, and returns the function that completes it.
func (f *HTTPFrontend) startSSERequest(ctx context.Context, stream *sseSession, request *Request) (finish func()) {
	if request.batch != nil {
		request.output = stream.writer
		batch := f.startBatch(ctx, request)
		return func() {
			defer request.releaseLimits()
			batch.writeResponses(func(array []byte) {
				if array != nil {
					stream.writer.writeMessage(array)
				}
			})
		}
	}
	ctx, untrack := stream.trackRequest(ctx, request.ID)
	return func() {
		defer untrack()
		f.serveRequest(ctx, request, stream.writer, func(response []byte, _ int) {
			if ctx.Err() == nil && len(response) > 0 { // a cancelled request gets no response
				stream.writer.writeMessage(response)
			}
		})
	}
}
