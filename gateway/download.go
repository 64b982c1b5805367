package gateway

import (
	"context"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/download"
)

// downloadCleanupDelay keeps the removal of expired downloads out of startup.
const downloadCleanupDelay = 10 * time.Second

type downloadsKey struct{}

// withDownloads lets the calls under ctx save and read downloads. Their client must share the gateway's file system and
// user account, so an HTTP request never has such a context.
func (g *Gateway) withDownloads(ctx context.Context) context.Context {
	return context.WithValue(ctx, downloadsKey{}, g.downloads)
}

// withConfiguredDownloads is withDownloads for a direct call, which writes no file unless [Options.DownloadDir] is set.
func (g *Gateway) withConfiguredDownloads(ctx context.Context) context.Context {
	if g.opts.DownloadDir == "" {
		return ctx
	}
	return g.withDownloads(ctx)
}

// getDownloads returns the store of ctx, or nil.
func getDownloads(ctx context.Context) *download.Store {
	store, _ := ctx.Value(downloadsKey{}).(*download.Store)
	return store
}

// scheduleDownloadCleanup removes expired downloads also in a session that saves none.
func (g *Gateway) scheduleDownloadCleanup() *time.Timer {
	return time.AfterFunc(downloadCleanupDelay, func() { g.downloads.RemoveOldFiles(time.Now()) })
}
