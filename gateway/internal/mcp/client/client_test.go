package client

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// respondingTransport responds to each request synchronously with a result of about 600 bytes.
type respondingTransport struct {
	Transport
	client *Client
}

func (u *respondingTransport) SendMessage(request Outbound) {
	u.client.DeliverResponse(jsonrpc.WithID(jsonrpc.NewResultMessage(rawjson.NewObject("text", rawjson.QuoteString(strings.Repeat("x", 600)))), request.ID))
}

func (*respondingTransport) Done() <-chan struct{} { return nil }

func TestUnwrittenResultDelaysTheNextLargeResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &respondingTransport{}
		server.client = New(server)
		server.client.results = membudget.New(1000, 10)
		var resultCount atomic.Int32
		callTool := func(ctx context.Context) {
			pending := server.client.NewExchange(nil)
			if _, err := server.client.RunExchange(ctx, pending, Outbound{Message: jsonrpc.NewMessage(pending.ID, jsonrpc.MethodCallTool, nil)}, nil); err != nil {
				t.Error(err)
			}
			resultCount.Add(1)
		}
		ctx, lease := membudget.WithLease(t.Context(), nil)
		callTool(ctx)
		go callTool(t.Context())
		if synctest.Wait(); resultCount.Load() != 1 {
			t.Errorf("%d results before the first was written, expected 1", resultCount.Load())
		}
		lease.Release()
		if synctest.Wait(); resultCount.Load() != 2 {
			t.Errorf("%d results after the first was written, expected 2", resultCount.Load())
		}
	})
}
