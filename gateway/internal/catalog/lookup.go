package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// ErrUnknownTool is wrapped by the error for a name that no tool has.
var ErrUnknownTool = errors.New("unknown tool")

// ErrStillLoading is wrapped by the load error of a spec whose first attempt has not finished.
var ErrStillLoading = errors.New("still loading")

const (
	maxNameBytes       = 100
	maxCandidateCount  = 20
	maxSuggestionCount = 3
)

// FindTool returns the operation with that tool name, or else the only one with that operationId or route.
// The error is a [tool.RejectionError].
func (c *Catalog) FindTool(ctx context.Context, name string) (*tool.Operation, error) {
	if t := c.toolsByName[name]; t != nil {
		return t, nil
	}
	if candidates := c.listCandidates(ctx, name); len(candidates) == 1 && !candidates[0].SharesName(name) {
		return candidates[0], nil
	}
	return nil, tool.NewRejection(c.NewUnknownToolError(ctx, name))
}

// listCandidates returns the permitted tools that have name as their operationId, route or shared name.
func (c *Catalog) listCandidates(ctx context.Context, name string) []*tool.Operation {
	return slices.DeleteFunc(c.ListPermittedTools(ctx), func(t *tool.Operation) bool {
		return name == "" || t.ID != name && t.Method+" "+t.Path != name && !t.SharesName(name)
	})
}

// NewUnknownToolError returns the error for a name that is not in the catalog, with the most likely cause.
// It wraps [ErrUnknownTool], or else [ErrStillLoading] if the name may yet appear.
func (c *Catalog) NewUnknownToolError(ctx context.Context, name string) error {
	err := fmt.Errorf("%w %q", ErrUnknownTool, truncate.LimitBytes(name, maxNameBytes))
	if candidates := c.listCandidates(ctx, name); len(candidates) > 1 || len(candidates) == 1 && candidates[0].SharesName(name) {
		return fmt.Errorf("%w: more than one route has or had that name; call one of: %s", err, formatCandidates(candidates))
	}
	if errors.Is(c.LoadError, ErrStillLoading) {
		return fmt.Errorf("%q is not available yet: %w. Nothing was sent; call it again", truncate.LimitBytes(name, maxNameBytes), c.LoadError)
	}
	if c.LoadError != nil {
		return fmt.Errorf("%w: %w", err, c.LoadError)
	}
	var names []string
	for _, t := range c.ListPermittedTools(ctx) {
		names = append(names, t.Name)
	}
	if suggestions := coerce.SuggestNames(name, names); len(suggestions) > 0 {
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(suggestions[:min(len(suggestions), maxSuggestionCount)], " or "))
	}
	return err
}

// formatCandidates lists the name and route of the first maxCandidateCount tools.
func formatCandidates(tools []*tool.Operation) string {
	var items []string
	for _, t := range tools[:min(len(tools), maxCandidateCount)] {
		items = append(items, fmt.Sprintf("%s (%s %s)", t.Name, t.Method, t.Path))
	}
	if len(tools) > maxCandidateCount {
		items = append(items, fmt.Sprintf("and %d more", len(tools)-maxCandidateCount))
	}
	return strings.Join(items, ", ")
}
