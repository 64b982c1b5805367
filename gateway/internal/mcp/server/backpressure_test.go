package server

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// largeResultTools returns results that each fill budget.
type largeResultTools struct {
	testTools
	budget      *membudget.Budget
	text        string
	resultCount atomic.Int32
}

func newLargeResultServer(resultSize int) (*Server, *largeResultTools) {
	tools := &largeResultTools{budget: membudget.New(resultSize, 1), text: strings.Repeat("x", resultSize)}
	return New("gateway", "1", tools, slog.New(slog.DiscardHandler), telemetry.New(nil, nil, nil)), tools
}

func (tools *largeResultTools) CallTool(ctx context.Context, _ *CallRequest) (*mcp.CallToolResult, error) {
	reservation, err := tools.budget.Reserve(ctx, len(tools.text))
	reservation.TransferToLease(ctx, len(tools.text))
	tools.resultCount.Add(1)
	return mcp.NewToolResultText(tools.text), err
}

func TestUnwrittenStdioResultKeepsItsReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, tools := newLargeResultServer(1000)
		client := connectStdio(t, server)
		client.sendLines(formatCall(1, "large", "{}"), formatCall(2, "large", "{}"), formatCall(3, "large", "{}"))
		for expected := int32(1); expected <= 3; expected++ {
			if synctest.Wait(); tools.resultCount.Load() != expected {
				t.Errorf("%d results exist, expected %d", tools.resultCount.Load(), expected)
			}
			client.expectLine(tools.text)
		}
	})
}

// The result exceeds the socket buffers, so the write to a client that does not read blocks.
func TestStalledHTTPClientIsDisconnected(t *testing.T) {
	for _, transport := range []string{"streamable", "sse"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			server, tools := newLargeResultServer(16 << 20)
			handler, path := http.Handler(server), "/mcp"
			if transport == "sse" {
				handler = server.SSEHandler()
			}
			listener := httptest.NewServer(handler)
			t.Cleanup(listener.Close)
			if transport == "sse" {
				path = openStream(t, listener, "/sse")()
			}
			start := time.Now()
			stalled, err := listener.Client().Post(listener.URL+path, "application/json", strings.NewReader(formatCall(1, "large", "{}")))
			if err != nil {
				t.Fatal(err)
			}
			defer stalled.Body.Close()
			for tools.resultCount.Load() == 0 {
				time.Sleep(time.Millisecond)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if _, err := tools.budget.Reserve(ctx, len(tools.text)); err != nil || time.Since(start) < maxStallTimeout {
				t.Errorf("Reserve returned %v after %v, expected success after the stall timeout", err, time.Since(start))
			}
			if _, err := io.Copy(io.Discard, stalled.Body); err == nil && transport != "sse" {
				t.Error("the stalled client received its whole response")
			}
		})
	}
}

func TestAppendContentMatchesLibraryEncoding(t *testing.T) {
	for _, content := range []mcp.Content{
		mcp.NewImageContent("AA+/", "image/png"),
		mcp.NewAudioContent("AA==", `audio/"x"`),
		mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: `http://api.test/"`, MIMEType: "application/pdf", Blob: "AA=="}),
	} {
		var actual, expected any
		if err := json.Unmarshal(appendContent(nil, content), &actual); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(appendValue(nil, "", content), &expected); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%T (-expected +actual):\n%s", content, diff)
		}
	}
}
