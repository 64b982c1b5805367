package server

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// session is the mcp-go session of one stdio or SSE connection, one subscription, or one stateless HTTP request.
type session struct {
	id            string
	initialized   atomic.Bool
	notifications chan mcp.JSONRPCNotification
	filter        atomic.Pointer[mcp.SubscriptionFilter]
	client        atomic.Pointer[ClientInfo] // nil before initialize

	// output and closing are nil unless the transport can send requests to the client.
	output           messageWriter
	closing          context.Context // cancelled when the client can no longer respond
	lastRequestID    atomic.Uint64
	responseChannels sync.Map // normalized request id to chan jsonrpc.Message
	acceptsBatches   atomic.Bool
	runningIDs       sync.Map // set of the normalized ids of requests that have no response yet

	mu      sync.Mutex
	cancels map[string]context.CancelFunc // by normalized request id
}

var lastSessionID atomic.Uint64

// newSession returns a session with a unique id: mcp-go keys running requests by session and request id.
func newSession() *session {
	return &session{id: strconv.FormatUint(lastSessionID.Add(1), 36)}
}

func (s *session) SessionID() string { return s.id }
func (s *session) Initialize()       { s.initialized.Store(true) }
func (s *session) Initialized() bool { return s.initialized.Load() }

func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }

func (s *session) SetSubscriptionFilter(filter mcp.SubscriptionFilter) { s.filter.Store(&filter) }

func (s *session) SubscriptionFilter() (mcp.SubscriptionFilter, bool) {
	if filter := s.filter.Load(); filter != nil {
		return *filter, true
	}
	return mcp.SubscriptionFilter{}, false
}

// trackRequest makes a request cancellable by id until untrack is called. A duplicate id keeps referring to the first request.
func (s *session) trackRequest(ctx context.Context, id []byte) (_ context.Context, untrack func()) {
	ctx, cancel := context.WithCancel(ctx)
	key := jsonrpc.NormalizeID(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancels[key] != nil {
		return ctx, cancel
	}
	if s.cancels == nil {
		s.cancels = map[string]context.CancelFunc{}
	}
	s.cancels[key] = cancel
	return ctx, func() {
		s.mu.Lock()
		delete(s.cancels, key)
		s.mu.Unlock()
		cancel()
	}
}

// observeMessage applies a client's message to the session, in the order of arrival. s may be nil: without a session
// a request id does not identify a call, and closing the HTTP request cancels it.
func (s *session) observeMessage(message jsonrpc.Message) {
	switch {
	case s == nil:
	case message.IsResponse():
		s.deliverResponse(message)
	case message.Method == jsonrpc.MethodCancelled && !message.IsRequest():
		s.cancelRequest(message.RequestID)
	case message.Method == jsonrpc.MethodInitialize:
		s.acceptsBatches.Store(rawjson.DecodeString(rawjson.LookupPath(message.Raw, "params", "protocolVersion")) == batchProtocolVersion)
	}
}

func (s *session) cancelRequest(id []byte) {
	s.mu.Lock()
	cancel := s.cancels[jsonrpc.NormalizeID(id)]
	s.mu.Unlock()
	if cancel != nil {
		cancel()
	}
}
