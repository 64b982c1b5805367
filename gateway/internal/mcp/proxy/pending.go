package proxy

import (
	"context"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const (
	// clientListTimeout is how long a call waits for the client's tools/list request before the proxy sends its own.
	clientListTimeout = 2 * time.Second
	// maxPending bounds memory use if the server does not respond. Further requests are forwarded untracked.
	maxPending = 1 << 16
)

// pendingRequests tracks the client's requests that have no response yet.
type pendingRequests struct {
	mu       sync.Mutex
	requests map[string]pendingRequest
	// handshake and list are the latest requests of their kind.
	handshake, list prerequisite
	// drained is closed when requests next becomes empty.
	drained chan struct{}
}

type pendingRequest struct {
	onResponse func(response jsonrpc.Message)
	// editResponse is nil if the response is forwarded unchanged.
	editResponse responseEditor
}

type responseEditor func(response jsonrpc.Message) jsonrpc.Message

// prerequisite is a pending request that a subsequent tool call waits for.
type prerequisite struct {
	done     chan struct{}
	deadline time.Time
}

func newPendingRequests() *pendingRequests {
	return &pendingRequests{requests: map[string]pendingRequest{}}
}

// addRequest registers onResponse for resolveRequest. A request that cannot be tracked is treated as cancelled immediately.
func (p *pendingRequests) addRequest(m jsonrpc.Message, onResponse func(response jsonrpc.Message), editResponse responseEditor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.requests) >= maxPending || p.requests[jsonrpc.NormalizeID(m.ID)].onResponse != nil {
		onResponse(jsonrpc.Message{})
		return
	}
	switch m.Method {
	case jsonrpc.MethodInitialize:
		onResponse = p.handshake.trackRequest(client.HandshakeTimeout, onResponse)
	case jsonrpc.MethodListTools:
		onResponse = p.list.trackRequest(clientListTimeout, onResponse)
	}
	p.requests[jsonrpc.NormalizeID(m.ID)] = pendingRequest{onResponse: onResponse, editResponse: editResponse}
}

func (o *prerequisite) trackRequest(timeout time.Duration, onResponse func(jsonrpc.Message)) func(jsonrpc.Message) {
	done := make(chan struct{})
	*o = prerequisite{done: done, deadline: time.Now().Add(timeout)}
	return func(response jsonrpc.Message) {
		onResponse(response)
		close(done)
	}
}

// resolveRequest completes the request with id and returns its editor, or nil. response is the zero Message after a cancellation.
func (p *pendingRequests) resolveRequest(id []byte, response jsonrpc.Message) responseEditor {
	key := jsonrpc.NormalizeID(id)
	p.mu.Lock()
	request := p.requests[key]
	delete(p.requests, key)
	if len(p.requests) == 0 && p.drained != nil {
		defer close(p.drained)
		p.drained = nil
	}
	p.mu.Unlock()
	if request.onResponse != nil {
		request.onResponse(response)
	}
	return request.editResponse
}

// waitForPrerequisites waits for a pending initialize, before which the server need not list its tools, and for a pending
// tools/list, which makes the proxy's own unnecessary.
func (p *pendingRequests) waitForPrerequisites(ctx context.Context) {
	p.mu.Lock()
	prerequisites := []prerequisite{p.handshake, p.list}
	p.mu.Unlock()
	for _, o := range prerequisites {
		if o.done != nil {
			channel.WaitForClose(ctx, o.done, time.Until(o.deadline))
		}
	}
}

// getDrainedChannel returns a channel that is closed once no request is pending. It is called at most once.
func (p *pendingRequests) getDrainedChannel() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	drained := make(chan struct{})
	if len(p.requests) == 0 {
		close(drained)
	} else {
		p.drained = drained
	}
	return drained
}
