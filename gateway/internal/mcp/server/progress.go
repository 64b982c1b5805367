package server

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// progressInterval is the time before a call's first progress notification, and between the later ones.
const progressInterval = 2 * time.Second

// progressReporter sends the elapsed time of a call as its progress. Until the first notification it is only a timer.
type progressReporter struct {
	mu        sync.Mutex
	timer     *time.Timer
	elapsed   time.Duration
	isStopped bool
}

// startProgress returns nil unless request is a call that has a progress token and can receive notifications.
func startProgress(ctx context.Context, request *Request) *progressReporter {
	if request.Method != jsonrpc.MethodCallTool || request.Meta == nil {
		return nil
	}
	token := rawjson.LookupPath(request.Meta, "progressToken")
	if !jsonrpc.IsValidID(token) || !request.acceptsNotifications() {
		return nil
	}
	p := &progressReporter{}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressInterval, func() { p.sendProgress(ctx, request, token) })
	return p
}

func (p *progressReporter) sendProgress(ctx context.Context, request *Request, token []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isStopped || ctx.Err() != nil {
		return
	}
	p.elapsed += progressInterval
	params := rawjson.NewObject("progressToken", token).
		WithProperty("progress", strconv.AppendInt(nil, int64(p.elapsed.Seconds()), 10)).
		WithProperty("message", rawjson.QuoteString(fmt.Sprintf("Running for %v", p.elapsed)))
	request.SendNotification(jsonrpc.NewMessage(nil, jsonrpc.MethodProgress, params).Raw)
	p.timer.Reset(progressInterval)
}

// stopProgress waits for a notification that is being written, so that none follows the response.
func (p *progressReporter) stopProgress() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isStopped = true
	p.timer.Stop()
}
