package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// loadAndWatch loads a remote spec until that succeeds, and then watches any spec until ctx is done.
func (g *Gateway) loadAndWatch(ctx context.Context, source *specSource) {
	if source.isRemote {
		g.loadWithRetries(ctx, source)
	}
	source.finishLastAttempt()
	if g.opts.Watch && source.api.SpecData == nil && ctx.Err() == nil {
		g.watchSpec(ctx, source)
	}
}

func (g *Gateway) watchSpec(ctx context.Context, source *specSource) {
	var reportedError string
	for watcher := g.getSpecSnapshot(source).watcher; !watcher.hasPipe() && watcher.waitForChange(ctx); {
		startTime, previous := time.Now(), g.getSpecSnapshot(source).document
		document, _, err := g.reloadSpec(ctx, source)
		watcher.resetBaseline(startTime, g.getSpecSnapshot(source).document, document)
		if recordErrorIfChanged(ctx, err, &reportedError) || err == nil && document != previous {
			g.recorder.RecordReload(source.api.Name, err)
		}
	}
}

// recordErrorIfChanged stores the message of err in reportedError, and reports whether it is a new error.
func recordErrorIfChanged(ctx context.Context, err error, reportedError *string) bool {
	previous := *reportedError
	*reportedError = ""
	if err == nil || ctx.Err() != nil {
		return false
	}
	*reportedError = err.Error()
	return *reportedError != previous
}

func (g *Gateway) getSpecSnapshot(source *specSource) specSnapshot {
	return g.snapshot.Load().specs[source.index]
}

// reloadSpec serves the current spec, and returns its document if it could be read. After an error, which is redacted,
// the previous spec is still served. isMismatch reports that the spec was read completely and conflicts with the options.
func (g *Gateway) reloadSpec(ctx context.Context, source *specSource) (document *normalize.Document, isMismatch bool, err error) {
	current := g.getSpecSnapshot(source)
	next, err := g.loadSpec(ctx, source, current)
	if err == nil && next.document != current.document {
		err = g.publishSpec(next)
	}
	if err != nil {
		isMismatch = next.document != nil && len(next.document.Unread) == 0 || errors.Is(err, normalize.ErrUnmatchedRestriction)
		err = source.redactError(err)
	}
	return next.document, isMismatch, err
}

// publishSpec replaces the tool snapshot atomically. A running call keeps the tool that it looked up.
func (g *Gateway) publishSpec(next specSnapshot) error {
	g.publishMutex.Lock()
	defer g.publishMutex.Unlock()
	specs := slices.Clone(g.snapshot.Load().specs)
	wasLoaded := specs[next.source.index].LoadError == nil
	specs[next.source.index] = next
	snapshot, err := g.newToolSnapshot(specs)
	if err != nil {
		return err
	}
	g.snapshot.Store(snapshot)
	if g.hasListedTools.Load() || wasLoaded {
		g.server.NotifyToolsChanged()
	}
	return nil
}
