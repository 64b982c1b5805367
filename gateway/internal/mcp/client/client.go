package client

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// ErrServerStopped reports that the server exited or the transport was stopped.
var ErrServerStopped = errors.New("the wrapped server has stopped")

// Client sends the proxy's own requests over a Transport, alongside forwarded traffic, and matches their responses by id.
type Client struct {
	Transport
	// idPrefix starts each request id. It is random, so it cannot collide with the ids of a client or a chained proxy.
	idPrefix  string
	lastID    atomic.Uint64
	exchanges sync.Map // normalized id to *Exchange
	// results bounds the responses that wait to be written to HTTP callers.
	results *membudget.Budget
}

// Exchange is one request of a Client, with the channels for its response and notifications.
type Exchange struct {
	ID       []byte
	response chan jsonrpc.Message
	// notifications queues the notifications related to the request. If it is nil, they are dropped.
	notifications chan jsonrpc.Message
	// callerCtx is cancelled when the caller disconnects, and may carry a membudget.Lease.
	callerCtx context.Context
}

// New returns a Client that uses transport.
func New(transport Transport) *Client {
	return &Client{Transport: transport, idPrefix: "gateway-" + rand.Text() + "-", results: jsonrpc.NewResultBudget()}
}

// NewExchange allocates a request id for [Client.RunExchange]. notifications may be nil.
func (c *Client) NewExchange(notifications chan jsonrpc.Message) *Exchange {
	return &Exchange{
		ID:            rawjson.QuoteString(c.idPrefix + strconv.FormatUint(c.lastID.Add(1), 10)),
		response:      make(chan jsonrpc.Message, 1),
		notifications: notifications,
	}
}

// findExchange returns the open exchange with id, or nil.
func (c *Client) findExchange(id []byte) *Exchange {
	value, _ := c.exchanges.Load(jsonrpc.NormalizeID(id))
	e, _ := value.(*Exchange)
	return e
}

// DeliverResponse consumes m and returns true if it responds to a request of this Client, even a cancelled one.
func (c *Client) DeliverResponse(m jsonrpc.Message) bool {
	if !m.IsResponse() || !strings.HasPrefix(rawjson.DecodeString(m.ID), c.idPrefix) {
		return false
	}
	if e := c.findExchange(m.ID); e != nil && c.reserveMemory(e, len(m.Raw)) {
		channel.TrySend(e.response, m)
	}
	return true
}

// reserveMemory blocks the server's output until a response of size bytes fits the budget. It returns false if the caller
// disconnects first.
func (c *Client) reserveMemory(e *Exchange, size int) bool {
	reservation, err := c.results.Reserve(e.callerCtx, size)
	reservation.TransferToLease(e.callerCtx, size)
	return err == nil
}

// RunExchange sends request and returns its response, passing notifications to notify in order. If ctx is cancelled first, it
// sends notifications/cancelled.
func (c *Client) RunExchange(ctx context.Context, e *Exchange, request Outbound, notify func(jsonrpc.Message)) (jsonrpc.Message, error) {
	e.callerCtx = ctx
	c.exchanges.Store(jsonrpc.NormalizeID(e.ID), e)
	defer c.exchanges.Delete(jsonrpc.NormalizeID(e.ID))
	c.SendMessage(request)
	for {
		select {
		case m := <-e.notifications:
			notify(m)
		case response := <-e.response:
			for len(e.notifications) > 0 {
				notify(<-e.notifications)
			}
			return response, nil
		case <-ctx.Done():
			if request.Method != jsonrpc.MethodInitialize {
				c.SendMessage(Outbound{Message: jsonrpc.NewMessage(nil, jsonrpc.MethodCancelled, rawjson.NewObject("requestId", e.ID))})
			}
			return jsonrpc.Message{}, context.Cause(ctx)
		case <-c.Done():
			if len(e.response) == 0 {
				return jsonrpc.Message{}, ErrServerStopped
			}
		}
	}
}

// SendRequest sends one request and returns its result.
func (c *Client) SendRequest(ctx context.Context, method string, params rawjson.Object) ([]byte, error) {
	e := c.NewExchange(nil)
	response, err := c.RunExchange(membudget.WithoutLease(ctx), e, Outbound{Message: jsonrpc.NewMessage(e.ID, method, params)}, nil)
	if err != nil {
		return nil, err
	}
	return response.Result, response.GetError()
}

// DeliverNotification queues m for the open exchange with id. It drops m if there is none or its queue is full.
func (c *Client) DeliverNotification(id []byte, m jsonrpc.Message) {
	if e := c.findExchange(id); e != nil {
		channel.TrySend(e.notifications, m)
	}
}

// AbortExchange completes the open exchange with id, if any, with an internal error.
func (c *Client) AbortExchange(id []byte, reason string) {
	if e := c.findExchange(id); e != nil {
		channel.TrySend(e.response, jsonrpc.NewErrorMessage(mcp.INTERNAL_ERROR, reason))
	}
}
