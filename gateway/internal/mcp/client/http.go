package client

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

const (
	// notificationTimeout bounds the delivery of a notification or response.
	notificationTimeout = 30 * time.Second
	// sessionCloseTimeout bounds each step of closing a session.
	sessionCloseTimeout = 2 * time.Second
	// cancellationDelay keeps a cancellation, which uses another connection, from arriving before its request.
	cancellationDelay = 100 * time.Millisecond
)

// HTTPTransport is the Transport to a streamable HTTP server. Each message is one POST on its own goroutine.
type HTTPTransport struct {
	url     *url.URL
	header  http.Header
	client  *http.Client
	logger  *slog.Logger
	receive func(Inbound)
	// responses bounds the messages that are being read or passed to receive.
	responses *membudget.Budget

	ctx           context.Context
	cancel        context.CancelFunc
	slots         chan struct{}
	notifications sync.WaitGroup // notifications and responses, which StopServer waits for
	workers       sync.WaitGroup
	stopOnce      sync.Once
	finished      chan struct{}
	renewing      sync.RWMutex

	mu       sync.Mutex
	stopping bool
	session  *httpSession
	// barrier is closed when the latest step of the handshake is complete. Later messages wait for it.
	barrier chan struct{}
	posts   map[string]*inflightPost
}

// inflightPost is a request in flight.
type inflightPost struct {
	modern bool
	abort  context.CancelFunc
	// written is done once the request has been sent, and accepted once the first response byte has arrived.
	written, accepted context.Context
}

// NewHTTPTransport returns a transport to endpoint that adds header to every request.
func NewHTTPTransport(endpoint *url.URL, header http.Header, logger *slog.Logger) *HTTPTransport {
	t := &HTTPTransport{
		url: endpoint, header: header, client: newHTTPClient(), logger: logger, responses: jsonrpc.NewMessageBudget(),
		slots: make(chan struct{}, jsonrpc.MaxCalls), finished: make(chan struct{}),
		session: &httpSession{}, barrier: make(chan struct{}), posts: map[string]*inflightPost{},
	}
	close(t.barrier)
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t
}

// SetReceiver implements [Transport].
func (t *HTTPTransport) SetReceiver(receive func(Inbound)) { t.receive = receive }

// IsSaturated implements [Transport].
func (t *HTTPTransport) IsSaturated() bool { return len(t.slots) == cap(t.slots) }

// SendMessage implements [Transport].
func (t *HTTPTransport) SendMessage(m Outbound) {
	release := func() {}
	// A subscription is long-lived, so it uses no slot either.
	if !m.IsUrgent() && m.Method != jsonrpc.MethodListen {
		select {
		case t.slots <- struct{}{}:
			release = func() { <-t.slots }
		case <-t.ctx.Done():
			return
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopping {
		return
	}
	group, run := &t.notifications, func() { t.sendNotification(m) }
	switch {
	case m.Method == jsonrpc.MethodCancelled:
		p := t.posts[jsonrpc.NormalizeID(m.RequestID)]
		run = func() { t.cancelPost(p, m) }
	case m.IsRequest() || m.IsBatch():
		group, run = &t.workers, t.prepareRequest(m)
	}
	before, own := t.barrier, make(chan struct{})
	if m.Method == jsonrpc.MethodInitialize || m.Method == jsonrpc.MethodInitialized {
		t.barrier = own
	}
	group.Go(func() {
		defer release()
		defer close(own)
		// The server may need a response before it completes the handshake.
		if !m.IsResponse() {
			<-before
		}
		run()
	})
}

// prepareRequest registers m for cancellation and returns the function that performs it. The caller has locked t.mu.
func (t *HTTPTransport) prepareRequest(m Outbound) func() {
	ctx, abort := context.WithCancel(t.ctx)
	written, markWritten := context.WithCancel(ctx)
	accepted, markAccepted := context.WithCancel(ctx)
	p := &inflightPost{modern: m.GetModernVersion() != "", abort: abort, written: written, accepted: accepted}
	key := jsonrpc.NormalizeID(m.ID)
	t.posts[key] = p
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest:         func(httptrace.WroteRequestInfo) { markWritten() },
		GotFirstResponseByte: markAccepted,
	})
	return func() {
		t.performRequest(ctx, m)
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.posts[key] == p {
			delete(t.posts, key)
		}
		abort()
	}
}

// cancelPost sends the cancellation for a legacy request, and aborts the POST for any request, since no response will close
// its stream. p is nil if the request is not in flight.
func (t *HTTPTransport) cancelPost(p *inflightPost, cancellation Outbound) {
	if p == nil {
		if t.getSession().version != "" {
			t.sendNotification(cancellation)
		}
		return
	}
	defer p.abort()
	channel.WaitForClose(t.ctx, p.written.Done(), notificationTimeout)
	channel.WaitForClose(t.ctx, p.accepted.Done(), cancellationDelay)
	if !p.modern {
		t.sendNotification(cancellation)
	}
}

// performRequest delivers each message of the HTTP response, and an error for each request without a JSON-RPC response.
func (t *HTTPTransport) performRequest(ctx context.Context, m Outbound) {
	reader := newResponseReader(m.Message, t.receive)
	err := t.postWithRenewal(ctx, m, reader)
	if ctx.Err() != nil || err == nil && len(reader.pendingIDs) == 0 {
		return
	}
	if err == nil {
		err = errors.New("the HTTP response contained no JSON-RPC response; the request may have taken effect")
	}
	for _, id := range reader.pendingIDs {
		t.receive(Inbound{Message: jsonrpc.WithID(jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, t.describeError(err)), id)})
	}
}

// sendNotification sends a notification or a response.
func (t *HTTPTransport) sendNotification(m Outbound) {
	ctx, cancel := context.WithTimeout(t.ctx, notificationTimeout)
	defer cancel()
	if err := t.postWithRenewal(ctx, m, newResponseReader(m.Message, t.receive)); err != nil && t.ctx.Err() == nil {
		t.logger.Warn("failed to send a message to the wrapped server", "error", t.describeError(err))
	}
	if m.Method == jsonrpc.MethodInitialized {
		t.startListening(t.getSession())
	}
}

// describeError identifies the server only by its host, since the rest of the URL may contain a secret.
func (t *HTTPTransport) describeError(err error) string {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return "the MCP server at " + t.url.Host + ": " + err.Error()
}

// CloseInput implements [Transport].
func (t *HTTPTransport) CloseInput() {}

// StopServer implements [Transport].
func (t *HTTPTransport) StopServer(time.Duration) {
	t.stopOnce.Do(func() {
		t.mu.Lock()
		t.stopping = true
		t.mu.Unlock()
		timer := time.AfterFunc(sessionCloseTimeout, t.cancel)
		t.notifications.Wait()
		timer.Stop()
		t.cancel()
		ended := make(chan struct{})
		go func() {
			t.workers.Wait()
			close(ended)
		}()
		channel.WaitForClose(context.Background(), ended, sessionCloseTimeout) // a worker may be blocked on a client that has stopped reading
		t.deleteSession()
		t.client.CloseIdleConnections()
		close(t.finished)
	})
}

// Done implements [Transport].
func (t *HTTPTransport) Done() <-chan struct{} { return t.finished }

// Err implements [Transport].
func (t *HTTPTransport) Err() error { return nil }
