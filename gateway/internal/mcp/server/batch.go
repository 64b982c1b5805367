package server

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const (
	// batchProtocolVersion is the only protocol version that has JSON-RPC batches.
	batchProtocolVersion = "2025-03-26"
	maxBatchMessages     = 100
	// maxBatches limits the batches in flight.
	maxBatches = 64
	// batchResponseBytes limits the unwritten responses of all batches. They cannot wait for memory as other responses
	// do, because a batch is written only when its last response is ready.
	batchResponseBytes = 64 << 20
)

// parseBatch sets request.batch if request is a batch that its protocol version allows, and otherwise returns the reason
// for rejecting it. parseErr is the error of parsing request as one message.
func (r *Request) parseBatch(parseErr error) error {
	if !errors.Is(parseErr, jsonrpc.ErrNotObject) || !r.IsBatch() || !r.acceptsBatches() {
		return parseErr
	}
	var messages []jsonrpc.Message
	for element := range rawjson.IterateItems(r.Raw) {
		if messages = append(messages, jsonrpc.ParseOrOpaque(element)); len(messages) > maxBatchMessages {
			break
		}
	}
	if len(messages) == 0 || len(messages) > maxBatchMessages {
		return fmt.Errorf("%w, and only with 1 to %d messages", parseErr, maxBatchMessages)
	}
	r.batch = messages
	return nil
}

func (r *Request) acceptsBatches() bool {
	if r.session != nil {
		return r.session.acceptsBatches.Load()
	}
	version := r.Header.Get(protocolVersionHeader)
	return version == "" || version == batchProtocolVersion // the header was added in the next version
}

// runningBatch collects the responses to the requests of one batch, which run concurrently.
type runningBatch struct {
	frontend *HTTPFrontend
	running  sync.WaitGroup
	// responses has an element for each message, which is nil where there is no response.
	responses     [][]byte
	reservedBytes []int64
}

// startBatch starts the requests in request.batch. Each is cancellable by its id when startBatch returns.
func (f *HTTPFrontend) startBatch(ctx context.Context, request *Request) *runningBatch {
	b := &runningBatch{frontend: f, responses: make([][]byte, len(request.batch)), reservedBytes: make([]int64, len(request.batch))}
	requestCount := 0
	for i, message := range request.batch {
		if reason := validateBatchMessage(message); reason != "" {
			b.responses[i] = jsonrpc.AppendResponse(nil, jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, reason), message.ID)
			continue
		}
		if !message.IsRequest() {
			request.session.observeMessage(message)
			continue
		}
		// The HTTP request has consumed the token of the first request. Waiting for a token would keep a shared batch slot.
		if requestCount++; requestCount > 1 && !caller.AllowRequest(ctx) {
			rejection := jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, "the request did not run, because it exceeds your rate limit")
			b.responses[i] = jsonrpc.AppendResponse(nil, rejection, message.ID)
			continue
		}
		ctx, untrack := ctx, func() {}
		if request.session != nil {
			ctx, untrack = request.session.trackRequest(ctx, message.ID)
		}
		b.running.Go(func() {
			defer untrack()
			b.serveRequest(ctx, i, &Request{Message: message, Header: request.Header, session: request.session, output: request.output})
		})
	}
	return b
}

// validateBatchMessage returns the reason why message cannot be in a batch, or "".
func validateBatchMessage(message jsonrpc.Message) string {
	switch {
	case message.Method == "" && !message.IsResponse():
		return "the message has no method"
	case !message.IsRequest():
		return ""
	case !jsonrpc.IsValidID(message.ID):
		return "the request id must be a string or a number"
	case message.Method == jsonrpc.MethodInitialize, message.Method == jsonrpc.MethodListen:
		return message.Method + " cannot be part of a batch"
	case message.GetModernVersion() != "":
		return "a request in a batch must have protocol version " + batchProtocolVersion
	}
	return ""
}

func (b *runningBatch) serveRequest(ctx context.Context, index int, request *Request) {
	slots := b.frontend.otherSlots
	if request.Method == jsonrpc.MethodCallTool {
		slots = b.frontend.callSlots
	}
	if slots.Acquire(ctx, 1) != nil {
		return
	}
	defer slots.Release(1)
	handlerCtx, lease := membudget.WithLease(ctx, nil)
	defer lease.Release()
	response, _ := b.frontend.handler.HandleRequest(handlerCtx, nil, request)
	switch size := int64(len(response)); {
	case ctx.Err() != nil: // a cancelled request gets no response
	case b.frontend.batchMemory.TryAcquire(size):
		b.responses[index], b.reservedBytes[index] = response, size
	default:
		text := fmt.Sprintf("the request ran, but its response of %d bytes exceeds the memory for batches; send large reads separately", size)
		b.responses[index] = jsonrpc.AppendResponse(nil, jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, text), request.ID)
	}
}

// writeResponses waits for the requests, and passes write the array of their responses, or nil if there are none.
func (b *runningBatch) writeResponses(write func(array []byte)) {
	b.running.Wait()
	var array []byte
	var reservedBytes int64
	for i, response := range b.responses {
		if len(response) > 0 {
			array = append(append(array, ','), response...)
		}
		b.responses[i] = nil
		reservedBytes += b.reservedBytes[i]
	}
	defer b.frontend.batchMemory.Release(reservedBytes)
	if array != nil {
		array[0] = '['
		array = append(array, ']')
	}
	write(array)
}
