package server

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// maxPendingRequests is the number of requests that a connection reads ahead. It exceeds jsonrpc.MaxCalls so that a
// cancellation or ping behind a burst of calls is still read.
const maxPendingRequests = 4 * jsonrpc.MaxCalls

// cancelTimeout is how long cancelled calls have to return. A write to a client that has stopped reading never does.
const cancelTimeout = time.Second

// stdioConnection is one client on a pair of streams.
type stdioConnection struct {
	server  *Server
	out     *jsonrpc.Writer
	abort   context.CancelCauseFunc
	session *session
	// closing is cancelled at EOF, which closes the subscriptions.
	closing       context.Context
	pendingSlots  chan struct{}
	workers       *workerPool
	subscribeOnce sync.Once
}

// ServeStdio serves the messages on in until EOF and the last response, or until ctx is cancelled or a write to out fails,
// which cancels the running calls. A blocked Read or Write may outlive it.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	closing, closeInput := context.WithCancel(running)
	defer closeInput()
	c := &stdioConnection{
		server: s, out: jsonrpc.NewWriter(out), abort: fail, session: newSession(), closing: closing,
		pendingSlots: make(chan struct{}, maxPendingRequests), workers: newWorkerPool(),
	}
	c.session.output, c.session.closing = c, closing
	go func() {
		defer closeInput()
		if err := c.readMessages(running, jsonrpc.NewReader(in)); !errors.Is(err, io.EOF) {
			fail(err)
		}
	}()
	<-closing.Done()
	c.waitForRequests(running)
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// waitForRequests returns when all requests are complete, or cancelTimeout after running is cancelled.
func (c *stdioConnection) waitForRequests(running context.Context) {
	finished := make(chan struct{})
	go func() {
		c.workers.closeAndWait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-running.Done():
		channel.WaitForClose(context.Background(), finished, cancelTimeout)
	}
}

func (c *stdioConnection) readMessages(ctx context.Context, lines *jsonrpc.Reader) error {
	for ctx.Err() == nil {
		line, err := lines.ReadLine()
		if err != nil && !errors.Is(err, jsonrpc.ErrTooLarge) {
			return err
		}
		message, malformed := jsonrpc.ParseEnvelopeSkippingArguments(line)
		request := &Request{Message: message, session: c.session, output: c}
		if err == nil {
			err = request.parseBatch(malformed)
		}
		switch {
		case err != nil:
			c.writeMessage(jsonrpc.AppendResponse(nil, jsonrpc.NewReadErrorMessage(err), message.ID))
		case request.batch != nil:
			c.dispatchBatch(ctx, request)
		case message.IsResponse(), message.Method == jsonrpc.MethodCancelled && !message.IsRequest():
			c.session.observeMessage(message)
		default:
			c.session.observeMessage(message)
			c.dispatchMessage(ctx, request)
		}
	}
	return nil
}

// dispatchMessage handles a notification or response inline, and a request in the background. The request is cancellable
// before dispatchMessage returns, since the next line may be its cancellation.
func (c *stdioConnection) dispatchMessage(ctx context.Context, request *Request) {
	if !request.IsRequest() {
		response, _ := c.server.HandleRequest(ctx, nil, request)
		c.writeMessage(response)
		return
	}
	var err error
	if request.memory, err = c.server.messageBudget.Reserve(ctx, len(request.Raw)); err != nil {
		return
	}
	c.pendingSlots <- struct{}{}
	ctx, untrack := c.session.trackRequest(ctx, request.ID)
	finish := func() {
		untrack()
		<-c.pendingSlots
		request.releaseLimits()
	}
	started := c.workers.submitJob(func() {
		defer finish()
		c.serveRequest(ctx, request)
	})
	if !started {
		finish()
	}
}

func (c *stdioConnection) dispatchBatch(ctx context.Context, request *Request) {
	var err error
	if request.memory, err = c.server.messageBudget.Reserve(ctx, len(request.Raw)); err != nil {
		return
	}
	if c.server.batchSlots.Acquire(ctx, 1) != nil {
		request.releaseLimits()
		return
	}
	request.slots = c.server.batchSlots
	batch := c.server.startBatch(ctx, request)
	finish := func() {
		defer request.releaseLimits()
		batch.writeResponses(c.writeMessage)
	}
	if !c.workers.submitJob(finish) {
		finish()
	}
}

// serveRequest keeps a call's slot and its result's memory until the response is written, so a client that stops
// reading blocks further calls.
func (c *stdioConnection) serveRequest(ctx context.Context, request *Request) {
	handlerCtx, lease := membudget.WithLease(ctx, nil)
	defer lease.Release()
	switch request.Method {
	case jsonrpc.MethodCallTool:
		if c.server.callSlots.Acquire(ctx, 1) != nil {
			return
		}
		request.slots = c.server.callSlots
	case jsonrpc.MethodInitialize:
		c.subscribeOnce.Do(c.subscribeLegacyClient)
	case jsonrpc.MethodListen:
		var cancel context.CancelFunc
		handlerCtx, cancel = withCancelOn(handlerCtx, c.closing)
		defer cancel()
	}
	buffer := getBuffer()
	defer buffer.returnToPool()
	buffer.bytes, _ = c.server.HandleRequest(handlerCtx, buffer.bytes, request)
	if ctx.Err() == nil { // a cancelled request gets no response
		c.writeMessage(buffer.bytes)
	}
}

// subscribeLegacyClient forwards all notifications, as a client expects after initialize.
func (c *stdioConnection) subscribeLegacyClient() {
	listener := newSession()
	listener.Initialize()
	context.AfterFunc(c.closing, c.server.forwardNotifications(listener, nil, c.writeMessage))
}

func (c *stdioConnection) writeMessage(message []byte) {
	if len(message) == 0 {
		return
	}
	if err := c.out.WriteLine(message); err != nil {
		c.abort(err)
	}
}
