package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/search"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Spec is the part of a catalog that one API contributes.
type Spec struct {
	// Name is the API's tool prefix, or "" for the only API.
	Name string
	// Selection holds the API's own filters, which Tools has passed.
	Selection Selection
	// API and Tools are nil while LoadError is set.
	API       *openapi.API
	Tools     []*tool.Operation
	LoadError error
}

// Catalog is an immutable set of operation tools. A filtered operation is not in it, so no route can reach one.
type Catalog struct {
	Specs []Spec
	Tools []*tool.Operation
	// LoadError explains why tools are missing. It is nil once every spec has loaded.
	LoadError error

	// isReadOnly is set if the shared selection keeps only reads.
	isReadOnly  bool
	toolsByName map[string]*tool.Operation
	getIndex    func() *search.Index
}

// New returns the catalog of the tools of specs that pass the shared selection.
func New(specs []Spec, shared Selection) (*Catalog, error) {
	c := &Catalog{Specs: specs, isReadOnly: shared.isReadOnly, toolsByName: map[string]*tool.Operation{}}
	var operations []*openapi.Operation
	var candidates []*tool.Operation
	for _, spec := range specs {
		if spec.LoadError != nil {
			c.LoadError = errors.Join(c.LoadError, spec.LoadError)
			continue
		}
		operations, candidates = append(operations, spec.API.Operations...), append(candidates, spec.Tools...)
	}
	if c.LoadError == nil {
		if err := shared.checkPatterns(operations); err != nil {
			return nil, err
		}
	} else if err := checkEachMatches(shared.exclude, operations); err != nil && len(operations) > 0 {
		// The pattern may be for the missing spec, or misspelled for a loaded one.
		c.LoadError = errors.Join(c.LoadError, fmt.Errorf("cannot validate --exclude until all specs have loaded; no tools are served: %w", err))
		candidates = nil
	}
	for _, candidate := range candidates {
		if !shared.IncludesOperation(candidate.Operation) {
			continue
		}
		if c.toolsByName[candidate.Name] != nil {
			return nil, fmt.Errorf("two APIs have a tool named %s; rename one of the APIs", candidate.Name)
		}
		c.Tools, c.toolsByName[candidate.Name] = append(c.Tools, candidate), candidate
	}
	if c.LoadError == nil && len(c.Tools) == 0 && len(operations) > 0 {
		return nil, errAllFiltered
	}
	c.getIndex = sync.OnceValue(func() *search.Index { return search.New(c.ListOperations()) })
	return c, nil
}

// NewEmpty returns a catalog without tools.
func NewEmpty() *Catalog {
	return &Catalog{getIndex: sync.OnceValue(func() *search.Index { return search.New(nil) })}
}

// GetTool returns the tool of exactly that name, or nil.
func (c *Catalog) GetTool(name string) *tool.Operation { return c.toolsByName[name] }

// ListOperations returns the operation of each tool.
func (c *Catalog) ListOperations() []*openapi.Operation {
	operations := make([]*openapi.Operation, len(c.Tools))
	for i, t := range c.Tools {
		operations[i] = t.Operation
	}
	return operations
}

// ListPermittedTools returns the tools that the caller may use.
func (c *Catalog) ListPermittedTools(ctx context.Context) []*tool.Operation {
	return slices.DeleteFunc(slices.Clone(c.Tools), func(t *tool.Operation) bool { return !tool.IsPermitted(ctx, t.Operation) })
}

// MayHaveWrites reports whether a spec is missing or is not limited to reads.
func (c *Catalog) MayHaveWrites() bool {
	return !c.isReadOnly && slices.ContainsFunc(c.Specs, func(spec Spec) bool { return spec.LoadError != nil || !spec.Selection.isReadOnly })
}

const (
	defaultHitCount = 5
	maxHitCount     = 50
)

// SearchOperations returns the permitted operations that match query, best first. A limit of 0 means five.
func (c *Catalog) SearchOperations(ctx context.Context, query string, limit int) []*openapi.Operation {
	isPermitted := func(operation *openapi.Operation) bool { return tool.IsPermitted(ctx, operation) }
	return c.getIndex().FindOperations(query, min(cmp.Or(max(limit, 0), defaultHitCount), maxHitCount), isPermitted)
}
