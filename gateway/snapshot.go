package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// The limits of the list of operations with ToolsAuto.
const (
	// Some clients stop at 128 tools.
	maxListedOperations = 120
	// A client sends the list with every turn, and this is about 25,000 tokens.
	maxListBytes = 100_000
)

// toolSnapshot is everything that is served at one time. It is immutable; a reload replaces it.
type toolSnapshot struct {
	// specs has one element for each source, in the same order.
	specs   []specSnapshot
	catalog *catalog.Catalog
	// isSearchMode and getBuiltins are lazy: ToolsAuto measures the advertised schemas, which a call of an operation does not need.
	isSearchMode   func() bool
	getBuiltins    func() []*builtin.Tool
	adaptedSchemas profile.SchemaCache
	// roleSnapshots holds what each role may use, by role name.
	roleSnapshots map[string]*toolSnapshot
}

// newToolSnapshot returns the snapshot of specs, with one for each role.
func (g *Gateway) newToolSnapshot(specs []specSnapshot) (*toolSnapshot, error) {
	snapshot, err := g.buildSnapshot(specs, g.selection)
	if err == nil {
		err = g.checkConfirmationPatterns(snapshot.catalog)
	}
	if err != nil {
		return nil, err
	}
	snapshot.roleSnapshots = map[string]*toolSnapshot{}
	for _, r := range g.opts.Roles {
		if snapshot.roleSnapshots[r.Name], err = g.newRoleSnapshot(snapshot, r); err != nil {
			return nil, fmt.Errorf("role %s: %w", r.Name, err)
		}
	}
	return snapshot, nil
}

func (g *Gateway) buildSnapshot(specs []specSnapshot, selection catalog.Selection) (*toolSnapshot, error) {
	catalogSpecs := make([]catalog.Spec, len(specs))
	for i, spec := range specs {
		catalogSpecs[i] = spec.Spec
	}
	operations, err := catalog.New(catalogSpecs, selection)
	if err != nil {
		return nil, err
	}
	isSearchMode := sync.OnceValue(func() bool {
		return g.opts.Tools == ToolsSearch || g.opts.Tools == ToolsAuto && exceedsListLimits(operations.Tools)
	})
	getBuiltins := sync.OnceValue(func() []*builtin.Tool {
		return builtin.NewTools(builtin.Config{
			Catalog: operations, Pipeline: g.pipeline, IsSearchMode: isSearchMode(),
			HasScripts: g.opts.Scripts.isEnabled(isSearchMode()), Timeout: g.opts.Timeout,
			HasJQ: g.opts.JQ != nil, MaxResultBytes: g.opts.MaxResultBytes,
		})
	})
	return &toolSnapshot{specs: specs, catalog: operations, isSearchMode: isSearchMode, getBuiltins: getBuiltins}, nil
}

// exceedsListLimits reports whether operations are too many or too large for ToolsAuto to list.
func exceedsListLimits(operations []*tool.Operation) bool {
	if len(operations) > maxListedOperations {
		return true
	}
	// envelopeBytes is the size of the property names and annotations of one tool.
	const envelopeBytes = 130
	size := 0
	for _, t := range buildDefinitions(operations) {
		size += envelopeBytes + len(t.Name) + len(t.Description) + len(t.InputSchema) + len(t.OutputSchema)
	}
	return size > maxListBytes
}

// getTool returns the operation or built-in tool of that name, or nil.
func (s *toolSnapshot) getTool(name string) tool.Tool {
	if operation := s.catalog.GetTool(name); operation != nil {
		return operation
	}
	for _, builtinTool := range s.getBuiltins() {
		if builtinTool.Name == name {
			return builtinTool
		}
	}
	return nil
}

// findTool returns the tool of that name. Only a call that needs a missing spec waits for it, so that an
// unresponsive API does not delay the others.
func (g *Gateway) findTool(ctx context.Context, name string, arguments []byte) (tool.Tool, error) {
	snapshot := g.selectRoleSnapshot(ctx, g.snapshot.Load())
	if target := snapshot.getTool(name); target != nil && !builtin.NeedsMissingSpec(snapshot.catalog, name, arguments) {
		return target, nil
	}
	timeout := listTimeout
	if name != builtin.StatusToolName && errors.Is(snapshot.catalog.LoadError, catalog.ErrStillLoading) {
		timeout = g.opts.Timeout / 2 // clients wait longer for a call than for a list
	}
	snapshot = g.selectRoleSnapshot(ctx, g.waitForSpecs(ctx, timeout))
	if target := snapshot.getTool(name); target != nil {
		return target, nil
	}
	return nil, snapshot.catalog.NewUnknownToolError(ctx, name)
}
