package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// specSnapshot is one state of a specSource: a loaded spec, or its load error.
type specSnapshot struct {
	catalog.Spec
	source   *specSource
	document *normalize.Document
	binding  *backend.Binding
	address  string      // where document was requested
	watcher  specWatcher // as of the time that document was read
}

func (s *specSource) newSnapshot() specSnapshot {
	return specSnapshot{Spec: catalog.Spec{Name: s.api.Name, Selection: s.selection}, source: s}
}

func (s *specSource) newFailedSnapshot(err error) specSnapshot {
	snapshot := s.newSnapshot()
	snapshot.LoadError = s.addAPIName(err)
	return snapshot
}

// loadSpec reads the spec and builds its tools. It returns current if the spec is unchanged, and a partial
// snapshot with an error.
func (g *Gateway) loadSpec(ctx context.Context, source *specSource, current specSnapshot) (next specSnapshot, err error) {
	next, startTime := source.newSnapshot(), time.Now()
	if next.document, next.address, err = g.readSpec(ctx, source, current); err != nil {
		return next, err
	}
	if current.document != nil && current.document.Digest == next.document.Digest {
		return current, nil
	}
	next.watcher.interval = g.opts.PollInterval
	next.watcher.resetBaseline(startTime, next.document)
	if next.API, err = openapi.New(next.document, g.buildOpenAPIOptions(source, current.API)); err != nil {
		return next, err
	}
	operations, err := source.selection.SelectOperations(next.API.Operations)
	if err != nil {
		return next, err
	}
	if err := g.checkServers(source, operations); err != nil {
		return next, err
	}
	if next.binding, err = source.client.BindAPI(next.API); err != nil {
		return next, err
	}
	for _, operation := range g.omitUnresolvedWrites(source, operations) {
		next.Tools = append(next.Tools, tool.NewOperation(operation, next.binding, &g.operationConfig))
	}
	if len(next.Tools) == 0 && len(current.Tools) > 0 {
		return next, fmt.Errorf("the changed spec has no operation to serve, where the previous one has %d", len(current.Tools))
	}
	return next, nil
}

// omitUnresolvedWrites returns the operations that can be served, and logs each one with an unresolved reference.
func (g *Gateway) omitUnresolvedWrites(source *specSource, operations []*openapi.Operation) []*openapi.Operation {
	served := make([]*openapi.Operation, 0, len(operations))
	for _, operation := range operations {
		if err := operation.CheckResolved(); err != nil {
			g.opts.Logger.Warn("an operation is omitted; gateway check shows the cause", "tool", operation.Name, "error", source.addAPIName(err))
			continue
		}
		if refs := operation.UnresolvedRefs(); len(refs) > 0 {
			g.opts.Logger.Warn("a read is served without the parameters that its unresolved $ref names", "tool", operation.Name, "refs", refs)
		}
		served = append(served, operation)
	}
	return served
}

func (g *Gateway) buildOpenAPIOptions(source *specSource, previous *openapi.API) *openapi.Options {
	own, shared := source.selection, g.selection
	opts := &openapi.Options{
		Prefix: source.api.Name, Reserved: builtin.ListReservedNames(), Previous: previous,
		Set: source.api.Set, KeepSlashes: source.api.KeepSlashes, FilesDir: g.opts.FilesDir,
		FixedHeaders: source.client.ListSuppliedHeaders(),
		IsFilteredOut: func(o *openapi.Operation) bool {
			return !own.IncludesOperation(o) || !shared.IncludesOperation(o) || o.CheckResolved() != nil
		},
		TreatAsRead:        func(o *openapi.Operation) bool { return own.TreatsAsRead(o) || shared.TreatsAsRead(o) },
		TrustInferredReads: own.TrustsInferredReads() || shared.TrustsInferredReads(),
	}
	opts.Local = []openapi.LocalArgument{{Name: tool.PagesArgument, Schema: []byte(tool.PagesSchema), AppliesTo: pagination.MaySelectPage}}
	if g.opts.JQ != nil {
		opts.Local = append(opts.Local, openapi.LocalArgument{Name: tool.JQArgument, Schema: []byte(tool.JQSchema)})
	}
	return opts
}

// checkServers rejects a spec in which no operation has a usable server URL.
func (g *Gateway) checkServers(source *specSource, operations []*openapi.Operation) (err error) {
	if g.opts.ListOnly {
		return nil
	}
	for _, operation := range operations {
		if _, err = operation.BaseURL(source.baseURL); err == nil {
			break
		}
	}
	return err
}
