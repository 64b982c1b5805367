package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const (
	// reconnectDelay is the delay before a stream is reopened, unless the server sent a retry field.
	reconnectDelay = 500 * time.Millisecond
	// maxResumeFailures is the number of consecutive failed attempts to resume an interrupted response.
	maxResumeFailures = 3
	// streamOpenTimeout is how long the first request waits for the GET stream, which it may depend on.
	streamOpenTimeout = 250 * time.Millisecond
)

var errSessionExpired = errors.New("the session has expired")

// httpSession is the state that initialize negotiates with a legacy server. It is immutable.
type httpSession struct {
	id, version string
	// initializeRequest is sent again to renew the session.
	initializeRequest Outbound
}

func (s *httpSession) setHeaders(header http.Header) {
	if s.id != "" {
		header.Set(mcp.HeaderSessionID, s.id)
	}
	if s.version != "" {
		header.Set(mcp.HeaderProtocolVersion, s.version)
	}
}

func (t *HTTPTransport) getSession() *httpSession {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.session
}

// waitForSession waits for a renewal in progress, unless the renewal may itself be waiting for m.
func (t *HTTPTransport) waitForSession(m jsonrpc.Message) *httpSession {
	if !m.HasResponses() {
		t.renewing.RLock()
		defer t.renewing.RUnlock()
	}
	return t.getSession()
}

// isSessionExpired accepts 404, and the 400 that many servers copy from the TypeScript SDK's examples.
func isSessionExpired(status int, body []byte) bool {
	return status == http.StatusNotFound || status == http.StatusBadRequest && bytes.Contains(body, []byte("No valid session ID"))
}

func (t *HTTPTransport) setSession(s *httpSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session = s
}

// openSession posts initialize. The session id is stored as soon as the headers arrive, for responses to requests that the
// server sends during the handshake.
func (t *HTTPTransport) openSession(ctx context.Context, initializeRequest Outbound, reader *responseReader) error {
	var id string
	receive := reader.receive
	reader.onHeader = func(header http.Header) {
		if id = header.Get(mcp.HeaderSessionID); id != "" {
			t.setSession(&httpSession{id: id, initializeRequest: initializeRequest})
		}
	}
	reader.receive = func(in Inbound) {
		if in.Result != nil {
			t.setSession(&httpSession{id: id, version: rawjson.DecodeString(rawjson.LookupPath(in.Result, "protocolVersion")), initializeRequest: initializeRequest})
		}
		receive(in)
	}
	return t.postMessage(ctx, initializeRequest, &httpSession{}, reader)
}

// renewSession repeats the handshake transparently, since a stdio client cannot be asked to. Concurrent requests share the new
// session.
func (t *HTTPTransport) renewSession(lost *httpSession) (*httpSession, error) {
	t.renewing.Lock()
	defer t.renewing.Unlock()
	if s := t.getSession(); s != lost {
		return s, nil
	}
	// A partial handshake would break the session for all requests, so it does not use the context of one.
	ctx, cancel := context.WithTimeout(t.ctx, notificationTimeout)
	defer cancel()
	var response jsonrpc.Message
	err := t.openSession(ctx, lost.initializeRequest, newResponseReader(lost.initializeRequest.Message, func(in Inbound) {
		if in.IsResponse() {
			response = in.Message
		} else {
			t.receive(in)
		}
	}))
	if err = cmp.Or(err, response.GetError()); err != nil {
		t.setSession(lost)
		return nil, err
	}
	s, initialized := t.getSession(), jsonrpc.NewMessage(nil, jsonrpc.MethodInitialized, nil)
	if err := t.postMessage(ctx, Outbound{Message: initialized}, s, newResponseReader(initialized, t.receive)); err != nil {
		return nil, err
	}
	t.startListening(s)
	// A server that lost its sessions has probably restarted, perhaps with other tools.
	t.receive(Inbound{Message: jsonrpc.NewMessage(nil, jsonrpc.MethodToolsChanged, nil)})
	return s, nil
}

func (t *HTTPTransport) deleteSession() {
	s := t.getSession()
	if s.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), sessionCloseTimeout)
	defer cancel()
	header := make(http.Header)
	s.setHeaders(header)
	// If the server rejects the DELETE, it expires the session itself.
	if response, err := t.sendHTTPRequest(ctx, http.MethodDelete, header, nil); err == nil {
		response.Body.Close()
	}
}

// openEventStream opens an event stream of s, starting after cursor.
func (t *HTTPTransport) openEventStream(ctx context.Context, s *httpSession, cursor *streamCursor) (*http.Response, error) {
	header := http.Header{"Accept": {eventStreamType}}
	s.setHeaders(header)
	if cursor.lastID != "" {
		header.Set(mcp.HeaderLastEventID, cursor.lastID)
	}
	response, err := t.sendHTTPRequest(ctx, http.MethodGet, header, nil)
	if err == nil && !isEventStream(response) {
		response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response, err
}

// resumeResponse reads the remainder of a response stream that the server closed early, as it may after sending an event id.
func (t *HTTPTransport) resumeResponse(ctx context.Context, reader *responseReader, cursor *streamCursor) (err error) {
	for failures := 0; len(reader.pendingIDs) > 0 && ctx.Err() == nil; {
		channel.WaitForClose(ctx, nil, cmp.Or(cursor.retry, reconnectDelay))
		var response *http.Response
		if response, err = t.openEventStream(ctx, t.getSession(), cursor); err == nil {
			err = reader.readStream(ctx, response, cursor, t.responses)
			response.Body.Close()
			failures = 0
		} else {
			failures++
		}
		if failures == maxResumeFailures || errors.Is(err, jsonrpc.ErrTooLarge) {
			break
		}
	}
	return err
}

// startListening opens the GET stream, which carries server messages unrelated to a request.
func (t *HTTPTransport) startListening(s *httpSession) {
	tried, markTried := context.WithCancel(t.ctx)
	defer markTried()
	t.mu.Lock()
	if !t.stopping {
		t.workers.Go(func() { t.runListener(s, markTried) })
	}
	t.mu.Unlock()
	channel.WaitForClose(t.ctx, tried.Done(), streamOpenTimeout)
}

// runListener reconnects the GET stream until s is replaced or the server returns a permanent error status.
func (t *HTTPTransport) runListener(s *httpSession, tried func()) {
	var cursor streamCursor
	delays := backoff.NewExponentialBackOff()
	for t.ctx.Err() == nil && t.getSession() == s {
		response, err := t.openEventStream(t.ctx, s, &cursor)
		tried()
		if status, ok := errors.AsType[statusError](err); ok && !status.isTemporary() {
			return
		}
		if err == nil {
			delays.Reset()
			_ = cursor.readEvents(response.Body, func(data []byte) bool { // reconnect after any error
				t.receive(Inbound{Message: jsonrpc.ParseOrOpaque(jsonrpc.RemoveLineBreaks(data))})
				return true
			})
			response.Body.Close()
		}
		channel.WaitForClose(t.ctx, nil, max(cursor.retry, delays.NextBackOff()))
	}
}

// isTemporary includes 409, which a server returns until it notices that the previous stream is closed.
func (e statusError) isTemporary() bool {
	return e == http.StatusConflict || e == http.StatusTooManyRequests || e >= http.StatusInternalServerError && e != http.StatusNotImplemented
}
