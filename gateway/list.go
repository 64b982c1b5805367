package gateway

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// listTimeout is how long a client waits for a spec that has not loaded yet. Clients time out after 10 seconds.
const listTimeout = 5 * time.Second

// Tool is an entry of the tool list. Its slices are shared and must not be modified.
type Tool struct {
	Name        string
	Description string
	// Method and Path are empty for a built-in tool.
	Method, Path string
	InputSchema  []byte
	// OutputSchema is nil without [Options.Structured].
	OutputSchema         []byte
	ReadOnly, Idempotent bool
	// Additive is true for a write that only adds data. Every other write is annotated as destructive.
	Additive bool
}

// Tools returns the tool list that [Options.Client] or an unknown client receives. While a spec cannot be loaded, one
// tool reports the cause.
func (g *Gateway) Tools(ctx context.Context) []Tool { return g.listTools(ctx, tool.Client{}) }

func (g *Gateway) listTools(ctx context.Context, client tool.Client) []Tool {
	g.waitForSpecs(ctx, listTimeout)
	g.hasListedTools.Store(true)
	snapshot := g.selectRoleSnapshot(ctx, g.snapshot.Load()) // after hasListedTools is set, so that any later change is announced
	var tools []Tool
	if !snapshot.isSearchMode() {
		tools = buildDefinitions(snapshot.catalog.ListPermittedTools(ctx))
	}
	for _, builtinTool := range snapshot.getBuiltins() {
		if builtinTool.IsListed(ctx) {
			tools = append(tools, Tool(builtinTool.GetDefinition()))
		}
	}
	clientProfile := g.selectProfile(client)
	for i := range tools {
		tools[i].InputSchema = snapshot.adaptedSchemas.AdaptSchema(clientProfile, tools[i].Name, tools[i].InputSchema)
	}
	return tools
}

// Operations returns the operations that can be called by name, also in search mode. With [Options.Role] they are those
// of that role.
func (g *Gateway) Operations() []*openapi.Operation {
	snapshot := g.snapshot.Load()
	return cmp.Or(snapshot.roleSnapshots[g.opts.Role], snapshot).catalog.ListOperations()
}

// Search returns the operations that search_operations finds for query, best first. A limit of 0 means five.
func (g *Gateway) Search(ctx context.Context, query string, limit int) []Tool {
	operations := g.selectRoleSnapshot(ctx, g.waitForSpecs(ctx, listTimeout)).catalog
	var hits []*tool.Operation
	for _, hit := range operations.SearchOperations(ctx, query, limit) {
		hits = append(hits, operations.GetTool(hit.Name))
	}
	return buildDefinitions(hits)
}

// buildDefinitions works in parallel, because advertised schemas are most of a large API's startup time.
func buildDefinitions(operations []*tool.Operation) []Tool {
	tools := make([]Tool, len(operations))
	var nextIndex atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(nextIndex.Add(1)) - 1; i < len(operations); i = int(nextIndex.Add(1)) - 1 {
				tools[i] = Tool(operations[i].GetDefinition())
			}
		})
	}
	workers.Wait()
	return tools
}
