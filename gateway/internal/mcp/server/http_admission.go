package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const (
	// acquireTimeout is how long a call waits for a slot before it gets 503. It covers calls that are being cancelled.
	acquireTimeout = 500 * time.Millisecond
	// protocolVersionHeader is in canonical form, so a lookup does not allocate.
	protocolVersionHeader = "Mcp-Protocol-Version"
)

// admitRequest reads a POST and applies the limits. It returns a request whose releaseLimits must be called, or nil
// after it has written the HTTP response. session is nil on stateless HTTP.
func (f *HTTPFrontend) admitRequest(w http.ResponseWriter, r *http.Request, session *session) *Request {
	if contentType := r.Header.Get("Content-Type"); contentType != "application/json" {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
			http.Error(w, "the Content-Type must be application/json", http.StatusUnsupportedMediaType)
			return nil
		}
	}
	body, memory, err := f.readBody(r)
	request := &Request{Header: r.Header, session: session, memory: memory}
	if err == nil {
		request.Message, err = jsonrpc.ParseEnvelope(body)
		err = request.parseBatch(err)
	}
	switch {
	case errors.Is(err, jsonrpc.ErrTooLarge):
		writeRejection(w, http.StatusRequestEntityTooLarge, jsonrpc.NewReadErrorMessage(err), nil)
	case err != nil:
		writeRejection(w, http.StatusBadRequest, jsonrpc.NewReadErrorMessage(err), request.ID)
	case request.batch != nil:
		if f.acquireSlot(r.Context(), w, request) {
			return request
		}
	case request.Method == "" && !request.IsResponse():
		writeRejection(w, http.StatusBadRequest, jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, "the message has no method"), request.ID)
	case !request.IsRequest():
		session.observeMessage(request.Message)
		w.WriteHeader(http.StatusAccepted)
	case !jsonrpc.IsValidID(request.ID):
		writeRejection(w, http.StatusBadRequest, jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, "the request id must be a string or a number"), nil)
	case f.acquireSlot(r.Context(), w, request):
		request.recordHandshake(w.Header())
		session.observeMessage(request.Message)
		return request
	}
	request.releaseLimits()
	return nil
}

// readBody returns the body and its memory reservation, which must be released after an error too.
func (f *HTTPFrontend) readBody(r *http.Request) (body []byte, memory membudget.Reservation, err error) {
	if r.ContentLength > jsonrpc.MaxMessageBytes {
		return nil, memory, jsonrpc.ErrTooLarge
	}
	if r.ContentLength >= 0 {
		return f.messageBudget.ReadFull(r.Context(), r.Body, int(r.ContentLength))
	}
	if body, memory, err = f.messageBudget.ReadAll(r.Context(), r.Body, jsonrpc.MaxMessageBytes); len(body) > jsonrpc.MaxMessageBytes {
		return nil, memory, jsonrpc.ErrTooLarge
	}
	return body, memory, err
}

// acquireSlot sets request.slots, or writes 503 and returns false.
func (f *HTTPFrontend) acquireSlot(ctx context.Context, w http.ResponseWriter, request *Request) bool {
	slots, limit, kind := f.otherSlots, f.options.MaxOtherRequests, "requests"
	switch {
	case request.batch != nil:
		slots, limit, kind = f.batchSlots, maxBatches, "batches"
	case request.Method == jsonrpc.MethodCallTool:
		slots, limit, kind = f.callSlots, jsonrpc.MaxCalls, "calls"
	case request.Method == jsonrpc.MethodListen:
		slots, limit, kind = f.streamSlots, f.options.MaxStreams, "streams"
		request.memory.Release() // a subscription would keep it indefinitely
	}
	isAcquired := slots.TryAcquire(1)
	if !isAcquired && slots == f.callSlots {
		ctx, cancel := context.WithTimeout(ctx, acquireTimeout)
		defer cancel()
		isAcquired = slots.Acquire(ctx, 1) == nil
	}
	if isAcquired {
		request.slots = slots
	} else {
		writeLimitRejection(w, limit, kind, request.ID)
	}
	return isAcquired
}

// validateHeaders returns an error response if a streamable HTTP request's headers are missing or contradict its body,
// and the zero Message otherwise.
func validateHeaders(request *Request, modernVersion string) jsonrpc.Message {
	headerVersion := request.Header.Get(protocolVersionHeader)
	switch {
	case modernVersion != "" && headerVersion != modernVersion:
		return jsonrpc.NewErrorMessage(mcp.HEADER_MISMATCH,
			fmt.Sprintf("the %s header is %q, but the version in _meta is %q", mcp.HeaderProtocolVersion, headerVersion, modernVersion))
	case modernVersion == "" && request.Method == jsonrpc.MethodInitialize && !mcp.IsModernProtocol(headerVersion):
		return jsonrpc.Message{} // the version is negotiated in the body
	case headerVersion != "" && !mcp.IsValidProtocolVersion(headerVersion):
		versions := rawjson.NewObject("supported", EncodeSupportedVersions()).WithProperty("requested", rawjson.QuoteString(headerVersion))
		rejection := jsonrpc.NewErrorMessage(mcp.UNSUPPORTED_PROTOCOL_VERSION, "unsupported protocol version")
		rejection.Error = rawjson.ParseObject(rejection.Error).WithProperty("data", versions.EncodeJSON()).EncodeJSON()
		return rejection
	case modernVersion == "" && mcp.IsModernProtocol(headerVersion):
		return jsonrpc.NewErrorMessage(mcp.INVALID_PARAMS, "_meta lacks "+mcp.MetaKeyProtocolVersion)
	case modernVersion != "" && request.Header.Get("Last-Event-Id") != "":
		return jsonrpc.NewErrorMessage(mcp.HEADER_MISMATCH, "Last-Event-ID is not supported in protocol version "+modernVersion)
	}
	if err := mcp.ValidateStandardHeadersFunc(request.Header.Get, modernVersion, mcp.MCPMethod(request.Method), request.GetRoutingName); err != nil {
		return jsonrpc.NewErrorMessage(mcp.HEADER_MISMATCH, err.Error())
	}
	return jsonrpc.Message{}
}

// EncodeSupportedVersions returns the supported protocol versions as a JSON array.
func EncodeSupportedVersions() []byte {
	versions, _ := json.Marshal(mcp.ValidProtocolVersions) // a []string cannot fail
	return versions
}

func writeLimitRejection(w http.ResponseWriter, limit int64, kind string, id []byte) {
	w.Header().Set("Retry-After", "1")
	text := fmt.Sprintf("the limit of %d %s in flight is reached; nothing was sent, so try again shortly", limit, kind)
	writeRejection(w, http.StatusServiceUnavailable, jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, text), id)
}

func writeRejection(w http.ResponseWriter, status int, rejection jsonrpc.Message, id []byte) {
	(&responseWriter{response: w}).writeResponse(status, jsonrpc.AppendResponse(nil, rejection, id))
}
