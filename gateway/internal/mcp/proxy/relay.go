package proxy

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// finalResponseTimeout is how long the server has for pending requests after EOF from the client.
const finalResponseTimeout = 5 * time.Minute

// stdioRelay forwards lines between one client and the server.
//
// A tool call without a cached schema is queued, and so are later messages, which preserves the client's order. Only messages
// that the server may be waiting for bypass the queue.
type stdioRelay struct {
	upstream *client.Client
	tools    *toolCache
	recorder callRecorder
	output   *jsonrpc.Writer
	queue    *sendQueue
	pending  *pendingRequests
	abort    context.CancelCauseFunc

	// forcedProfile is [Options.Client].
	forcedProfile string
	// clientName is nil before initialize.
	clientName atomic.Pointer[string]
}

// runRelay returns when the server has stopped, a write to the client fails, or ctx is cancelled.
func (r *stdioRelay) runRelay(ctx context.Context, in io.Reader) error {
	// This goroutine outlives runRelay if in stays open: a read cannot be interrupted.
	go func() {
		if err := jsonrpc.ReadMessages(in, func(m jsonrpc.Message) { r.handleClientMessage(ctx, m) }, r.writeToClient); err != nil {
			r.abort(fmt.Errorf("read from the client: %w", err))
		}
		r.queue.waitUntilEmpty()
		r.upstream.CloseInput()
		channel.WaitForClose(ctx, r.pending.getDrainedChannel(), finalResponseTimeout)
		r.upstream.StopServer(client.StopTimeout)
	}()
	select {
	case <-r.upstream.Done():
	case <-ctx.Done():
		r.upstream.StopServer(0)
		return context.Cause(ctx)
	}
	return r.upstream.Err()
}

func (r *stdioRelay) handleClientMessage(ctx context.Context, m jsonrpc.Message) {
	// A cancellation must not arrive before its request.
	if m.IsUrgent() && (m.Method != jsonrpc.MethodCancelled || !r.queue.containsRequest(m.RequestID)) {
		r.sendMessage(ctx, m, repairedCall{})
		return
	}
	if r.queue.isEmpty() && !r.upstream.IsSaturated() && !m.IsBatch() {
		c, ready := repairedCall{}, true
		if m.Method == jsonrpc.MethodCallTool {
			c, ready = r.tools.repairFromCache(m)
		}
		if ready {
			r.sendMessage(ctx, m, c)
			return
		}
	}
	r.queue.enqueueMessage(ctx, m, func() { r.sendQueued(ctx, m) })
}

func (r *stdioRelay) sendQueued(ctx context.Context, m jsonrpc.Message) {
	if m.IsBatch() {
		r.sendBatch(ctx, m)
		return
	}
	r.sendMessage(ctx, m, r.repairCall(ctx, m))
}

// sendBatch repairs the calls in a batch and preserves all other bytes.
func (r *stdioRelay) sendBatch(ctx context.Context, batch jsonrpc.Message) {
	var line []byte
	rest := batch.Raw
	for element := range rawjson.IterateItems(batch.Raw) {
		m := jsonrpc.ParseOrOpaque(element)
		c := r.repairCall(ctx, m)
		if err := r.trackMessage(ctx, m, c); err != nil {
			r.rejectMessage(batch, err)
			return
		}
		before, after, _ := bytes.Cut(rest, element)
		line, rest = append(append(line, before...), c.buildOutbound(m).Raw...), after
	}
	r.upstream.SendMessage(client.Outbound{Message: jsonrpc.Message{Raw: append(line, rest...)}})
}

func (r *stdioRelay) repairCall(ctx context.Context, m jsonrpc.Message) repairedCall {
	if m.Method != jsonrpc.MethodCallTool {
		return repairedCall{}
	}
	if c, ok := r.tools.repairFromCache(m); ok {
		return c
	}
	r.pending.waitForPrerequisites(ctx)
	return r.tools.repairCall(ctx, m)
}

