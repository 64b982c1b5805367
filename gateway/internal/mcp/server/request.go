package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// Handler responds to requests, independently of the transport. It is called concurrently.
type Handler interface {
	// HandleRequest appends the encoded response to dst, or nothing if there is none. errorCode is 0 for a result.
	HandleRequest(ctx context.Context, dst []byte, request *Request) (response []byte, errorCode int)
}

// Request is one JSON-RPC request with its transport context.
type Request struct {
	jsonrpc.Message
	// Header is nil on stdio.
	Header http.Header

	session *session // nil on stateless HTTP
	output  messageWriter
	batch   []jsonrpc.Message // the elements of Raw if that is a batch
	memory  membudget.Reservation
	slots   *semaphore.Weighted // the semaphore of which the request has one slot, or nil
}

type messageWriter interface{ writeMessage(message []byte) }

// acceptsNotifications is false for a streamable HTTP request whose response cannot be an event stream.
func (r *Request) acceptsNotifications() bool {
	return r.session != nil || slices.ContainsFunc(r.Header["Accept"], func(value string) bool { return strings.Contains(value, "text/event-stream") })
}

// SendNotification writes an encoded message to the client ahead of the response. On streamable HTTP the response
// then becomes an event stream.
func (r *Request) SendNotification(message []byte) { r.output.writeMessage(message) }

// releaseLimits releases the request's slot and memory. It is idempotent, but not safe for concurrent use.
func (r *Request) releaseLimits() {
	if r.slots != nil {
		r.slots.Release(1)
		r.slots = nil
	}
	r.memory.Release()
}

// withCancelOn returns a copy of ctx that is also cancelled when trigger is done.
func withCancelOn(ctx, trigger context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(trigger, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