func (r *stdioRelay) sendMessage(ctx context.Context, m jsonrpc.Message, c repairedCall) {
	if err := r.trackMessage(ctx, m, c); err != nil {
		r.rejectMessage(m, err)
		return
	}
	r.upstream.SendMessage(c.buildOutbound(m))
}

// rejectMessage responds with err to a request, or to each request of a batch.
func (r *stdioRelay) rejectMessage(m jsonrpc.Message, err error) {
	var responses [][]byte
	for _, request := range m.SplitBatch() {
		if request.IsRequest() {
			response := jsonrpc.WithID(jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, err.Error()), request.ID)
			r.pending.resolveRequest(request.ID, response)
			responses = append(responses, response.Raw)
		}
	}
	if m.IsBatch() {
		responses[0] = rawjson.EncodeArray(responses...)
	}
	r.writeToClient(jsonrpc.Message{Raw: responses[0]})
}

// trackMessage registers the callback for the response to m. After an error, m must not be sent.
func (r *stdioRelay) trackMessage(ctx context.Context, m jsonrpc.Message, c repairedCall) error {
	switch {
	case m.Method == jsonrpc.MethodCancelled:
		r.pending.resolveRequest(m.RequestID, jsonrpc.Message{})
	case !m.IsRequest() || m.Method == jsonrpc.MethodListen:
	case m.Method == jsonrpc.MethodCallTool:
		endCall, err := r.recorder.startCall(ctx, func() string { return r.getClientName(m) }, m, c)
		if err != nil {
			return err
		}
		r.pending.addRequest(m, endCall, newRepairNoteEditor(c.repairs))
	case m.Method == jsonrpc.MethodListTools:
		generation := r.tools.getGeneration()
		r.pending.addRequest(m, func(response jsonrpc.Message) { r.tools.cacheToolPage(response.Result, generation) }, r.newToolListEditor(m))
	default:
		if m.Method == jsonrpc.MethodInitialize {
			r.clientName.Store(new(server.ParseClient(m).Name))
		}
		r.pending.addRequest(m, func(jsonrpc.Message) {}, nil)
	}
	return nil
}

// getClientName returns the name that the client declared in request or in initialize, or "".
func (r *stdioRelay) getClientName(request jsonrpc.Message) string {
	return cmp.Or(server.ParseClient(request).Name, *cmp.Or(r.clientName.Load(), new("")))
}

// newRepairNoteEditor returns nil if repairs need no note.
func newRepairNoteEditor(repairs []coerce.Repair) responseEditor {
	if !changesMeaning(repairs) {
		return nil
	}
	return func(response jsonrpc.Message) jsonrpc.Message { return addRepairNotes(response, repairs) }
}

// newToolListEditor returns nil unless the client that sent request validates arguments.
func (r *stdioRelay) newToolListEditor(request jsonrpc.Message) responseEditor {
	clientProfile := profile.SelectProfile(r.forcedProfile, r.getClientName(request))
	if !clientProfile.ValidatesArguments() {
		return nil
	}
	return func(response jsonrpc.Message) jsonrpc.Message { return relaxToolList(response, clientProfile) }
}

// handleServerMessage updates the tool cache before it forwards a message, so the client cannot race with it.
func (r *stdioRelay) handleServerMessage(in client.Inbound) {
	if r.upstream.DeliverResponse(in.Message) {
		return
	}
	var line []byte
	rest := in.Raw
	for _, m := range in.SplitBatch() {
		r.tools.invalidateOnChange(m)
		if !m.IsResponse() {
			continue
		}
		if editResponse := r.pending.resolveRequest(m.ID, m); editResponse != nil {
			before, after, _ := bytes.Cut(rest, m.Raw)
			line, rest = append(append(line, before...), editResponse(m).Raw...), after
		}
	}
	if line != nil {
		rest = append(line, rest...)
	}
	r.writeToClient(jsonrpc.Message{Raw: rest})
}

func (r *stdioRelay) writeToClient(m jsonrpc.Message) {
	if err := r.output.WriteLine(m.Raw); err != nil {
		r.abort(fmt.Errorf("write to the client: %w", err))
	}
}
